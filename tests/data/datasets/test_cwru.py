import io

import numpy as np
import pytest
from scipy.io import savemat

from bearing_jax import InputError, fetch_dataset, load_config
from bearing_jax.data.datasets.catalogue import DATASETS
from bearing_jax.data.domains import find_domains, read_domains
from bearing_jax.data.entry import Hints
from bearing_jax.data.loading import load_all
from bearing_jax.data.sources import find_entries
from tests.data.datasets.publisher import noise, place, publishing, rows

RENUMBERED = {174: 173} | dict(
    zip(range(3001, 3009), [56, 57, 58, 59, 48, 49, 50, 51], strict=True)
)
ALSO_HOLDS = {99: 98, 175: 217, 217: 215}


def signal(number, end):
    return noise([number, end == "DE"])


def mat(number):
    ends = ["DE"] if number > 3000 else ["DE", "FE"]
    variables = {f"X{ALSO_HOLDS[number]:03}_DE_time": noise(0)} if number in ALSO_HOLDS else {}
    for end in ends:
        variables[f"X{RENUMBERED.get(number, number):03}_{end}_time"] = signal(number, end)
    savemat(file := io.BytesIO(), variables, oned_as="column")
    return file.getvalue()


@pytest.fixture(scope="module")
def contents():
    return {file.path: mat(int(file.name.removesuffix(".mat"))) for file in DATASETS["cwru"].files}


@pytest.fixture(scope="module")
def folder(contents, tmp_path_factory):
    data_dir = tmp_path_factory.mktemp("data")
    with pytest.MonkeyPatch.context() as monkeypatch, publishing(monkeypatch, "cwru", contents):
        assert fetch_dataset("cwru", data_dir).downloaded == 161
    return data_dir / "cwru"


@pytest.mark.parametrize(
    ("manifest", "count", "end", "rate", "bpfo"),
    [
        ("manifest.csv", 40, "DE", 12000, 3.5848),
        ("drive_end_12k.csv", 64, "DE", 12000, 3.5848),
        ("drive_end_48k.csv", 56, "DE", 48000, 3.5848),
        ("fan_end_12k.csv", 49, "FE", 12000, 3.0530),
    ],
)
def test_each_record_loads_its_own_signal_at_its_true_rate(
    folder, manifest, count, end, rate, bpfo
):
    entries = find_entries(folder / manifest, Hints())
    assert len(entries) == count
    for entry, recording in zip(entries, load_all(entries), strict=True):
        np.testing.assert_array_equal(recording.signal, signal(int(entry.path.stem), end))
        assert recording.sample_rate == (48000 if recording.label == "normal" else rate)
        if int(entry.path.stem) > 3000:  # NTN bearings, of unpublished geometry.
            assert recording.orders is None
        else:
            assert recording.orders.bpfo == pytest.approx(bpfo, abs=1e-3)


def test_the_shipped_config_selects_its_four_records(folder):
    config = load_config("attenresnet_cwru").data
    *domains, _ = read_domains(config, find_domains(config, None, None, folder.parent, Hints()))
    labels = ["normal", "inner", "ball", "outer"]
    for domain, numbers in zip(domains, ([97, 105, 118, 130], [99, 107, 120, 132]), strict=True):
        assert [each.name for each in domain] == [str(folder / f"{n}.mat") for n in numbers]
        assert [each.label for each in domain] == labels


def test_a_fan_end_row(folder):
    assert {row["path"]: row for row in rows(folder / "fan_end_12k.csv")}["305.mat"] == {
        "path": "305.mat",
        "label": "outer",
        "sample_rate": "12000",
        "rpm": "1772",
        "channel": "X305_FE_time",
        "bearing": "6203",
        "specimen": "fan_end_outer_0.007",
        "load_hp": "1",
        "fault_size_in": "0.007",
        "position_oclock": "12",
        "signature": "",
    }


def test_a_complete_manifest_is_written_though_others_lack_files(contents, tmp_path):
    for file in DATASETS["cwru"].listings[0].files:
        place(tmp_path / "cwru" / file.name, contents[file.path])
    with pytest.raises(InputError, match=r"(?s)121 of the 161 .*manifest.csv is complete"):
        fetch_dataset("cwru", tmp_path, download=False, verify=False)
    assert [path.name for path in (tmp_path / "cwru").glob("*.csv")] == ["manifest.csv"]
