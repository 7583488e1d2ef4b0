"""Rolling-bearing fault diagnosis across machines and loads."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bearing_jax.api.configs import load_config as load_config
    from bearing_jax.api.datasets import fetch_dataset as fetch_dataset
    from bearing_jax.api.diagnose import diagnose as diagnose
    from bearing_jax.api.diagnose import load_model as load_model
    from bearing_jax.api.export import export as export
    from bearing_jax.api.inspect import inspect as inspect
    from bearing_jax.api.monitor import monitor as monitor
    from bearing_jax.api.study import study as study
    from bearing_jax.api.train import train as train
    from bearing_jax.compile_cache import enable_compile_cache as enable_compile_cache
    from bearing_jax.config import Config as Config
    from bearing_jax.data.recording import Recording as Recording
    from bearing_jax.errors import DivergedError as DivergedError
    from bearing_jax.errors import InputError as InputError
    from bearing_jax.methods import register_method as register_method
    from bearing_jax.models.network import register_network as register_network
    from bearing_jax.study_config import Study as Study

# Imported on first use, so that `--help` and `inspect` do not wait for JAX.
_EXPORTS = {
    "Config": "config",
    "DivergedError": "errors",
    "InputError": "errors",
    "Recording": "data.recording",
    "Study": "study_config",
    "diagnose": "api.diagnose",
    "enable_compile_cache": "compile_cache",
    "export": "api.export",
    "fetch_dataset": "api.datasets",
    "inspect": "api.inspect",
    "load_config": "api.configs",
    "load_model": "api.diagnose",
    "monitor": "api.monitor",
    "register_method": "methods",
    "register_network": "models.network",
    "study": "api.study",
    "train": "api.train",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_EXPORTS[name]}"), name)
