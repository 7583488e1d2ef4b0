from pathlib import Path

import pytest

from bearing_jax.data.entry import Entry, Hints
from bearing_jax.data.loading import load_all
from bearing_jax.data.sources import find_entries
from bearing_jax.dsp.quality import assess
from bearing_jax.errors import InputError
from tests.data.writers import RATE, SIGNAL, mat5, read


def test_every_bad_file_is_named_at_once(tmp_path):
    mat5(tmp_path / "good.mat", SIGNAL, RATE)
    (tmp_path / "cut.mat").write_bytes((tmp_path / "good.mat").read_bytes()[:5000])
    entries = [Entry(tmp_path / name) for name in ("cut.mat", "good.mat", "gone.mat")]
    with pytest.raises(InputError, match=r"2 of 3.*\n.*cut.mat.*cut short.*\n.*gone.mat: no such"):
        load_all(entries)


@pytest.mark.parametrize(
    ("dataset", "count", "clipped"),
    [
        ("cwru", 40, {"200", "236", "237"}),
        ("hit_spectraquest", 21, set()),
        ("uestc", 16, {"I_1400_1"}),
    ],
)
def test_the_public_recordings_are_all_usable(data_dir, dataset, count, clipped):
    recordings = load_all(find_entries(data_dir / dataset, Hints()))
    checks = {
        Path(r.name).stem: assess(r.signal, r.sample_rate, r.rpm, r.orders) for r in recordings
    }
    assert len(checks) == count
    assert not any(r.notes or r.problems for r in recordings)
    assert not any(quality.problems for quality in checks.values())
    assert {name for name, quality in checks.items() if quality.warnings} == clipped


def test_real_files_give_what_they_state(data_dir):
    misnamed = read(data_dir / "cwru/174.mat", channel="DE", sample_rate=48000)
    assert (len(misnamed.signal), misnamed.rpm) == (63788, 1796)
    assert read(data_dir / "cwru/3001.mat", sample_rate=12000).rpm is None
    assert read(data_dir / "uestc/B_1000_1.mat").sample_rate == 20000
