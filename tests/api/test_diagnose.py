import json
import shutil

import numpy as np
import pandas
import pytest
import scipy.signal

from bearing_jax import InputError, Recording, diagnose, load_model
from tests.report.machine import RATE as SIMULATED_RATE
from tests.report.machine import RPM, simulated
from tests.support import RATE, launch, tiny_recordings, tone, write_manifest

# Two tones at once, so that no probability saturates and hides a change.
AMBIGUOUS = np.concatenate([tone("inner", 1) + weight * tone("outer", 1) for weight in (0.5, 1, 2)])


@pytest.fixture(scope="module")
def model(tiny_run):
    return load_model(tiny_run)


def test_unseen_recordings_are_named_but_a_tone_cannot_earn_normal(model):
    verdicts = diagnose(tiny_recordings(2), model)
    assert [each.verdict for each in verdicts] == ["inner", "uncertain", "outer"]
    assert verdicts[1].reasons[-1] == "the trained model says normal for 100% of the recording"


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e4), (0.01, -5)])
def test_scale_and_offset_change_no_probability(model, scale, offset):
    plain, moved = diagnose([AMBIGUOUS, AMBIGUOUS * scale + offset], model, sample_rate=RATE)
    assert plain.confidence < 0.9
    assert moved.probabilities == pytest.approx(plain.probabilities, abs=1e-4)


def test_a_signal_may_be_a_list_a_series_or_a_column(model):
    signal = tone("outer", 2)
    forms = [signal.tolist(), pandas.Series(signal), np.stack([0 * signal, signal], 1)]
    expected = diagnose(signal, model, sample_rate=RATE)
    assert diagnose(forms, model, sample_rate=RATE, channel=1) == 3 * expected


def test_a_long_recording_is_covered_in_parts(model):
    signal = np.concatenate([tone("inner", 2, 256 * 540), tone("outer", 2, 256 * 60)])
    (verdict,) = diagnose(signal, model, sample_rate=RATE)
    assert (verdict.verdict, verdict.reasons) == (
        "inner",
        ["the trained model says inner for 90% of the recording"],
    )


def test_a_higher_rate_gives_the_same_answer_and_a_lower_one_none(model):
    plain, fast, slow = diagnose(
        [
            Recording(scipy.signal.resample(AMBIGUOUS, 6 * rate), rate)
            for rate in (RATE, 25_600, 2000)
        ],
        model,
    )
    assert fast.probabilities == pytest.approx(plain.probabilities, abs=0.01)
    assert slow.verdict == "unusable"
    assert "the model needs 4000 Hz" in slow.reasons[0]


def test_a_fresh_process_needs_only_the_model(tiny_run, model, tmp_path):
    for name in ("run.json", "model"):
        (shutil.copy if "." in name else shutil.copytree)(tiny_run / name, tmp_path / name)
    mixed = Recording(AMBIGUOUS, RATE, name="mixed")
    manifest = write_manifest(tmp_path / "data", [*tiny_recordings(2), mixed])
    (tmp_path / "data/normal2.npy").write_bytes(b"\x93NUMPY")
    rows = launch("diagnose", manifest, f"--model={tmp_path}")
    assert [row["verdict"] for row in rows] == ["inner", "unusable", "outer", "uncertain"]
    assert set(rows[0]) >= {"path", "verdict", "confidence", "probabilities", "reasons"}
    assert rows[3]["probabilities"] == pytest.approx(diagnose(mixed, model)[0].probabilities)


@pytest.mark.parametrize("signal", [np.zeros(8000), np.full(8000, np.nan), np.arange(100.0)])
def test_a_signal_that_holds_no_evidence_is_unusable(model, signal):
    assert diagnose(signal, model, sample_rate=RATE)[0].verdict == "unusable"


def test_a_model_that_cannot_be_opened_says_why(tiny_run, tmp_path):
    with pytest.raises(InputError, match="holds no run"):
        load_model(tmp_path)
    shutil.copy(tiny_run / "run.json", tmp_path)
    for network in (tiny_run / "model").iterdir():
        (tmp_path / "model" / network.name).mkdir(parents=True)
    with pytest.raises(InputError, match="damaged or incomplete"):
        load_model(tmp_path)
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        load_model(tmp_path)


def test_a_part_named_without_a_geometry_is_at_most_90_percent_sure():
    machine = {"sample_rate": SIMULATED_RATE, "rpm": RPM}
    (guessed,), (known,) = (
        diagnose(simulated("outer"), **machine, bearing=e) for e in (None, 6205)
    )
    assert guessed.verdict == known.verdict == "outer"
    assert guessed.confidence < 0.91 < known.confidence
