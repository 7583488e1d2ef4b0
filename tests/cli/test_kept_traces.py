import os
import shutil
import subprocess
import sys

import numpy as np

from bearing_jax.cli import kept_traces
from bearing_jax.runs import traces
from tests.support import ROOT, on_cpu, saved_weights

SMALL = [
    *("--config.model.name=cnn", "--config.model.width=4", "--config.train.epochs=1"),
    *("--config.method=mcc", "--config.compare_source_only=false", "--nofigure"),
]


def test_a_trace_is_kept_for_its_key_and_context_while_it_is_whole(tmp_path):
    def kept(context, key, made):
        with traces.keeping(tmp_path, context):
            return traces.kept(key, lambda: made)

    assert [kept("a", 1, b"first"), kept("a", 1, b"second")] == [b"first", b"first"]
    (path,) = tmp_path.iterdir()
    assert [kept("b", 1, b"third"), kept("a", 2, b"fourth")] == [b"third", b"fourth"]
    assert traces.kept(1, lambda: b"outside") == b"outside"
    path.write_bytes(path.read_bytes()[:-1])
    assert kept("a", 1, b"mended") == b"mended"


def test_a_main_module_inside_a_launcher_is_no_file_to_read(tmp_path, monkeypatch):
    monkeypatch.setattr(
        sys.modules["__main__"], "__file__", str(tmp_path / "a.exe/__main__.py"), False
    )
    monkeypatch.setattr(kept_traces, "_has_own_modules", lambda: False)
    monkeypatch.setattr(kept_traces, "has_run_own_config", lambda: False)
    with kept_traces.kept_traces():
        assert [traces.kept("launcher", lambda e=each: e) for each in (b"a", b"b")] == [b"a", b"a"]


@on_cpu
def test_a_second_start_reuses_traces_unless_any_code_may_differ(tmp_path):
    for folder in ("bearing_jax", "configs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "launch.py", tmp_path)
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}

    def run(name, *flags):
        arguments = [sys.executable, "launch.py", *flags, *SMALL, f"--workdir={name}"]
        subprocess.run(arguments, cwd=tmp_path, env=environment, check=True, capture_output=True)
        kept = {each: each.stat().st_mtime_ns for each in tmp_path.glob("cache/**/*-trace")}
        return saved_weights(tmp_path / name), kept

    (first, kept), (second, kept_again) = run("first"), run("second")
    assert kept and kept == kept_again
    np.testing.assert_array_equal(first, second)

    with (tmp_path / "bearing_jax/losses/__init__.py").open("a") as file:
        file.write("\nmcc = lambda logits, temperature: logits.mean()\n")
    edited, kept = run("edited")
    assert not np.array_equal(edited, first)

    shutil.copy(ROOT / "configs/default.py", tmp_path / "own.py")
    own, kept_again = run("own", "--config=own.py")
    assert kept == kept_again
    np.testing.assert_array_equal(own, edited)
