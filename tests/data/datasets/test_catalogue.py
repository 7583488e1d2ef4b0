import io

import numpy as np
import pytest
from scipy.io import savemat

from bearing_jax import fetch_dataset
from bearing_jax.data.datasets.catalogue import DATASETS
from bearing_jax.data.entry import Hints
from bearing_jax.data.loading import load_all
from bearing_jax.data.selection import label_by, select
from bearing_jax.data.sources import find_entries
from tests.data.datasets.publisher import jnu_contents, noise, publishing


@pytest.mark.parametrize(
    ("name", "count"), [("cwru", 161), ("jnu", 12), ("hit_spectraquest", 21), ("uestc", 80)]
)
def test_every_published_file_has_a_name_and_a_checksum_of_its_own(name, count):
    files = DATASETS[name].files
    assert len({file.name for file in files}) == len({file.sha256 for file in files}) == count
    assert {len(file.sha256) for file in files} == {64}


def test_jnu_loads_and_gives_the_papers_ten_classes(monkeypatch, tmp_path):
    contents = jnu_contents()
    with publishing(monkeypatch, "jnu", contents):
        fetch_dataset("jnu", tmp_path)
    entries = find_entries(tmp_path / "jnu", Hints())
    for entry, recording in zip(entries, load_all(entries), strict=True):
        # A first line of `0` cannot be told from the header that pandas writes.
        expected = np.array(contents[entry.path.name].split()[1:], float)
        np.testing.assert_allclose(recording.signal, expected, rtol=1e-6)
        assert recording.sample_rate == 50000
    ten = label_by(select(entries, "iarsn_class=1,2,3,4,5,6,7,8,9,10"), ["label", "rpm"])
    faults = {f"{label}_{rpm}" for label in ("inner", "outer", "ball") for rpm in (600, 800, 1000)}
    assert {entry.label for entry in ten} == faults | {"normal_800"}


@pytest.mark.parametrize(
    ("name", "manifest", "count", "rate"),
    [
        ("hit_spectraquest", "manifest.csv", 21, 51200),
        ("uestc", "manifest.csv", 16, 20000),
        ("uestc", "all_parts.csv", 80, 20000),
    ],
)
def test_files_published_in_folders_download(monkeypatch, tmp_path, name, manifest, count, rate):
    contents = {}
    for seed, file in enumerate(DATASETS[name].files):
        savemat(written := io.BytesIO(), {"Data": noise(seed)})
        contents[file.path] = written.getvalue()
    with publishing(monkeypatch, name, contents):
        fetch_dataset(name, tmp_path)
    recordings = load_all(find_entries(tmp_path / name / manifest, Hints()))
    assert [each.sample_rate for each in recordings] == [rate] * count
