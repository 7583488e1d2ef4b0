"""Rolling-bearing fault diagnosis across machines and loads."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bearing_jax import losses as losses
    from bearing_jax import methods as methods
    from bearing_jax import models as models
    from bearing_jax.api.batches import batches as batches
    from bearing_jax.api.configs import load_config as load_config
    from bearing_jax.api.diagnose import diagnose as diagnose
    from bearing_jax.api.diagnose import load_model as load_model
    from bearing_jax.api.export import export as export
    from bearing_jax.api.inside import look_inside as look_inside
    from bearing_jax.api.inspect import inspect as inspect
    from bearing_jax.api.monitor import monitor as monitor
    from bearing_jax.api.study import study as study
    from bearing_jax.api.train import train as train
    from bearing_jax.cli.compile_cache import enable_compile_cache as enable_compile_cache
    from bearing_jax.cli.cpu_cores import use_cpu_cores as use_cpu_cores
    from bearing_jax.config import Config as Config
    from bearing_jax.data.datasets.fetch import fetch_dataset as fetch_dataset
    from bearing_jax.data.recording import Recording as Recording
    from bearing_jax.errors import DivergedError as DivergedError
    from bearing_jax.errors import InputError as InputError
    from bearing_jax.report.inside_figure import attention_figure as attention_figure
    from bearing_jax.report.inside_figure import shrinkage_figure as shrinkage_figure
    from bearing_jax.runs.registry import register_method as register_method
    from bearing_jax.runs.registry import register_network as register_network
    from bearing_jax.study_config import Study as Study
    from bearing_jax.training.trainer import make_trainer as make_trainer

# Imported on first use, so that `--help` and `inspect` do not wait for JAX.
_EXPORTS = {
    "Config": "config",
    "DivergedError": "errors",
    "InputError": "errors",
    "Recording": "data.recording",
    "Study": "study_config",
    "attention_figure": "report.inside_figure",
    "batches": "api.batches",
    "diagnose": "api.diagnose",
    "enable_compile_cache": "cli.compile_cache",
    "export": "api.export",
    "fetch_dataset": "data.datasets.fetch",
    "inspect": "api.inspect",
    "load_config": "api.configs",
    "load_model": "api.diagnose",
    "look_inside": "api.inside",
    "make_trainer": "training.trainer",
    "monitor": "api.monitor",
    "register_method": "runs.registry",
    "register_network": "runs.registry",
    "shrinkage_figure": "report.inside_figure",
    "study": "api.study",
    "train": "api.train",
    "use_cpu_cores": "cli.cpu_cores",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name in ("losses", "methods", "models"):
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_EXPORTS[name]}"), name)
