"""Keeps what a tiny study stores beside its runs' own files, which `tests.runs` has fixtures for.

    python -m tests.studies.make_fixture

Run it once for each new format. The folders of earlier formats stay, and must go on opening.
"""

import json
import shutil
import tempfile
from pathlib import Path

from bearing_jax import Study, study
from tests.support import tiny_config, tiny_recordings

FIXTURES = Path(__file__).with_name("fixtures")


def tiny_study(workdir, epochs=1):
    base = tiny_config()
    base.model.name, base.train.epochs, base.train.eval_every = "cnn", epochs, 0
    chosen = Study("tiny", base, methods=["source_only"], seeds=[0])
    source, target = tiny_recordings(0), tiny_recordings(1)
    return study(chosen, source=source, target=target, workdir=workdir, figure=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        tiny_study(workdir := Path(name))
        version = json.loads((workdir / "study.json").read_text())["format_version"]
        for path in (workdir / "study.json", *workdir.rglob("outcome.json")):
            kept = FIXTURES / f"format{version}" / path.relative_to(workdir)
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, kept)
