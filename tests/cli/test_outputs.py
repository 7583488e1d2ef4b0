"""What commands write, when the pipe closes, the disk fills or the name misleads."""

import errno
import os
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure

from bearing_jax import InputError, diagnose, export, inspect
from bearing_jax.cli.main import main
from tests.report.machine import RATE, RPM, simulated

MACHINE = {"sample_rate": RATE, "rpm": RPM, "bearing": 6205}
FLAGS = [f"--{name}={value}" for name, value in MACHINE.items()]


@pytest.fixture(autouse=True)
def _recording(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", simulated("outer"))


@pytest.mark.parametrize(
    "arguments",
    [
        ["diagnose", "--json", "--csv=out.csv", "--report=out.html"],
        ["diagnose", "--report=out.html"],
        ["inspect", "--plot=out.svg"],
    ],
)
def test_the_files_are_written_though_nobody_reads_the_output(tmp_path, monkeypatch, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert main([*arguments, "a.npy", *FLAGS]) == 0
    for name in (each.partition("=")[2] for each in arguments if "=" in each):
        assert (tmp_path / name).stat().st_size


def test_a_full_disk_keeps_the_old_picture(tmp_path, monkeypatch):
    def fill_up(figure, file, **options):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "a.png").write_bytes(b"old")
    monkeypatch.setattr(Figure, "savefig", fill_up)
    with pytest.raises(OSError, match=r"No space left for .*a\.png"):
        inspect("a.npy", plot="a.png", sample_rate=RATE)
    assert (tmp_path / "a.png").read_bytes() == b"old"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a.npy", "a.png"]


def test_a_plot_never_replaces_its_recording(tmp_path):
    (tmp_path / "link.png").symlink_to("a.npy")
    with pytest.raises(InputError, match="one of the inputs"):
        inspect("a.npy", plot="link.png", sample_rate=RATE)


@pytest.mark.parametrize("name", ["m.onnx", "m.PT", "m.tflite", "m.h5", "m.json", "m.csv"])
def test_an_export_takes_no_other_formats_name(name):
    with pytest.raises(InputError, match=r"not a \.\w+ file\. Name it m\.jaxexport"):
        export(None, name, **MACHINE)


@pytest.mark.parametrize("name", ["out.xlsx", "out.json", "out.tsv", "out.html", "out.csv.gz"])
def test_a_table_takes_no_other_formats_name(name):
    with pytest.raises(InputError, match="writes comma-separated text"):
        diagnose("a.npy", csv=name, **MACHINE)
