import json
import subprocess
import sys

import jax
import numpy as np
import pytest

from bearing_jax import DivergedError, InputError, diagnose, export, load_model
from bearing_jax.cli.main import main
from bearing_jax.diagnosis import export as exporting
from bearing_jax.physics.bearings import BEARINGS
from tests.report.machine import RATE as SIMULATED_RATE
from tests.report.machine import RPM, simulated
from tests.runs.make_fixture import FIXTURES
from tests.support import RATE, ROOT, TONES, tone

ONLY_JAX = """
import json, sys, jax, numpy
function = jax.export.deserialize(bytearray(open(sys.argv[1], "rb").read()))
print(json.dumps({name: float(p) for name, p in function.call(numpy.load(sys.argv[2])).items()}))
assert not {"bearing_jax", "flax"} & set(sys.modules)
"""


def mixture(samples, rate):
    """Two tones, so that no probability saturates and hides a change."""
    weight = np.linspace(0.3, 2.5, samples)
    return np.float32(tone("inner", 1, samples, rate) + weight * tone("outer", 1, samples, rate))


def opened(path):
    return jax.export.deserialize(bytearray(path.read_bytes()))


@pytest.fixture(scope="module")
def model(tiny_run):
    return load_model(tiny_run)


@pytest.fixture(scope="module")
def exported(tiny_run, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "model.jaxexport"
    assert main(["export", f"--model={tiny_run}", f"--output={path}"]) == 0
    return path


def test_a_fresh_process_with_only_jax_agrees_with_diagnose(model, exported, tmp_path):
    signal = 1e-3 * mixture(9001, RATE) + 5
    np.save(tmp_path / "signal.npy", signal)
    command = [sys.executable, "-c", ONLY_JAX, exported, tmp_path / "signal.npy"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=True)
    (live,) = diagnose(signal, model, sample_rate=RATE)
    assert live.confidence < 0.9
    assert json.loads(done.stdout) == pytest.approx(live.probabilities, abs=5e-3)


def test_it_replaces_an_earlier_export_with_one_for_another_rate(model, exported, tmp_path):
    path = tmp_path / "again"
    path.write_bytes(exported.read_bytes())
    done = export(model, path, sample_rate=11_025)
    assert (done.classes, done.samples) == (list(TONES), 706)
    assert done.difference < 1e-3
    assert opened(path).fun_name.endswith("11025_hz")
    with pytest.raises(ValueError) as refusal:
        opened(path).call(mixture(705, 11_025))
    assert "samples >= 706" in f"{refusal.value} {refusal.value.__cause__}"


def test_attenresnet18_is_exported_too(tmp_path):
    assert export(FIXTURES / "format2_attenresnet18", tmp_path / "model").difference < 1e-3


def test_a_flat_or_spoilt_signal_gets_no_class(exported):
    call = jax.jit(opened(exported).call)
    for signal in (np.full(256, 3.0), np.r_[np.nan, np.arange(255)], np.r_[np.arange(255), np.inf]):
        assert np.isnan(list(call(signal.astype(np.float32)).values())).all()


def test_it_holds_no_path_of_this_machine(exported):
    assert str(ROOT) not in opened(exported).mlir_module()


@pytest.mark.parametrize("contents", [b"t,x\n0,1\n", b"# bearing_jax_probabilities_at_4000_hz\n"])
def test_another_file_is_never_replaced(model, tmp_path, contents):
    (tmp_path / "kept").write_bytes(contents)
    with pytest.raises(InputError, match="would be lost"):
        export(model, tmp_path / "kept")
    assert (tmp_path / "kept").read_bytes() == contents


def test_an_export_that_disagrees_is_not_written(model, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "network_input", lambda window, form: window)
    with pytest.raises(DivergedError, match="differs from the live model"):
        export(model, tmp_path / "wrong")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("rate", "message"), [(1000, "needs 4000 Hz or more"), (-1, "positive"), (1e9, "the limit")]
)
def test_an_unfit_rate_is_refused(model, tmp_path, rate, message):
    with pytest.raises(InputError, match=message):
        export(model, tmp_path / "model", sample_rate=rate)


def test_the_bundled_model_s_export_clears_only_a_sound_machine():
    sound = simulated("normal")
    noise = np.random.default_rng(0).normal(size=len(sound))
    knocks = np.random.default_rng(1).random(len(sound) // 100 + 1).repeat(100) < 0.05
    function = exporting.bundled_function(SIMULATED_RATE, RPM, BEARINGS["6205"], len(sound))
    assert function.live(sound)[0] > 0.8
    for signal in (
        noise,
        np.sin(0.2 * np.arange(len(sound))),
        sound * (1 + 9 * knocks[: len(sound)]),
    ):
        assert function.live(signal)[0] <= 0.41


def test_the_bundled_model_is_exported_for_one_machine(tmp_path):
    machine = {"sample_rate": SIMULATED_RATE, "rpm": RPM, "bearing": 6205}
    signal = simulated("outer").astype(np.float32)
    export(None, tmp_path / "bundled", samples=len(signal), **machine)
    found = opened(tmp_path / "bundled").call(signal)
    (live,) = diagnose(signal, **machine)
    assert live.verdict == "outer"
    assert jax.tree.map(float, found) == pytest.approx(live.probabilities, abs=0.03)
    with pytest.raises(InputError, match="too short"):
        export(None, tmp_path / "bundled", samples=2000, **machine)
    with pytest.raises(InputError, match="give --sample_rate, --rpm"):
        export(None, tmp_path / "bundled")
