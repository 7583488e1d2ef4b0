"""Real processes: killed, interrupted, and joined over loopback."""

import json
import os
import signal
import socket
import subprocess
import time

import numpy as np
import pytest

from bearing_jax.runs.history import read_history
from tests.support import command, launch, on_cpu, relative_error, saved_weights

pytestmark = on_cpu


def stop_when(pattern, workdir, processes, signal_number=signal.SIGKILL):
    deadline = time.monotonic() + 300
    try:
        while not any(workdir.glob(pattern)):
            assert time.monotonic() < deadline and all(each.poll() is None for each in processes)
            time.sleep(0.001)
    finally:
        for each in processes:
            each.send_signal(signal_number)
    return [each.wait() for each in processes]


def test_a_killed_run_resumes_to_the_same_weights(tiny_run, tiny_flags, tmp_path):
    arguments = [*tiny_flags, f"--workdir={tmp_path}"]
    for moment, signal_number, status in (
        ("checkpoints/dbda/8", signal.SIGINT, 130),
        ("checkpoints/dbda/24", signal.SIGKILL, -9),
        ("checkpoints/dbda/40*tmp*", signal.SIGKILL, -9),  # While a checkpoint is written.
        ("model/dbda*tmp*", signal.SIGKILL, -9),  # While the model is written.
    ):
        process = subprocess.Popen(command(*arguments))
        assert stop_when(moment, tmp_path, [process], signal_number) == [status]
    assert launch(*arguments)[0]["resumed_from_step"] == 48
    np.testing.assert_array_equal(saved_weights(tmp_path), saved_weights(tiny_run))
    assert read_history(tmp_path) == read_history(tiny_run)


def start_pair(arguments):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        joining = [f"--coordinator=127.0.0.1:{probe.getsockname()[1]}", "--num_processes=2"]
    environment = os.environ | {"JAX_NUM_CPU_DEVICES": "1"}
    return [
        subprocess.Popen(command(*arguments, *joining, f"--process_id={i}"), env=environment)
        for i in range(2)
    ]


def test_two_processes_resume_and_match_one_device(tiny_flags, tmp_path):
    # Adam magnifies rounding, so runs that sum in different orders agree only at a small rate.
    gentle = [*tiny_flags, "--config.train.precision=float32", "--config.train.learning_rate=1e-5"]
    gentle += ["--config.compare_source_only=false"]
    single, pair = tmp_path / "single", tmp_path / "pair"
    launch(*gentle, f"--workdir={single}", env=os.environ | {"JAX_NUM_CPU_DEVICES": "1"})
    stop_when("checkpoints/dbda/16", pair, start_pair([*gentle, f"--workdir={pair}"]))
    assert [each.wait(300) for each in start_pair([*gentle, f"--workdir={pair}"])] == [0, 0]
    assert 16 <= json.loads((pair / "result.json").read_text())["resumed_from_step"] < 48
    assert relative_error(saved_weights(pair), saved_weights(single)) < 1e-3
    curves = ([row["loss"] for row in read_history(each)] for each in (pair, single))
    assert next(curves) == pytest.approx(next(curves), rel=1e-3)


def test_a_refused_workdir_ends_both_processes(tiny_run, tiny_flags):
    pair = start_pair([*tiny_flags, f"--workdir={tiny_run}", "--config.seed=1"])
    assert [each.wait(300) for each in pair] == [2, 2]
