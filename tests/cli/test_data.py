import json
import subprocess
import sys

import pytest

from bearing_jax.cli.main import main
from tests.data.datasets.publisher import jnu_contents, publishing
from tests.support import ROOT


def test_text_and_json(monkeypatch, tmp_path, capsys):
    manifest = str(tmp_path / "jnu/manifest.csv")
    with publishing(monkeypatch, "jnu", jnu_contents()):
        assert main(["data", "jnu", f"--data_dir={tmp_path}", "--json"]) == 0
        shown = capsys.readouterr()
        assert json.loads(shown.out) == {
            "name": "jnu",
            "manifest": manifest,
            "manifests": {manifest: 12},
            "files": 12,
            "downloaded": 12,
            "verified": 12,
            "missing": [],
            "notes": [],
            "terms": "No licence is stated. Cite the paper.",
            "citation": "Li et al. 2013, doi:10.3390/s130608013",
        }
        assert "Downloading 12 of 12: tb800_2.csv" in shown.err

        assert main(["data", "jnu", f"--data_dir={tmp_path}"]) == 0
    assert capsys.readouterr().out.splitlines()[1:] == [
        "Terms: No licence is stated. Cite the paper.",
        "Cite: Li et al. 2013, doi:10.3390/s130608013",
        "12 files: 0 downloaded now, 12 verified by checksum.",
        f"{manifest} lists 12 recordings.",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name one dataset: cwru, jnu"),
        (["mfpt"], "Unknown dataset 'mfpt'"),
        (["cwru"], "Give --data_dir"),
        (["cwru", "--data_dir=.", "--mirror=copies"], "starts with http"),
        (["bjtu_rao", "--data_dir=.", "--mirror=http://127.0.0.1"], "placed by hand"),
        (["cwru", "--data_dir=."], "161 of the 161 files of cwru are missing"),
    ],
)
def test_mistakes(monkeypatch, tmp_path, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(["data", "--nodownload", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_it_does_not_wait_for_jax(tmp_path):
    script = (
        "import sys; from bearing_jax.cli.main import main;"
        "assert main(sys.argv[1:]) == 2 and 'jax' not in sys.modules"
    )
    arguments = ["data", "bjtu_rao", f"--data_dir={tmp_path}"]
    assert subprocess.run([sys.executable, "-c", script, *arguments], cwd=ROOT).returncode == 0
