import os
import subprocess
import sys

import pytest

from tests.support import ROOT, launch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses XDG_CACHE_HOME")
COMPILE = (
    "import bearing_jax, jax; bearing_jax.enable_compile_cache();"
    "jax.config.update('jax_persistent_cache_min_compile_time_secs', 0); jax.jit(abs)(1.0)"
)


def compile_with(home):
    environment = os.environ | {"XDG_CACHE_HOME": str(home)}
    environment.pop("JAX_COMPILATION_CACHE_DIR", None)
    options = {"cwd": ROOT, "env": environment, "check": True, "capture_output": True, "text": True}
    return subprocess.run([sys.executable, "-c", COMPILE], **options).stderr


def test_the_cache_is_private(tmp_path):
    compile_with(tmp_path)
    assert (tmp_path / "bearing_jax").stat().st_mode & 0o777 == 0o700
    assert any((tmp_path / "bearing_jax").iterdir())


def test_a_folder_that_others_can_write_to_is_not_used(tmp_path):
    (tmp_path / "bearing_jax").mkdir()
    (tmp_path / "bearing_jax").chmod(0o777)
    assert "other users can write" in compile_with(tmp_path)
    assert not any((tmp_path / "bearing_jax").iterdir())


def test_the_off_switch(tmp_path, tiny_run, tiny_flags):
    manifest, environment = tiny_flags[2].partition("=")[2], {"XDG_CACHE_HOME": str(tmp_path)}
    launch(
        "diagnose",
        manifest,
        f"--model={tiny_run}",
        "--nocompile_cache",
        env=os.environ | environment,
    )
    assert not (tmp_path / "bearing_jax").exists()


def test_a_damaged_entry_is_replaced_without_a_warning(tmp_path):
    compile_with(tmp_path)
    (entry,) = tmp_path.glob("bearing_jax/*-cache")
    for _ in range(2):
        entry.write_bytes(entry.read_bytes()[:100])
        assert "Error reading" not in compile_with(tmp_path)
        assert entry.stat().st_size > 100
