import os
import shutil
from pathlib import Path

import pytest

from bearing_jax import InputError, fetch_dataset
from tests.data.datasets.publisher import jnu_contents, place, publishing, rows

FILES = jnu_contents()
FIRST, SECOND, THIRD, *_ = FILES
PAGE = b"<!DOCTYPE html><html>Sign in</html>"


@pytest.fixture
def server(monkeypatch):
    with publishing(monkeypatch, "jnu", FILES) as running:
        yield running


def visible(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def refusal(data_dir, **options):
    with pytest.raises(InputError) as raised:
        fetch_dataset("jnu", data_dir, **options)
    return str(raised.value)


def test_a_second_call_requests_and_writes_nothing(server, tmp_path):
    manifest = tmp_path / "new/jnu/manifest.csv"
    first = fetch_dataset("jnu", tmp_path / "new")
    assert (first.files, first.downloaded, first.verified) == (12, 12, 12)
    assert first.manifests == {str(manifest): 12}
    assert visible(manifest.parent) == FILES | {"manifest.csv": manifest.read_bytes()}
    assert (manifest.parent / FIRST).stat().st_mode == manifest.stat().st_mode

    before = manifest.stat()
    again = fetch_dataset("jnu", tmp_path / "new")
    assert (again.files, again.downloaded, again.notes) == (12, 0, [])
    assert server.requested == list(FILES)
    assert manifest.stat().st_mtime_ns == before.st_mtime_ns


def test_bad_downloads_are_named_together_and_none_is_kept(server, tmp_path):
    server.contents[FIRST] = PAGE
    server.cut_short.add(SECOND)
    del server.contents[THIRD]
    message = refusal(tmp_path)
    assert "3 of the 12 files" in message
    assert f"{FIRST}: the download failed its checksum" in message
    assert f"{SECOND}: the download broke off" in message
    assert f"{THIRD}: the server answered 404" in message
    assert {path.name for path in (tmp_path / "jnu").iterdir()} == set(list(FILES)[3:])

    server.contents, server.cut_short = FILES, set()
    assert fetch_dataset("jnu", tmp_path).downloaded == 3


def test_a_silent_server_is_given_up_on_and_every_file_is_listed(server, tmp_path):
    server.is_down = True
    message = refusal(tmp_path)
    assert len(server.requested) == 3
    assert all(f"\n  {name}" in message for name in FILES)
    assert f"{server.url} does not answer" in message


def test_a_mirror_replaces_the_publisher(server, tmp_path):
    server.contents = {f"copy/{name}": contents for name, contents in FILES.items()}
    assert fetch_dataset("jnu", tmp_path, mirror=f"{server.url}/copy/").downloaded == 12


def test_files_are_found_in_any_nesting_and_under_any_name(server, tmp_path):
    data_dir, names = tmp_path / "data", list(FILES)
    places = [f"jnu/a/b, c/{names[0]}", "jnu/renamed.txt", f"JNU-main/{names[2]}"]
    for where, name in zip(places, names, strict=False):
        place(data_dir / where, FILES[name])
    for name in names[3:]:
        place(tmp_path / "disk" / name, FILES[name])
    (data_dir / "jnu/linked").symlink_to(tmp_path / "disk")
    (data_dir / "jnu/a/loop").symlink_to(data_dir / "jnu")
    (data_dir / "jnu/dangling").symlink_to(tmp_path / "nothing")
    place(data_dir / "jnu" / FIRST, PAGE)

    assert fetch_dataset("jnu", data_dir).verified == 12
    assert server.requested == []
    assert [row["path"] for row in rows(data_dir / "jnu")] == [
        f"a/b, c/{names[0]}",
        "renamed.txt",
        f"../JNU-main/{names[2]}",
        *(f"linked/{name}" for name in names[3:]),
    ]


def test_a_linked_folder_reaches_files_outside_it(server, tmp_path):
    outside = place(tmp_path / "data/other" / FIRST, FILES[FIRST])
    (tmp_path / "disk").mkdir()
    (tmp_path / "data/jnu").symlink_to(tmp_path / "disk")
    fetch_dataset("jnu", tmp_path / "data")
    assert (tmp_path / "data/jnu" / rows(tmp_path / "data/jnu")[0]["path"]).samefile(outside)


def test_a_differing_file_is_never_replaced_and_passes_only_on_request(server, tmp_path):
    own = place(tmp_path / "jnu" / FIRST, FILES[FIRST].replace(b"\r", b""))
    assert f"{own} fails its checksum" in refusal(tmp_path)
    assert FIRST not in server.requested

    fetched = fetch_dataset("jnu", tmp_path, verify=False)
    assert (fetched.files, fetched.verified) == (12, 11)
    assert fetched.notes == [
        f"{own}: is not the published file, so its rate and label are assumed."
    ]
    assert own.read_bytes() == FILES[FIRST].replace(b"\r", b"")

    own.write_bytes(PAGE)
    assert f"{own}: is a web page" in refusal(tmp_path, verify=False)
    assert own.read_bytes() == PAGE


def test_a_partial_manifest_is_written_on_request_and_grows(server, tmp_path):
    assert "12 of the 12" in refusal(tmp_path, download=False, partial=True)
    place(tmp_path / "jnu" / FIRST, FILES[FIRST])
    assert "11 of the 12" in refusal(tmp_path, download=False)
    assert not (tmp_path / "jnu/manifest.csv").exists()

    fetched = fetch_dataset("jnu", tmp_path, download=False, partial=True)
    assert fetched.missing == list(FILES)[1:]
    assert [row["path"] for row in rows(tmp_path / "jnu")] == [FIRST]
    assert server.requested == []

    fetch_dataset("jnu", tmp_path)
    assert [row["path"] for row in rows(tmp_path / "jnu")] == list(FILES)


def test_edited_manifests_are_left_as_they_are(server, tmp_path):
    manifest, beside = tmp_path / "jnu/manifest.csv", tmp_path / "jnu/manifest.new.csv"
    fetch_dataset("jnu", tmp_path)
    whole = manifest.read_bytes()
    edited = b"".join(whole.splitlines(keepends=True)[:-1])
    manifest.write_bytes(edited)

    fetched = fetch_dataset("jnu", tmp_path)
    assert (manifest.read_bytes(), beside.read_bytes()) == (edited, whole)
    assert (fetched.manifest, fetched.manifests) == (str(manifest), {str(beside): 12})
    assert fetched.notes == [f"{manifest} is your own, and is left as it is."]
    assert len(rows(tmp_path / "jnu")) == 11

    beside.write_bytes(edited)
    assert fetch_dataset("jnu", tmp_path).manifests == {}
    assert manifest.read_bytes() == beside.read_bytes() == edited


def test_a_name_that_a_manifest_cannot_hold(server, tmp_path):
    try:
        place(tmp_path / "jnu" / os.fsdecode(b"\xb2\xb9.csv"), FILES[FIRST])
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only valid names")
    assert "not valid UTF-8. Rename it" in refusal(tmp_path)


def test_a_data_dir_that_is_a_file(server, tmp_path):
    assert "Give a --data_dir that you can write to" in refusal(place(tmp_path / "file", b""))


@pytest.mark.parametrize(("name", "count"), [("cwru", 37), ("hit_spectraquest", 21), ("uestc", 16)])
def test_real_files_give_the_rows_of_the_reference_manifest(data_dir, tmp_path, name, count):
    (tmp_path / name).mkdir()
    for path in (data_dir / name).glob("*.mat"):
        (tmp_path / name / path.name).symlink_to(path)
    reference = shutil.copy(data_dir / name / "manifest.csv", tmp_path / name / "manifest.csv")

    fetched = fetch_dataset(name, tmp_path, download=False, partial=True)
    assert reference.read_bytes() == (data_dir / name / "manifest.csv").read_bytes()
    expected = {row["path"]: row for row in rows(reference)}
    written = rows(Path(next(iter(fetched.manifests))))
    assert len(written) >= count
    assert all(row.items() >= expected[row["path"]].items() for row in written)
