import errno

import pytest

from bearing_jax.files import replacing
from bearing_jax.runs.history import append_history, read_history, rewind_history


def test_a_failed_write_names_its_file_and_leaves_the_old_one(tmp_path):
    path = tmp_path / "table.md"
    path.write_text("old")
    with pytest.raises(OSError, match=r"No space left for .*table\.md"), replacing(path) as file:
        file.write(b"new")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_torn_lines_of_history_are_dropped(tmp_path):
    first, second = ({"network": "a", "step": step} for step in (1, 2))
    append_history(tmp_path, [first])
    with (tmp_path / "metrics.jsonl").open("ab") as file:
        file.write(b'\0\0\xff\n7\n{"network": "a", "st')
    rewind_history(tmp_path, "a", 1)
    append_history(tmp_path, [second])
    assert read_history(tmp_path) == [first, second]
