import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearing_jax.data.entry import Entry
from bearing_jax.data.loading import survey
from bearing_jax.data.readers import blocks
from bearing_jax.errors import InputError
from tests.data.writers import RATE, SIGNAL, read

TIMES = np.arange(len(SIGNAL)) / RATE
DATES = pd.Timestamp("2025-03-01 12:00:00") + pd.to_timedelta(TIMES, "s")
COUNTS = np.round(1000 * SIGNAL).astype(int)


def rows(pattern, signal=SIGNAL):
    """A line per sample, from its index `i`, time `t`, date `d` and value `x`."""
    samples = enumerate(zip(TIMES, DATES, signal, strict=True))
    return "".join(
        pattern.format(i=i, t=t, d=d, x=x, y=-x, ms=1e3 * t, us=1e6 * t, epoch=1.7e9 + t) + "\n"
        for i, (t, d, x) in samples
    )


BODY = rows("{t:.6f},{x:.6f}")
COLUMN = rows("{x:.6f}")
GERMAN = BODY.replace(",", ";").replace(".", ",")
STATES_ITS_RATE = {
    "header": "time,accel\n" + BODY,
    "no header": BODY,
    "time last": "accel,time\n" + rows("{x},{t:.6f}"),
    "counter and time": "n,time,accel\n" + rows("{i},{t:.6f},{x}"),
    "pandas index": ",time,accel\n" + rows("{i},{t},{x}"),
    "pandas without names": "0,1\n" + BODY,
    "columns numbered from 1": "1,2\n" + BODY,
    "hash comments": "# Pump 3, drive end\n# time,accel\n" + BODY,
    "semicolon comments": "; Pump 3\n; gain 10\n" + BODY,
    "comment among the data": "t,x\n" + BODY.replace("\n0.020000", "\n# mark, 1\n0.020000"),
    "title": 'Pump 3, 2" pipe\n\ntime,accel\n' + BODY,
    "settings": "Operator,JS\nFile,run1.dat\nGain,10\nRange,5\n\nTime,Ch1\n" + BODY,
    "numbers among the settings": "Channels,Samples\n1,3000\ntime,accel\n" + BODY,
    "unit row": "Time,Accel\nms,m/s^2\n" + rows("{ms:.3f},{x}"),
    "trailer": "time,accel\n" + BODY + "End of data\n",
    "trailer with numbers": "time,accel\n" + BODY + "\nSamples,3000\nMean,0.01,g\n",
    "decimal commas": "Zeit;Wert\n" + GERMAN,
    "decimal commas, no header": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": rows('"{t:.6f}";"{x}"').replace(".", ",").replace(";", ","),
    "a mark for each column": rows("{t:.6f};{x:.6f}").replace(";0.", ";0,").replace("-0.", "-0,"),
    "tabs": BODY.replace(",", "\t"),
    "pipes": BODY.replace(",", " | "),
    "aligned with spaces": "   time      accel\n" + rows("{t:10.6f} {x:12.6f}"),
    "spaces in aligned names": "Time (ms)   Accel (g)\n" + rows("{ms:10.3f} {x:12.6f}"),
    "blank lines": "\n\ntime,accel\n\n" + BODY.replace("\n", "\n\n"),
    "CRLF": BODY.replace("\n", "\r\n"),
    "CR": BODY.replace("\n", "\r"),
    "CR CR LF": ("Gain,10\n\ntime,accel\n" + BODY).replace("\n", "\r\r\n"),
    "an open quote above": '"Pump 3\ntime,accel\n' + BODY,
    "trailing separators": "time,accel,\n" + BODY.replace("\n", ",\n") + ",,\n,,\n",
    "typographic minus": BODY.replace("-", "\u2212"),
    "typographic minus and stamps": rows("{d:%Y-%m-%dT%H:%M:%S.%f},{x}").replace(",-", ",\u2212"),
    "padded stamps": rows('{x}, "{d:%Y-%m-%dT%H:%M:%S.%f}"'),
    "half a last row": "time,accel\n" + BODY + "0.0585",
    "stamps with an offset": "n,t,x\n" + rows("{i},{d:%Y-%m-%dT%H:%M:%S.%f}+01:00,{x}"),
    "stamps after a name": rows("DE,{d:%Y-%m-%dT%H:%M:%S.%f},{x}"),
    "stamps after two names": rows("pump,DE,{d:%Y-%m-%dT%H:%M:%S.%f},{x}"),
    "month names": rows("{d:%d %b %Y %H:%M:%S.%f},{x}"),
    "a dead channel": "time,spare,accel\n" + rows("{t:.6f},NaN,{x}"),
    "text columns": "sensor,time,accel,state\n" + rows("DE,{t:.6f},{x},OK"),
    "epoch seconds": "timestamp,accel\n" + rows("{epoch:.6f},{x}"),
    "milliseconds": "time_ms,accel\n" + rows("{ms:.3f},{x}"),
    "ISO stamps": "timestamp,accel\n" + rows("{d:%Y-%m-%dT%H:%M:%S.%f}Z,{x}"),
    "ISO stamps with a space": rows("{d:%Y-%m-%d %H:%M:%S.%f},{x}"),
    "local stamps": rows("{d:%d/%m/%Y %H:%M:%S.%f};{x}").replace(".", ","),
    "date and time apart": "Date,Time,Accel\n" + rows("{d:%d.%m.%Y},{d:%H:%M:%S.%f},{x}"),
    "Fortran's exponents": rows("  {t:.9E} {x:14.6E}").replace("E", "D"),
    "a unit in each cell": "time,accel\n" + rows("{t:.6f},{x} g"),
    "units in both cells": rows("{ms:.3f} ms;{x}m/s²").replace(".", ",").rstrip(),
    "rate in a comment": "# fs = 51200 Hz, gain = 10\n" + COLUMN,
    "rate among words": "# Recorded at sample rate 51200 Hz on pump 3\n" + COLUMN,
    "rate in kHz": "Sampling frequency: 51,2 kHz\nAccel\n" + COLUMN.replace(".", ","),
    "rate with thousands": "Sample Rate (Hz): 51,200\n" + COLUMN,
    "rate in cells": "Sample rate,51200,Hz\nn,accel\n" + rows("{i},{x}"),
    "rate below its name": "Gain,Sample rate\n10,51200\nn,accel\n" + rows("{i},{x}"),
    "rate in a column": "accel,sample_rate\n" + rows("{x},51200"),
    "oscilloscope": "X,CH1,Start,Increment,\nSequence,Volt,-1,1.953125e-5\n" + rows("{i},{x},"),
    "interval": "dt=1.953125e-05\n" + COLUMN,
}
NEEDS_A_RATE = {
    "one column": COLUMN,
    "one named column": "Time waveform\n" + COLUMN,
    "one column of decimal commas": COLUMN.replace(".", ","),
    "one column and a trailer": COLUMN + "END\n",
    "one column with its unit": rows("{x} g"),
    "one column of Fortran's exponents": rows("{x:.6e}").replace("e", "d"),
    "one row of Fortran's exponents": rows("{x:.6E}").replace("E", "D").replace("\n", " "),
    "counter": rows("{i},{x}"),
    "pandas series": ",0\n" + rows("{i},{x}"),
    "drifting temperature": "accel,temp\n" + rows("{x},{t:.6f}"),
    "one row": ",".join(map(str, SIGNAL)),
    "one row with spaces": " ".join(map(str, SIGNAL)) + "\n",
}


@pytest.fixture
def save(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        return tmp_path / "a.csv"

    return save


@pytest.mark.parametrize("form", STATES_ITS_RATE)
def test_forms_that_state_their_rate(save, form):
    recording = read(save(STATES_ITS_RATE[form]))
    np.testing.assert_allclose(recording.signal, SIGNAL, atol=1e-12)
    assert (recording.sample_rate, recording.problems) == (RATE, ())


@pytest.mark.parametrize("form", NEEDS_A_RATE)
def test_forms_that_need_a_rate(save, form):
    path = save(NEEDS_A_RATE[form])
    np.testing.assert_allclose(read(path, sample_rate=RATE).signal, SIGNAL, atol=1e-12)
    with pytest.raises(InputError, match=r"does not state its sample rate.*--sample_rate"):
        read(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(save, encoding):
    text = "Zeit [µs];Beschleunigung [m/s²]\n" + rows("{us:.0f};{x}")
    found = survey(Entry(save(text, encoding)))
    assert (found.channel, found.recording.sample_rate) == ("Beschleunigung [m/s²]", RATE)
    np.testing.assert_allclose(read(save(BODY, encoding)).signal, SIGNAL, atol=1e-12)


@pytest.mark.parametrize(("header", "encoding"), [("时间,加速度", "gbk"), ("時間,振動", "cp932")])
def test_a_header_in_another_code_page_does_not_stop_the_numbers(save, header, encoding):
    np.testing.assert_allclose(read(save(f"{header}\n{BODY}", encoding)).signal, SIGNAL, atol=1e-12)


def test_pairs_of_integers_are_told_from_decimal_commas(save):
    def signal(text, **hints):
        return read(save(text), sample_rate=RATE, **hints).signal

    unsigned = np.abs(COUNTS) + 100
    pairs = "".join(f"{a},{b}\n" for a, b in zip(unsigned[::-1], unsigned, strict=True))
    with pytest.raises(InputError, match="one number with a decimal comma, or two channels"):
        signal(pairs)
    np.testing.assert_array_equal(signal("x,y\n" + pairs, channel="y"), unsigned)
    assert signal("signal\n" + pairs)[0] == float(pairs.split()[0].replace(",", "."))
    np.testing.assert_array_equal(signal(rows("{i},{x}", unsigned)), unsigned)
    np.testing.assert_array_equal(signal(rows("{y},{x}", COUNTS), channel="1"), COUNTS)


def test_commas_as_both_marks_are_refused(save):
    with pytest.raises(InputError, match="both decimal marks and separators"):
        read(save(GERMAN.replace(";", ",")), channel="1")


def test_thousands_marks_are_not_taken_for_decimals(save):
    with pytest.raises(InputError, match="may be decimal or part thousands"):
        read(save(rows("{t:.6f};{x:,}", 10 * COUNTS)))


def test_several_channels_are_listed_without_the_time(save):
    path = save("time,X (g),Y (g)\n" + rows("{t:.6f},{y},{x}"))
    with pytest.raises(InputError, match=r"2 channels.*--channel.*: X \(g\), Y \(g\)\.$"):
        read(path)
    for channel in ("Y (g)", "y", "1"):
        np.testing.assert_allclose(read(path, channel=channel).signal, SIGNAL)
    for channel in ("time", "2"):
        with pytest.raises(InputError, match="no channels called"):
            read(path, channel=channel)


def test_a_speed_column_gives_the_speed_and_is_not_the_signal(save):
    path = save("time,RPM,accel\n" + rows("{t:.6f},1797,{x}"))
    assert read(path).rpm == 1797
    recording = read(path, rpm=1500)
    np.testing.assert_allclose(recording.signal, SIGNAL)
    assert recording.rpm == 1500
    assert "the file says 1797 rpm" in recording.notes[-1]


@pytest.mark.parametrize("text", ["time\n" + rows("{t:.6f}"), rows("{i},{t:.6f}")], ids=range(2))
def test_time_alone_is_no_signal(save, text):
    with pytest.raises(InputError, match="no signal"):
        read(save(text), sample_rate=RATE)


@pytest.mark.parametrize("line", ["# Speed: 1797 rpm", "Shaft speed = 29.95 Hz", "RPM;1797"])
def test_a_speed_above_the_data(save, line):
    assert read(save(f"{line}\n{BODY}")).rpm == pytest.approx(1797)


def test_settings_do_not_name_the_channels(save):
    path = save("On/Off\tON\nVolts/Unit\t1\nData\n" + rows("{x}\t{y}"))
    assert survey(Entry(path)).channels == ("0", "1")


def test_sensors_that_take_turns_are_not_one_signal(save):
    with pytest.raises(InputError, match="take turns among x, y"):
        read(save("time,axis,value\n" + rows("{t:.6f},x,{x}\n{t:.6f},y,{y}")))


def test_a_spectrum_is_refused(save):
    with pytest.raises(InputError, match="spectrum"):
        read(save("Frequency (Hz),Amplitude\n" + BODY))


def with_cell(cell, at=2000):
    lines = BODY.splitlines()
    lines[at] = f"{TIMES[at]:.6f},{cell}"
    return "time,accel\n" + "\n".join(lines)


@pytest.mark.parametrize("at", [0, 2, 2000])
@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "#DIV/0!", "inf"])
def test_a_missing_value_stays_missing(save, cell, at):
    signal = read(save(with_cell(cell, at))).signal
    assert np.flatnonzero(~np.isfinite(signal)).tolist() == [at]


@pytest.mark.parametrize("at", [0, 2, 2000])
@pytest.mark.parametrize("cell", ["OVER", "0.1.2", '"1,234.5"', "0.5-"])
def test_a_cell_that_is_no_number_is_named(save, cell, at):
    shown = cell.strip('"')
    with pytest.raises(InputError, match=f"data row {at + 1}, column accel holds '{shown}'"):
        read(save(with_cell(cell, at)))


def test_a_channel_of_mostly_bad_cells_is_not_passed_over(save):
    text = "x,y\n" + "".join(f"{x},{f'({-x})' if x < 0.1 else x}\n" for x in SIGNAL)
    with pytest.raises(InputError, match="column y holds"):
        read(save(text), sample_rate=RATE)


def test_a_repeated_header_is_reported(save):
    recording = read(save(("accel\n" + COLUMN) * 2), sample_rate=RATE)
    np.testing.assert_allclose(recording.signal, np.tile(SIGNAL, 2))
    assert "header is repeated" in recording.notes[0]


@pytest.mark.parametrize("spare", [-30, -1, 0, 5])
def test_a_trailer_at_the_edge_of_a_piece(save, monkeypatch, spare):
    monkeypatch.setattr(blocks, "_BLOCK_CHARACTERS", len(BODY) + spare)
    for form in ("trailer", "trailer with numbers", "trailing separators", "ISO stamps"):
        np.testing.assert_allclose(read(save(STATES_ITS_RATE[form] + "End\n")).signal, SIGNAL)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,", "|."]),
    number=st.sampled_from(["{:.6f}", "{:.5e}", "{:g}", "{:+.3f}", "{!r}"]),
    scale=st.sampled_from([0.01, 1, 5000]),
    rate=st.sampled_from([2560, 8000, 10000, 12000, 25600, 44100, 51200, 97656]),
    channels=st.integers(1, 4),
    counter=st.booleans(),
    header=st.booleans(),
    preamble=st.lists(st.sampled_from(["", "Run 7", "# gain: 10", "Date: 2025-03-01"]), max_size=4),
    trailer=st.sampled_from(["", "END", "# 1200 samples"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_table_reads_back(
    tmp_path_factory,
    marks,
    number,
    scale,
    rate,
    channels,
    counter,
    header,
    preamble,
    trailer,
    newline,
    encoding,
):
    separator, decimal = marks
    values = scale * np.random.default_rng(rate).normal(size=(1200, channels))
    cells = [[number.format(value) for value in row] for row in values.tolist()]
    table = [[str(i)] * counter + [f"{i / rate:.9f}", *row] for i, row in enumerate(cells)]
    names = ["index"] * counter + ["time"] + [f"ch{i}" for i in range(channels)]
    lines = [separator.join(row).replace(".", decimal) for row in [names] * header + table]
    path = tmp_path_factory.getbasetemp() / "table.txt"
    path.write_bytes(newline.join([*preamble, *lines, trailer]).encode(encoding))
    place = counter + channels
    recording = read(path, channel=str(channels - 1) if header else f"column_{place}")
    np.testing.assert_allclose(recording.signal, [float(row[-1]) for row in cells], rtol=1e-9)
    assert (recording.sample_rate, recording.notes) == (rate, ())


@pytest.mark.parametrize(
    ("cell", "at"),
    [(cell, 0) for cell in ("1,234.5", "0,5")]
    + [(cell, at) for cell in ("1,234.5", "0.5,0.25") for at in (2, 990, 2000, len(SIGNAL) - 1)],
)
def test_a_number_too_many_in_a_row_is_named(save, cell, at):
    with pytest.raises(InputError, match=f"{cell.replace(',', ', ')}' has 3 cells in a table of 2"):
        read(save(with_cell(cell, at) + "\n"))


@pytest.mark.parametrize(
    ("header", "scale", "offset"),
    [("t,x\n", 1, 9000), ("t,x\n", 5000, 0), ("", 5000, 0), ("t,x,note\n", 1, 0)],
)
def test_unquoted_thousands_are_not_channels(save, header, scale, offset):
    signal = scale * SIGNAL + offset
    signal[2000] = 1234.5
    with pytest.raises(InputError, match="without thousands separators"):
        read(save(header + rows("{t:.6f},{x:,.2f}", signal)), channel="0")


def test_a_counter_and_a_reading_are_not_thousands(save):
    text = "Pump 3, drive end\n" + rows("{i},512,{x}")
    np.testing.assert_allclose(read(save(text), sample_rate=RATE).signal, SIGNAL)


def test_one_thousand_among_whole_numbers_is_not_a_decimal(save):
    counts = np.where(np.arange(len(COUNTS)) == 2000, 1234, COUNTS)
    with pytest.raises(InputError, match="data row 2001, column accel holds '1,234'"):
        read(save("accel\n" + rows("{x:,}", counts)), sample_rate=RATE)


@pytest.mark.parametrize(
    ("header", "extra"), [("t,x", ",knock"), ("t,x", ",,fs,51200"), ("t,x,mark", ",1")]
)
def test_a_note_beside_a_sample_is_passed_over(save, header, extra):
    recording = read(save(f"{header}\n" + BODY.replace("\n0.040000", f"{extra}\n0.040000")))
    np.testing.assert_allclose(recording.signal, SIGNAL)


@pytest.mark.parametrize(
    ("top", "body"),
    [("OVER", COLUMN), ("accel\nERR", COLUMN), ("-0.1,OVER", BODY), ("-0.1,0.5x", BODY)],
    ids=range(4),
)
def test_a_spoilt_first_sample_is_an_error(save, top, body):
    with pytest.raises(InputError, match="in data row 1,"):
        read(save(f"{top}\n{body}"), sample_rate=RATE)


@pytest.mark.parametrize(
    ("top", "body"),
    [("accel\n0.1.2", COLUMN), ("accel\nabc", COLUMN), ("t,x\nabc,0.5", BODY), ("0,abc", BODY)],
    ids=range(4),
)
def test_a_line_that_may_be_the_first_sample_is_reported(save, top, body):
    recording = read(save(f"{top}\n{body}"), sample_rate=RATE)
    np.testing.assert_allclose(recording.signal, SIGNAL)
    assert recording.notes[0].startswith(repr(top.split("\n")[-1].replace(",", " ")))


def test_a_first_sample_without_its_time_is_kept(save):
    recording = read(save("time,accel\n" + BODY.removeprefix("0.000000")))
    np.testing.assert_allclose(recording.signal, SIGNAL)
    assert (recording.sample_rate, recording.notes) == (RATE, ())


@pytest.mark.parametrize("top", ["3000 51200", "0"])
def test_bare_whole_numbers_above_a_column_are_not_samples(save, top):
    recording = read(save("\n".join([*top.split(), COLUMN])), sample_rate=RATE)
    np.testing.assert_allclose(recording.signal, SIGNAL)
    assert recording.notes[0].startswith(f"{top!r} at the top is taken for a heading")


@pytest.mark.parametrize(
    ("text", "signal"),
    [
        (BODY, SIGNAL),
        (GERMAN, SIGNAL),
        (rows("{x:.6e}"), SIGNAL),
        (rows("{t:.6f} {x}"), SIGNAL),
        (rows("{x},{t:.6f}"), SIGNAL),
        (rows("{i},{x}", COUNTS + 5000), COUNTS + 5000),
        (",".join(COLUMN.split()), SIGNAL),
    ],
    ids=["fixed", "commas", "exponents", "shortest", "time last", "whole", "one row"],
)
def test_a_cut_last_row_gives_no_wrong_sample(save, text, signal):
    whole = read(save(text.rstrip()), sample_rate=RATE)
    np.testing.assert_allclose(whole.signal, signal)
    assert whole.notes == ()
    for lost in range(1, 9):
        cut = read(save(text.rstrip()[:-lost]), sample_rate=RATE).signal
        np.testing.assert_allclose(cut, signal[: len(cut)])
        assert len(cut) >= len(signal) - 1
    assert read(save(text.rstrip()[:-1]), sample_rate=RATE).notes == (blocks.CUT_SHORT,)


def test_blocks_of_whole_numbers_and_of_decimals_join(save, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_CHARACTERS", 4000)
    text = rows("{x}", COUNTS) + COLUMN
    np.testing.assert_allclose(read(save(text), sample_rate=RATE).signal, np.r_[COUNTS, SIGNAL])


def test_a_dead_accelerometer_is_not_replaced_by_another_channel(save):
    for name in ("accel", "DE (g)"):
        with pytest.raises(InputError, match=r"2 channels.*, ch2"):
            read(save(f"time,{name},ch2\n" + rows("{t:.6f},0,{x}")))
    assert not read(save("time,accel,current\n" + rows("{t:.6f},0,{x}"))).signal.any()


def three_columns(separator, short_rows, end=""):
    lines = [["t", "x", "y"], *(line.split(",") for line in rows("{t:.6f},{x},{y}").split())]
    for at in short_rows:
        del lines[at + 1][1]
    return "".join(separator.join(line) + end + "\n" for line in lines)


@pytest.mark.parametrize("at", [0, 2, 990, 2000, len(SIGNAL) - 2])
@pytest.mark.parametrize(("separator", "end"), [(",", ""), (",", ","), ("\t", ""), (" ", "")])
def test_a_row_that_lacks_a_cell_is_named(save, separator, end, at):
    with pytest.raises(InputError, match=f"data row {at + 1}, '{TIMES[at]:.6f}.*lacks a cell"):
        read(save(three_columns(separator, [at], end)), channel="x")


def test_a_short_row_at_the_edge_of_a_piece_is_named(save, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_CHARACTERS", 1)
    with pytest.raises(InputError, match=r"data row 11, .* lacks a cell"):
        read(save(three_columns(",", [10])[:1000]), channel="x")


def test_a_short_last_row_is_left_out(save):
    path = save(three_columns(",", [len(SIGNAL) - 1]))
    np.testing.assert_allclose(read(path, channel="x").signal, SIGNAL[:-1])


def test_a_channel_may_end_early_where_it_is_plain_which(save):
    lines = rows("{t:.6f},{x},{y}").split()[:2000] + BODY.split()[2000:]
    text = "t,x,y\n" + "\n".join(lines) + "\n"
    np.testing.assert_allclose(read(save(text), channel="x").signal, SIGNAL)
    np.testing.assert_allclose(
        read(save(text), channel="y", sample_rate=RATE).signal, -SIGNAL[:2000]
    )
    with pytest.raises(InputError, match=r"data row 2001, .* lacks a cell"):
        read(save(text.replace(",", " ")), channel="x")


@pytest.mark.parametrize("at", [0, 990, 2000])
@pytest.mark.parametrize("pattern", ["{x} g", "{t:.6f},{x} g"])
def test_a_cell_in_another_unit_is_named(save, pattern, at):
    lines = rows(pattern).splitlines()
    lines[at] = lines[at].replace(" g", " mg")
    with pytest.raises(InputError, match=f"data row {at + 1}, .* mg', which is not a number in g"):
        read(save("\n".join(lines)), sample_rate=RATE)


def test_a_slow_last_column_may_be_left_out_of_most_rows(save):
    lines = [line + ",1797" * (at % 3 == 2) for at, line in enumerate(BODY.split())]
    np.testing.assert_allclose(read(save("\n".join(["t,x,rpm", *lines, ""]))).signal, SIGNAL)
