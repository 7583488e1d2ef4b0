"""Which recordings with no fault's lines may be learnt from as normal."""

from dataclasses import replace

from bearing_jax.diagnosis.anchors import anchors
from bearing_jax.diagnosis.bundled import CLASSES
from bearing_jax.diagnosis.familiar import summarise
from tests.diagnosis.machines import record, verdict_of

SOURCE = summarise([replace(record("normal", 2, resonances=(500.0,)), label="normal")], [])
SOUND = [record("normal", 2, seed) for seed in range(3)]
WORN = record("normal", 2, rumble_level=3)


def test_a_fault_with_no_lines_is_no_anchor_beside_its_sound_machine():
    assert verdict_of(WORN) == "normal"
    assert anchors([*SOUND, WORN], CLASSES, SOURCE) == [*["normal"] * 3, None]


def test_another_gain_or_another_machine_is_no_sign_of_wear():
    louder, other = replace(SOUND[0], signal=100 * SOUND[0].signal), replace(WORN, machine="fan")
    assert anchors([*SOUND, louder, other], CLASSES, SOURCE) == ["normal"] * 5
