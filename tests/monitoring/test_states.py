"""A point's state from one recording to the next, on readings that are made up."""

import numpy as np
import pytest

from bearing_jax.dsp.levels import OCTAVES
from bearing_jax.monitoring.course import advance, begin
from bearing_jax.monitoring.reading import Levels, Reading, Visit, Vitals
from bearing_jax.monitoring.status import Context, status_of

DEAD = Reading("unusable", "the signal is flat")


def reading(db=0.0, fault=None, rpm=1480, depth=0.02, unit=None, seen=True, impacts=0.0):
    """`db` is added to every band, or holds a figure for each."""
    levels = Levels("x", (np.zeros(len(OCTAVES)) + db).tolist(), 200_000, unit)
    depths = {"inner": 0.02, "outer": depth, "any": impacts} if seen else {}
    verdict, is_clean = fault or ("normal" if seen else "unusable"), seen and not fault
    return Reading(
        verdict, "so", "", fault, is_clean, ["outer"] if seen else [], Vitals([levels], rpm, depths)
    )


def band(hertz, db):
    return np.where(hertz == OCTAVES, db, 0)


def follow(readings, baseline=(), repaired=None):
    course = begin([each.vitals for each in baseline])
    for day, each in enumerate(readings):
        advance(course, Visit("", f"day {day}", day, each, day == repaired, day))
    return status_of("Pump", course, Context())


def states(readings, **options):
    return "".join(step.state[0] for step in follow(readings, **options).history)


SOUND, FAULTY = [reading()] * 8, reading(9, "outer", depth=0.5)


def test_a_fault_must_persist_and_is_then_told_in_words():
    found = follow([*SOUND, *[FAULTY] * 4])
    assert "".join(step.state[0] for step in found.history) == "llllooooowaa"
    assert (found.state, found.since, found.fault) == ("alarm", "day 10", "outer")
    assert found.summary == "Sound until day 7; outer race since day 8; 9 dB up since"


def test_one_odd_recording_changes_no_state_but_is_shown():
    assert states([*SOUND, reading(25), *SOUND, FAULTY, *SOUND]).strip("l") == "o" * 22
    found = follow([*SOUND, FAULTY])
    assert (found.state, found.is_doubtful) == ("ok", True)


@pytest.mark.parametrize(("db", "state"), [(4, "ok"), (8, "watch"), (14, "alarm")])
def test_a_rise_in_one_band_counts_without_any_fault_orders(db, state):
    short = [reading(seen=False)] * 6 + [reading(band(4000, db), seen=False)] * 3
    assert (follow(short).state, follow(short).fault) == (state, None)


def test_lines_that_grow_name_a_fault_that_no_single_recording_would():
    found = follow([*SOUND, *[reading(depth=0.1)] * 3])
    assert (found.state, found.fault) == ("alarm", "outer")


def test_new_impacts_of_no_sure_cause_start_a_watch():
    found = follow([*SOUND, *[reading(impacts=0.4)] * 3])
    assert (found.state, found.fault) == ("watch", None)


def test_new_impacts_that_raise_the_level_are_an_alarm_without_a_name():
    assert follow([*SOUND, *[reading(band(4000, 7), impacts=0.4)] * 3]).state == "alarm"


def test_a_fault_in_every_third_recording_is_watched_and_named():
    found = follow([*SOUND, *[FAULTY, reading(), reading()] * 3])
    assert (found.state, found.fault) == ("watch", "outer")
    assert "bearing" in follow([*SOUND, FAULTY]).next_step


def test_a_sensor_that_has_lost_its_high_bands_is_no_data():
    assert follow([*SOUND, reading(np.where(OCTAVES > 8000, -25, 0))]).state == "no_data"


def test_a_file_that_cannot_be_read_silences_no_alarm():
    unread = Reading("unusable", "cut short", is_unread=True)
    assert states([*SOUND, unread, *[FAULTY] * 3, unread])[8:] == "nowaa"


def test_a_level_that_hovers_at_a_limit_does_not_flap():
    hovering = [reading(db) for db in np.random.default_rng(0).normal(6, 1, 200)]
    assert "wo" not in states([*SOUND, *hovering])


def test_creeping_wear_does_not_drag_the_reference_along():
    assert follow([reading(db) for db in np.linspace(0, 15, 150)]).state == "alarm"


def test_a_loud_start_neither_alarms_nor_hides_a_later_rise():
    running_in = [reading(db) for db in (12, 9, 7, 5, 3, 2, 1)]
    assert states([*running_in, *SOUND, *[reading(7)] * 3]) == "llll" + "o" * 13 + "w"


def test_a_point_that_varies_with_load_gets_wider_limits():
    loads = [reading(db) for db in np.random.default_rng(1).uniform(-6, 6, 300)]
    assert set(states(loads)) == {"l", "o"}


def test_speed_is_allowed_for_and_then_learnt():
    slow, fast = reading(band(250, 30), rpm=900), reading(band(500, 30) + 12, rpm=1800)
    assert set(states([slow] * 6 + [fast, slow] * 6)) == {"l", "o"}
    louder_slow = reading(band(250, 30) + 8, rpm=900)
    assert follow([slow, fast] * 6 + [louder_slow] * 3).state == "watch"
    assert follow([slow, fast, fast, fast, slow, *[louder_slow] * 3]).state == "watch"
    assert follow([fast] * 6 + [reading(-10, rpm=600)] * 3).state == "ok"


def test_a_machine_need_not_grow_louder_with_speed():
    assert follow([reading(rpm=600)] * 5 + [reading(rpm=1500)]).state == "ok"
    assert follow([reading()] * 5 + [reading(band(31.25, 14), rpm=900)] * 4).state == "ok"


def test_a_change_of_unit_is_no_change_of_level():
    in_g, in_si = reading(unit=(False, 9.81)), reading(19.83, unit=(False, 1.0))
    assert follow([in_g] * 6 + [in_si] * 4).state == "ok"


def test_a_fault_from_the_start_never_becomes_the_reference():
    assert states([FAULTY] * 12) == "lw" + "a" * 10


def test_a_baseline_needs_no_learning_and_is_not_diluted():
    assert states([reading(4)] * 9 + [reading(8)] * 3, baseline=[reading()]) == "o" * 11 + "w"


def test_a_stop_is_no_data_and_mends_nothing():
    found = states([*SOUND, DEAD, reading(-25), *[FAULTY] * 3, DEAD, reading(-25), reading()])
    assert found == "lllloooo" + "nn" + "owa" + "nn" + "a"


def test_an_alarm_ends_with_a_marked_repair_or_a_run_of_sound_recordings():
    history = [*SOUND, *[FAULTY] * 3, *SOUND]
    assert states(history)[11:] == "aaaaoooo"
    assert states([*history[:11], *[reading(14)] * 8], repaired=11)[11:] == "lllloooo"


def test_recordings_too_short_for_lines_do_not_clear_a_named_fault():
    faint = reading(0, "outer", depth=0.5)
    assert follow([*SOUND, *[faint] * 3, *[reading(seen=False)] * 9]).state == "alarm"


def test_a_state_uses_only_earlier_recordings():
    rng = np.random.default_rng(2)
    kinds = [reading(), reading(), reading(8), reading(15, rpm=1200), FAULTY, DEAD]
    history = [*SOUND, *(kinds[at] for at in rng.integers(len(kinds), size=40))]
    whole = states(history)
    assert all(states(history[:end]) == whole[:end] for end in range(1, len(history), 5))
