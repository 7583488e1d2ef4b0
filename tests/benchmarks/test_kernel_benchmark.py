import json
import subprocess
import sys

from tests.support import ROOT


def test_a_loss_is_timed_at_given_shapes_without_pytorch(tmp_path):
    shapes = ["--work=dbda", "--rows=9", "--target_rows=14", "--width=8", "--classes=3"]
    arguments = [*shapes, "--against=", "--rounds=2", f"--output={tmp_path}"]
    subprocess.run([sys.executable, "-m", "benchmarks", *arguments], cwd=ROOT, check=True)
    (case,) = json.loads((tmp_path / "results.json").read_text())["cases"]
    assert (case["case"], len(case["jax"]["seconds"])) == ("dbda 9+14 x 8, 3 classes", 2)
    assert case["case"] in (tmp_path / "results.md").read_text(encoding="utf-8")
    assert (tmp_path / "results.png").read_bytes().startswith(b"\x89PNG")
