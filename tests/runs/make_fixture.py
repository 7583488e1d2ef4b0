"""Saves a tiny run in the current format, with the probabilities that it gives.

    python -m tests.runs.make_fixture

Run it once for each new format. The folders of earlier formats stay, and must go on opening.
"""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np

from bearing_jax import Recording, diagnose, train
from bearing_jax.config import ModelConfig
from bearing_jax.runs.record import FORMAT_VERSION
from tests.support import RATE, tiny_config, tiny_recordings, tone

FIXTURES = Path(__file__).with_name("fixtures")
NETWORKS = ("attenresnet18", "cnn")


def probabilities(workdir):
    """Of two tones at once, so that none saturates and hides a change."""
    mixed = [Recording(tone("inner", 2) + share * tone("outer", 2), RATE) for share in (0.5, 1, 2)]
    return np.array([list(each.probabilities.values()) for each in diagnose(mixed, workdir)])


def make(network):
    config, folder = tiny_config(), FIXTURES / f"format{FORMAT_VERSION}_{network}"
    config.model = ModelConfig(network, width=2 if network == "attenresnet18" else 4)
    config.train.precision, config.compare_source_only = "float32", network == "cnn"
    config.train.epochs, config.train.eval_every, config.train.checkpoint_every = 20, 0, 0
    with tempfile.TemporaryDirectory() as workdir:
        source, target = tiny_recordings(0), tiny_recordings(1)
        train(config, source=source, target=target, workdir=workdir, figure=False)
        shutil.copytree(f"{workdir}/model", folder / "model")
        shutil.copy(f"{workdir}/run.json", folder)
    for marker in folder.rglob("commit_success.txt"):
        marker.write_text("")  # Orbax names the temporary folder there.
    (folder / "expected.json").write_text(json.dumps(probabilities(folder).tolist()) + "\n")


if __name__ == "__main__":
    for each in NETWORKS:
        make(each)
