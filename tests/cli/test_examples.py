"""What the examples hold is checked by the engineer's path, in tests/docs."""

import pytest

from bearing_jax.cli.main import main


@pytest.mark.parametrize("name", [".", "pump.wav"])
def test_nothing_of_the_user_s_is_replaced(tmp_path, capsys, name):
    (tmp_path / "pump.wav").write_text("mine")
    assert main(["examples", str(tmp_path / name)]) == 2
    assert "exists already" in capsys.readouterr().err
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]
