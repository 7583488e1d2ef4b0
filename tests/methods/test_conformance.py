"""What every method and every network must do, whichever it is paired with."""

import dataclasses
import functools

import jax
import numpy as np
import pytest

from bearing_jax.backend import Backend, detect
from bearing_jax.config import DataConfig, ModelConfig
from bearing_jax.data.simulated import simulated_domains
from bearing_jax.data.task import build_task
from bearing_jax.diagnosis.familiar import summarise
from bearing_jax.hyperparameters import Hyperparameters
from bearing_jax.methods import Outputs
from bearing_jax.models import Mode
from bearing_jax.runs.anchoring import find_anchors
from bearing_jax.runs.compiled import scanned, take_steps
from bearing_jax.runs.phases import make_phase, make_sampler
from bearing_jax.runs.registry import NETWORKS
from bearing_jax.training.devices import Devices, replicate
from tests.methods.stand_ins import VARIANTS, Least, batch_of, made, own_arrays
from tests.support import flat, on_cpu, quickly, tiny_config, tiny_recordings

# A method sees only a network's outputs, so each needs compiling with one partner only.
PAIRS = [(method, "least", "spectrum") for method in VARIANTS] + [
    ("dbda", "cnn", "waveform"),
    ("finetune", "iarsn", "waveform"),
    ("mmd", "ddtln", "spectrum"),
    ("adabn", "resnet18", "spectrum"),
]


@functools.cache
def task():
    return build_task(tiny_recordings(0), tiny_recordings(1), tiny_config().data, None, (0, 1, 1))


@functools.cache
def phase(name, network="cnn", input="waveform", width=4):
    config = tiny_config()
    config.model = ModelConfig(network, input, width=width)
    config.loss.warmup, config.augment.enabled = 0.0, False
    method = made(name, config)
    extras = {"anchors": ["inner", None, "outer"]} if method.anchored else {}
    return make_phase(config, task(), method, extras, {}).on(Devices(tuple(jax.devices()[:1])))


def take(phase, state, first, count):
    state, signal = replicate((state, phase.sampler.buffer()), phase.program.mesh)
    draws = phase.sampler.draw(0, first, count)
    return jax.device_get(take_steps(phase.program, state, signal, draws, phase.sampler.pace))


@on_cpu
@pytest.mark.parametrize(("method", "network", "input"), PAIRS)
def test_it_trains_with_one_trace_and_resumes_exactly(method, network, input, monkeypatch):
    monkeypatch.setitem(NETWORKS, "least", Least)
    unoptimised = detect().compiler_options | {"xla_backend_optimization_level": 0}
    monkeypatch.setattr(Backend, "compiler_options", unoptimised)
    run = phase(method, network, input)
    start = jax.device_get(quickly(run.program.init)(np.uint32(0)))
    unbroken, metrics = take(run, start, 0, 40)
    assert np.isfinite(flat(unbroken)).all()
    assert np.isfinite(flat(metrics)).all()
    losses = metrics.get("source_loss", metrics["loss"])  # An adversary's loss need not fall.
    assert losses[-5:].mean() < losses[:5].mean()
    with jax.no_tracing():
        resumed, _ = take(run, take(run, start, 0, 17)[0], 17, 23)
    np.testing.assert_array_equal(flat(resumed), flat(unbroken))


@pytest.mark.parametrize("method", VARIANTS)
def test_every_method_lowers_for_cuda(method, monkeypatch):
    monkeypatch.setitem(NETWORKS, "least", Least)
    run, mode = phase(method, "least", "spectrum"), Mode.fastest(backend=Backend("gpu", True))
    traced = scanned(dataclasses.replace(run.program, mode=mode), run.sampler.buffer_size)
    assert "callback" not in traced.lower(lowering_platforms=("cuda",)).as_text()


@functools.cache
def machines(relabelled):
    """With speeds and bearings, so that the anchors are found as in a run."""
    source, target = simulated_domains()
    labels = {"true": [each.label for each in target], "absent": [None] * len(target)}
    labels["shuffled"] = np.roll(labels["true"], 1)
    pairs = zip(target, labels[relabelled], strict=True)
    return build_task(source, [dataclasses.replace(e, label=n) for e, n in pairs], DataConfig())


@functools.cache
def of_source():
    return summarise(machines("true").source.labelled_originals(), ())


@pytest.mark.parametrize("name", [name for name in VARIANTS if name != "finetune"])
def test_no_step_is_given_anything_that_depends_on_target_labels(name):
    method = made(name, config := tiny_config())

    def given(relabelled):
        extras, _ = find_anchors(method, data := machines(relabelled), of_source)
        assert any(extras.get("anchors", ())) == method.anchored
        sampler, classes = make_sampler(config, data, method, extras)
        return sampler.draw(0, 0, 30), sampler.buffer(), sampler.pace, classes

    for relabelled in ("shuffled", "absent"):
        jax.tree.map(np.testing.assert_array_equal, given(relabelled), given("true"))


@pytest.mark.parametrize("name", VARIANTS)
def test_gradients_are_finite_on_degenerate_batches(name):
    method = made(name, tiny_config())
    params, state = own_arrays(method)
    labels, none = np.array([0, 0, 0, 1], "i4"), np.full(4, -1, "i4")

    @quickly
    @jax.value_and_grad
    def gradient(trained):
        source, target, params = trained
        batch = batch_of(source, labels, target, 0.5, state, extras={"anchors": none})
        return method.loss(batch, params, Hyperparameters(**method.hyperparameters))[0]

    rng = np.random.default_rng(0)
    outputs = Outputs(rng.standard_normal((4, 3), "f4"), rng.standard_normal((4, 5), "f4"))
    for scale in (0, 1e-6, 1, 1e3):
        scaled = jax.tree.map(functools.partial(np.multiply, np.float32(scale)), outputs)
        repeated = jax.tree.map(lambda x: x[[0, 0, 0, 0]], scaled)
        for target in (scaled, repeated):
            assert np.isfinite(flat(gradient((scaled, target, params)))).all(), scale


@pytest.mark.parametrize("network", NETWORKS)
def test_every_network_lowers_for_cuda_as_it_runs_by_default(network, monkeypatch):
    # JAX asks the machine for these two while it traces.
    attention = "jax._src.cudnn.fused_attention_stablehlo"
    monkeypatch.setattr(f"{attention}.check_cudnn_version", lambda: 91000)
    monkeypatch.setattr(f"{attention}.check_compute_capability", lambda capability: True)
    run = phase("cdan", network, width=32)
    for has_bfloat16 in (True, False) if network == "attenresnet18" else (True,):
        mode = Mode.fastest("auto" if has_bfloat16 else "bfloat16", Backend("gpu", has_bfloat16))
        traced = scanned(dataclasses.replace(run.program, mode=mode), run.sampler.buffer_size)
        text = traced.lower(lowering_platforms=("cuda",)).as_text()
        assert "bf16" in text and "callback" not in text
        assert ("__cudnn$fmha" in text) == (has_bfloat16 and network == "attenresnet18")
