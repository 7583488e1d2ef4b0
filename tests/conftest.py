import os
import signal
from pathlib import Path

import pytest

from bearing_jax import enable_compile_cache, train, use_cpu_cores
from tests.support import tiny_config, tiny_recordings, write_manifest

use_cpu_cores()
# A shell starts background jobs with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _compile_cache(tmp_path_factory):
    """One cache for all workers and the commands they start, apart from the user's own."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    os.environ["XDG_CACHE_HOME"] = str(shared / "cache")
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    enable_compile_cache()


@pytest.fixture(scope="session")
def data_dir():
    folder = os.environ.get("BEARING_JAX_DATA")
    if not folder:
        pytest.skip("set BEARING_JAX_DATA to the folder that holds cwru/manifest.csv")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory):
    """The workdir of a finished run of `tiny_config` on `tiny_recordings`."""
    workdir = tmp_path_factory.mktemp("tiny_run")
    train(tiny_config(), source=tiny_recordings(0), target=tiny_recordings(1), workdir=workdir)
    return workdir


@pytest.fixture(scope="session")
def tiny_flags(tmp_path_factory):
    """The same run, as arguments of `train`."""
    folder = tmp_path_factory.mktemp("tiny_data")
    (folder / "tiny.py").write_text("from tests.support import tiny_config as get_config\n")
    return [
        "train",
        f"--config={folder / 'tiny.py'}",
        f"--source={write_manifest(folder / 'source', tiny_recordings(0))}",
        f"--target={write_manifest(folder / 'target', tiny_recordings(1))}",
        "--nofigure",
    ]
