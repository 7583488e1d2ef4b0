"""A study goes on in a folder of each format, and loses nothing that is there."""

import json
import shutil

import pytest

from bearing_jax.studies.workdir import FORMAT_VERSION
from tests.studies.make_fixture import FIXTURES, tiny_study


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_its_runs_are_kept_and_their_outcomes_still_make_a_table(tmp_path, version):
    shutil.copytree(FIXTURES / f"format{version}", tmp_path, dirs_exist_ok=True)
    (stored,) = tmp_path.rglob("outcome.json")
    contents = stored.read_bytes()
    results = tiny_study(tmp_path, epochs=2)
    assert (results["failed"], results["superseded"]) == (0, 1)
    assert stored.read_bytes() == contents

    # A run's folder is named after its program, which another JAX may trace differently.
    shutil.copy(stored, tmp_path / results["runs"][0]["folder"])
    results, outcome = tiny_study(tmp_path, epochs=2), json.loads(contents)["outcome"]
    (run,), (cell,) = results["runs"], results["cells"]
    assert results["this_call"]["trained"] == 0
    assert (run["steps"], cell["mean"]) == (outcome["steps"], outcome["accuracy"])
