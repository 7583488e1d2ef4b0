"""Each fact as a flag, a keyword and a column, and no number guessed."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from absl import flags
from hypothesis import given, settings
from hypothesis import strategies as st

from bearing_jax import InputError, Recording
from bearing_jax.cli import common
from bearing_jax.data.facts import Facts
from bearing_jax.data.inputs import gather, make_hints
from bearing_jax.data.loading import load_together
from bearing_jax.physics.bearings import BEARINGS

OWN = (3.05, 4.95, 1.99, 0.381)


def from_flags(*arguments):
    values = flags.FlagValues()
    common.define_common_flags(values)
    values(["", *arguments])
    assert set(common.hint_arguments(values)) == set(Facts.__annotations__)
    return make_hints(**common.hint_arguments(values))


@pytest.fixture
def row(tmp_path):
    def row(header, cells, **facts):
        (tmp_path / "manifest.csv").write_text(f"path;{header}\na.wav;{cells}\n")
        (entry,) = gather(tmp_path, make_hints(**facts))
        return entry

    return row


def test_flags_keywords_and_columns_give_one_recording(tmp_path, row):
    signals = np.random.default_rng(0).normal(0, 0.1, (4000, 4))
    soundfile.write(tmp_path / "a.wav", signals, 8000, "DOUBLE")
    by_flag = from_flags(
        *[
            "--rpm=1480",
            "--rpm_tolerance=0.5",
            "--channel=2",
            "--channel=0",
            "--tachometer=3",
            "--pulses=2",
            "--bearing=NU216",
            "--bearing=6205",
            "--unit=V",
            "--sensitivity=100mV/g",
            "--machine_class=2-rigid",
        ]
    )
    by_keyword = make_hints(
        rpm=1480,
        rpm_tolerance=0.5,
        channel=[2, 0],
        tachometer=3,
        pulses=2,
        bearing=["NU216", 6205],
        unit="V",
        sensitivity="100 mV/g",
        machine_class="2-rigid",
    )
    by_column = row(
        "RPM;RPM tolerance (%);Channel;Tacho;Pulses;Bearing 1;Bearing 2;Unit;Sensitivity (mV/g);"
        "Machine class;Machine;Time",
        "1.480;0,5;2+0;3,0;2;NU216;6205;volts;100;Group 2, rigid;pump;2025-03-01",
    )
    entries = [gather(tmp_path / "a.wav", hints)[0] for hints in (by_flag, by_keyword)]
    found = [*map(load_together, [*entries, by_column])]
    found += gather(signals, replace(by_flag, sample_rate=8000))
    for recording in found:
        assert (recording.rpm, recording.rpm_tolerance, recording.notes) == (1480, 0.5, ())
        np.testing.assert_array_equal(
            [each.signal for each in recording.channels], signals.T[[2, 0]]
        )
        np.testing.assert_array_equal(recording.tachometer.signal, signals[:, 3])
        assert recording.tachometer[1:3] == (8000, 2)
        assert recording.orders == BEARINGS["6205"]
        assert [each.designation.bore_mm for each in recording.bearings] == [25, 80]
        assert recording.channels[1].calibration == (False, pytest.approx(98.0665))
        assert recording.machine_class.limits == (1.4, 2.8, 4.5)
    assert (found[2].machine, found[2].time) == ("pump", "2025-03-01")


@pytest.mark.parametrize(
    "text", ["1200..1800", "1200 - 1800 rpm", "1200 to 1800", "1,200...1,800", "20..30 Hz"]
)
def test_a_range_of_speeds(row, text):
    for hints in from_flags(f"--rpm={text}"), row("rpm", text, rpm=900).hints:
        assert (hints.rpm, hints.rpm_range) == (None, (1200, 1800))
        assert hints.rpm_range == make_hints(rpm=(1200, 1800)).rpm_range


@pytest.mark.parametrize(
    "text",
    [
        "1200 1800",
        "12 00",
        "1.200.18",
        "1,200,1800",
        "1,2,3",
        "1,200.5.5",
        "1200/1800",
        "1200;1800",
        "1500%",
        "1500+",
        "1500?",
        "1200..",
        "..1800",
        "1800..1200",
        "0..1800",
        "900..1200..1800",
        "1_480",
        "14.8.",
        "1e999",
        "inf",
        "1480 2",
        "1480±2",
    ],
)
def test_no_malformed_number_is_guessed(row, text):
    assert row("rpm", f'"{text}"').problem and row("sample_rate", f'"{text}"').problem
    with pytest.raises(InputError):
        from_flags(f"--rpm={text}")


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    whole=st.integers(100, 999_999),
    part=st.sampled_from(["", "5", "25"]),
    marks=st.sampled_from(["..", ",.", ".,", " ,", " .", "'.", "\N{NARROW NO-BREAK SPACE},"]),
)
def test_any_well_formed_number_reads_back(whole, part, marks):
    text = f"{whole:,}".replace(",", marks[0] if len(set(marks)) > 1 else "")
    text += marks[1] + (part or "0")
    assert make_hints(sample_rate=text).sample_rate == float(f"{whole}.{part}")


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"rpm": True}, "not a speed"),
        ({"rpm": (900, 1200, 1800)}, "rising range"),
        ({"rpm": "900..1800", "rpm_tolerance": 1}, "not for a range"),
        ({"rpm_tolerance": -1}, "from 0"),
        ({"sample_rate": float("nan")}, "positive number"),
        ({"pulses": 0}, "positive number"),
        ({"channel": ""}, "not a channel"),
        ({"tachometer": np.zeros(100)}, "not a channel"),
        ({"unit": "counts"}, "not a unit"),
        ({"sensitivity": 100}, "with its unit"),
        ({"sensitivity": "1,000mV/g"}, "with its unit"),
        ({"machine_class": "2"}, "2-rigid"),
        ({"machine_class": (4.5, 2.8, 1.4)}, "three rising limits"),
        ({"orders": "3.58,,5.42,2.36,0.4"}, "four positive numbers"),
        ({"bearing": "9,7..94,39.04"}, "not a bearing's geometry"),
        ({"bearings": ["6205", "6203"]}, "file of a table"),
    ],
)
def test_mistakes_are_named(facts, message):
    with pytest.raises(InputError, match=message):
        make_hints(**facts)


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="tacho"):
        make_hints(tacho=1)


@pytest.mark.parametrize(
    ("unit", "sensitivity", "is_velocity", "to_si"),
    [
        ("G", None, False, 9.80665),
        ("m/s²", None, False, 1),
        ("m s^-2", "100mV/g", False, 1),
        ("mm/s", None, True, 1e-3),
        ("ips", None, True, 0.0254),
        ("mV", "10,2 mV/(m/s²)", False, 1 / 10.2),
        ("V", "0.1V/in/s", True, 0.254),
    ],
)
def test_a_unit_gives_the_way_to_si(unit, sensitivity, is_velocity, to_si):
    found = Recording([0, 1], 1000, unit=unit, sensitivity=sensitivity).calibration
    assert found == (is_velocity, pytest.approx(to_si))


def test_no_unit_is_guessed():
    assert Recording([0, 1], 1000, sensitivity="100mV/g").calibration is None
    assert Recording([0, 1], 1000, unit="V").calibration is None


def test_a_column_that_is_no_unit_of_vibration_gives_none(row):
    entry = row("unit", "Unit 3", unit="g")
    assert (entry.problem, entry.hints.unit) == (None, None) and "'Unit 3'" in entry.notes[0]
    entry = row("sensitivity;machine_class", "100;pump")
    assert (entry.problem, len(entry.notes)) == (None, 2)


def test_keywords_fill_only_what_a_recording_leaves_blank():
    hints = make_hints(rpm=(900, 1800), bearing=[6309, 6205], unit="g")
    bare, known = gather([Recording([0], 1), Recording([0], 1, rpm=600, orders=OWN)], hints)
    assert (bare.rpm_range, bare.orders, len(bare.bearings)) == ((900, 1800), BEARINGS["6205"], 2)
    assert (known.rpm, known.rpm_range, known.unit) == (600, None, "g")
    assert [each.orders for each in known.bearings] == [OWN]
    assert gather(Recording([0], 1, rpm="600..700"), hints)[0].rpm_range == (600, 700)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("bearing", "6205 + 6309"),
        ("bearing", "6205, 6309"),
        ("bearing", "6205,6309"),
        ("bearings", "SKF 6205-2RS/C3 / FAG 6309"),
        ("bearing;bearing", "6205;6309"),
        ("bearing;bearing_2", "9 7,94 39,04;6309"),
    ],
)
def test_several_bearings_in_a_row(row, header, cells):
    first, second = row(header, cells).hints.bearings
    assert first.orders == pytest.approx(BEARINGS["6205"], abs=1e-3)
    assert (second.orders, second.designation.bore_mm) == (None, 45)


def test_a_row_s_orders_are_those_of_the_bearing_beside_them(row):
    entry = row("bearing;bpfo;bpfi;bsf;ftf;bearing_2", "6205;3,05;4,95;1,99;0,381;6203")
    assert entry.hints.bearings == (("6205", OWN), ("6203", BEARINGS["6203"]))


def test_a_row_s_designation_is_not_given_a_flag_s_geometry(row):
    assert row("bearing", "6309", bearing=6205).hints.bearings == (("6309", None),)
    assert row("bearing", "K001", bearing=6205).hints.orders == BEARINGS["6205"]


def test_each_flag_adds_a_bearing():
    orders = "--orders=3.05,4.95,1.99,0.381"
    assert len(from_flags("--bearing=6205", "--bearing=9,7.9,39", orders).bearings) == 3
    assert from_flags("--bearing=6309", orders).bearings == (("6309", OWN),)
    assert len(make_hints(bearing=(6205, 6203), orders=[OWN, BEARINGS["32305"]]).bearings) == 4


TABLE = """Our bearings
Maker;Designation;Balls;Ball diameter (mm);Pitch diameter (mm);BPFO;BPFI;BSF;FTF
;6205;;;;3,05;4,95;1,99;0,381
SKF;6309;8;17,46;72,5
FAG;6309;9;15;72,5
;Pump DE;9;794;3 904,0;-;-;n/a
SKF;NU 216 ECP;18;16;111,3
"""


@pytest.mark.parametrize(
    ("name", "bpfo"),
    [
        ("6205-2RS", 3.05),
        ("skf 6309-2Z", 3.0367),
        ("pump de", 3.5848),
        ("NU216", 7.7062),
        ("6203", 3.0531),
        ("NSK 6309", None),
    ],
)
def test_the_user_s_table_comes_before_ours(tmp_path, row, name, bpfo):
    (table := tmp_path / "ours.csv").write_text(TABLE)
    for hints in (
        from_flags(f"--bearings={table}", f"--bearing={name}"),
        row("bearing", name, bearings=table).hints,
        row("bearing;bearings", f"{name};ours.csv").hints,
    ):
        assert (hints.orders and hints.orders.bpfo) == pytest.approx(bpfo, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE, "could be 'SKF 6309' or 'FAG 6309'"),
        (TABLE + ";6205;9;7,94;39,04", "row 8: lists 6205 again"),
        (TABLE + ";6312;8", "row 8: gives 6312 neither"),
        ("designation,bore\n6309,45", "lists no bearings"),
    ],
)
def test_a_table_s_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "ours.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        make_hints(bearing=6309, bearings=tmp_path / "ours.csv")
