"""No reader drops a channel, block or sample without a word, or takes a cut file for whole."""

import io
import os
import struct
from decimal import Decimal

import h5py
import hdf5storage
import nptdms
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
import soundfile
from openpyxl.chart import LineChart

from bearing_jax.data.entry import Entry
from bearing_jax.data.loading import survey
from bearing_jax.data.readers import blocks, formats
from bearing_jax.errors import InputError
from tests.data import writers
from tests.data.readers.test_text import BODY, COLUMN, TIMES, rows
from tests.data.writers import RATE, SIGNAL, WRITERS, read


def channels(path):
    return survey(Entry(path)).channels


def assert_is_the_signal(recording, tolerance=1e-6):
    np.testing.assert_allclose(recording.signal, SIGNAL, rtol=0, atol=tolerance)
    assert recording.sample_rate == RATE


@pytest.fixture
def save(tmp_path):
    def save(text, name="a.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", WRITERS)
def test_a_name_that_is_not_utf_8(tmp_path, name):
    WRITERS[name](tmp_path / name, SIGNAL, RATE)
    try:
        path = (tmp_path / name).rename(tmp_path / (os.fsdecode(b"gr\xf6\xdfe") + name))
    except (OSError, UnicodeError):
        pytest.skip("this file system holds no such name")
    assert_is_the_signal(read(path))


@pytest.mark.parametrize("separator", [";", ",", "\t"])
def test_a_first_row_may_end_in_a_summary(save, separator):
    text = rows("{t:.6f},{x},{y}").replace("\n", ",0.9012,0.8991\n", 1).replace(",", separator)
    assert len(channels(save(text))) == 2
    recording = read(save(text), channel="column_1")
    assert_is_the_signal(recording)
    assert recording.notes == (
        "the first row also holds 0.9012, 0.8991, which no column continues",
    )


LEGEND = (
    "Title:\tpump\nChannels:\nLegend\tTacho\tX\tY\t\nOn/Off\tON\tON\tON\nVolts/Unit\t1\t1\t1\n\n"
)


def test_a_legend_names_the_channels_and_blocks_are_reported(save):
    block = rows("{t:.6f}\t5.0\t{x}\t{y}")
    path = save(LEGEND + "Time (seconds) and Data Channels\n" + 3 * block, "a.xls")
    assert channels(path) == ("Tacho", "X", "Y")
    recording = read(path, channel="X")
    np.testing.assert_allclose(recording.signal, np.tile(SIGNAL, 3))
    assert recording.sample_rate == RATE
    assert "3 blocks" in recording.notes[0]


@pytest.mark.parametrize("above", [LEGEND + "Data\n", "Legend\tTacho\tX\tY\n"])
def test_a_legend_s_label_is_no_column_s_name(save, above):
    path = save(above + rows("5.0\t{x}\t{y}"))
    assert channels(path) == ("Tacho", "X", "Y")
    assert_is_the_signal(read(path, channel="X", sample_rate=RATE))


def test_names_with_spaces_do_not_shift_between_spaces(save):
    body = rows("{t:.6f}  {x}  {y}")
    assert channels(save("Time  Accel X  Accel Y\n" + body)) == ("Accel X", "Accel Y")
    assert channels(save("Time Accel X Accel Y\n" + body)) == ("column_1", "column_2")


@pytest.mark.parametrize("gone", ["", "n/a"])
@pytest.mark.parametrize("blank", [slice(1500), slice(900, 1100)], ids=["late", "interrupted"])
def test_a_channel_with_blanks_near_the_top_is_still_a_channel(save, blank, gone):
    cells = np.array([str(value) for value in SIGNAL], object)
    cells[blank] = gone
    lines = (f"{t:.6f},{x},{y}\n" for t, x, y in zip(TIMES, cells, -SIGNAL, strict=True))
    path = save("t,de,fe\n" + "".join(lines))
    assert channels(path) == ("de", "fe")
    expected = SIGNAL.copy()
    expected[blank] = np.nan
    np.testing.assert_allclose(read(path, channel="0").signal, expected)


@pytest.mark.parametrize("end", [",", ""])
@pytest.mark.parametrize("length", [3, 600])
def test_a_column_that_ends_early_is_kept(save, monkeypatch, length, end):
    monkeypatch.setattr(blocks, "_BLOCK_CHARACTERS", 20_000)
    ends = [f",{1480 + row % 2}" if row < length else end for row in range(len(SIGNAL))]
    path = save("t,x,rpm\n" + "".join(f"{a}{b}\n" for a, b in zip(BODY.split(), ends, strict=True)))
    speeds = formats.read(path).series[-1]
    assert (speeds.name, speeds.values.tolist()) == ("rpm", ([1480, 1481] * 300)[:length])
    assert_is_the_signal(read(path))


def test_an_empty_channel_is_named(save):
    recording = read(save("t,de,fe,comment\n" + rows("{t:.6f},,{x},")))
    assert recording.notes == ("the column de is empty",)


@pytest.mark.parametrize(
    "text", [BODY + "0.058594,OVER\n0.058613,OVER\n", COLUMN + "0.5x\n"], ids="ab"
)
def test_spoilt_last_samples_are_not_taken_for_a_trailer(save, text):
    recording = read(save(text), sample_rate=RATE)
    assert_is_the_signal(recording)
    assert recording.notes[0].startswith("the rows from 3001 on are left out")


@pytest.mark.parametrize(
    ("top", "body"), [("accel\nabout 0.5", COLUMN), ("about 0.0,0.5", BODY)], ids="ab"
)
def test_a_first_sample_after_a_word_is_reported(save, top, body):
    recording = read(save(f"{top}\n{body}"), sample_rate=RATE)
    assert_is_the_signal(recording)
    assert "is taken for a heading" in recording.notes[0]


@pytest.mark.parametrize("cell", ["(0.5)", "0.5-", "\uff10\uff0e\uff15"])
def test_an_oddly_written_first_sample_is_no_name(save, cell):
    with pytest.raises(InputError, match="in data row 1, column accel holds"):
        read(save(f"accel\n{cell}\n{COLUMN}"), sample_rate=RATE)


def test_a_blank_line_in_a_lone_column_is_reported(save):
    assert "blank lines" in read(save(f"{COLUMN}\n{COLUMN}"), sample_rate=RATE).notes[0]
    for text in (COLUMN.replace("\n", "\n\n"), f"accel\n\n{COLUMN}\n\nEND\n"):
        assert read(save(text), sample_rate=RATE).notes == ()


@pytest.mark.parametrize("separator", [";", "\t", ","])
def test_spaces_between_thousands_part_no_columns(save, separator):
    text = rows("{t:.6f}|{x:,.1f}", 20_000 + 1000 * SIGNAL).replace(",", " ")
    with pytest.raises(InputError, match="without thousands separators"):
        read(save(text.replace("|", separator)), channel="0", sample_rate=RATE)


def test_a_column_of_unread_numbers_is_not_passed_over_unremarked(save):
    with pytest.raises(InputError, match="without thousands separators"):
        read(save("de,fe\n" + rows('"20,{i:03}.5",{x}')), sample_rate=RATE)
    recording = read(save("de,fe\n" + rows("{y:.3f} cts,{x}")), sample_rate=RATE)
    assert "cts' is passed over" in recording.notes[0]


def test_a_total_is_no_sample(save):
    text = "id,x\n" + rows("de,{x}") + "Total,123.4\nMax,9.9\n"
    assert_is_the_signal(read(save(text), sample_rate=RATE))


def test_a_header_with_a_name_too_many_is_reported(save):
    recording = read(save("t,x,y,z\n" + rows("{t:.6f},{x},{y}")), channel="y")
    assert "more names than its 3 columns" in recording.notes[0]


def test_tdms_segments_at_two_rates_are_not_joined(tmp_path):
    for name, rate in (("a.tdms", RATE), ("b.tdms", RATE / 2)):
        writers.tdms(tmp_path / name, SIGNAL, rate)
    with (tmp_path / "a.tdms").open("ab") as file:
        file.write((tmp_path / "b.tdms").read_bytes())
    with pytest.raises(InputError, match="sample rate changes along the way"):
        read(tmp_path / "a.tdms")


@pytest.mark.parametrize("kept", [5, 28, 40])
def test_a_tdms_cut_in_a_segment_s_header_is_named(tmp_path, kept):
    writers.tdms(tmp_path / "a.tdms", SIGNAL, RATE)
    segment = (tmp_path / "a.tdms").read_bytes()
    (tmp_path / "a.tdms").write_bytes(2 * segment)
    assert len(read(tmp_path / "a.tdms").signal) == 2 * len(SIGNAL)
    (tmp_path / "a.tdms").write_bytes(segment + segment[:kept])
    with pytest.raises(InputError, match="cut short"):
        read(tmp_path / "a.tdms")


def test_a_struct_in_a_cell_of_mixed_contents(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"c": np.array([1.0, {"x": SIGNAL}], object), "fs": RATE})
    assert_is_the_signal(read(tmp_path / "a.mat"))


def test_a_table_above_the_table_is_named(save):
    first = "".join(f"{value}\n" for value in range(500, 520))
    recording = read(save(first + "time,accel\n" + BODY))
    assert "20 rows of numbers above line 22" in recording.notes[0]


def test_blocks_whose_comments_state_two_rates_are_refused(save):
    with pytest.raises(InputError, match="more than one sample rate: 12000 and 51200"):
        read(save(f"# fs = 51200\n{COLUMN}# fs = 12000\n{COLUMN}"))
    assert "header is repeated" in read(save(f"# fs = 51200\n{COLUMN}" * 2)).notes[0]


@pytest.mark.parametrize("line", ["fs: 12000-48000", "fs = 2*6000", "fs = 10^4", "fs,12000,48000"])
def test_no_part_of_a_setting_is_taken_for_its_value(save, line):
    with pytest.raises(InputError, match="--sample_rate"):
        read(save(f"{line}\nx,y\n" + rows("{x},{y}")), channel="x")


@pytest.mark.parametrize("sensors", [(1, 2), ("de", "fe")])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_sensors_that_share_a_column_are_not_one_signal(tmp_path, suffix, sensors):
    table = pd.DataFrame({"Sensor": np.repeat(sensors, 1500), "value": SIGNAL})
    getattr(table, f"to_{suffix}")(tmp_path / f"a.{suffix}", index=False)
    with pytest.raises(InputError, match="column Sensor shares the rows among"):
        read(tmp_path / f"a.{suffix}", channel="value", sample_rate=RATE)


def test_channels_in_rows_keep_their_names_and_settings(save):
    de, fe = (",".join(map(str, signal)) for signal in (SIGNAL, -SIGNAL))
    path = save(f"fs,{RATE}\nde,{de}\nfe,{fe}\n")
    assert channels(path) == ("de", "fe")
    assert_is_the_signal(read(path, channel="de"))


@pytest.mark.parametrize("cell", ["", " ", "0.5x", "0.1.2"])
def test_a_bad_cell_in_a_long_row_is_named(save, cell):
    cells = [str(value) for value in SIGNAL]
    cells[2000] = cell
    with pytest.raises(InputError, match="data row 1, cell 2001 holds"):
        read(save(",".join(cells) + "\n"), sample_rate=RATE)


def lvm(*headers, samples=1000):
    """The signal in as many segments as `headers`, each with what it changes."""
    text = "LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tNo\n***End_of_Header***\t\n"
    usual = {"Samples": samples, "Date": "2020/01/02", "Time": "10:00:00", "Y_Unit_Label": "g"}
    usual |= {"X0": "0.0E+0", "Delta_X": f"{1 / RATE:.6E}"}
    for part, header in zip(np.array_split(SIGNAL, len(headers)), headers, strict=True):
        text += "\t\n" + "".join(f"{key}\t{value}\t\n" for key, value in (usual | header).items())
        text += "***End_of_Header***\t\t\nX_Value\tAccel\tComment\n"
        text += "".join(f"\t{value:.6f}\n" for value in part)
    return text


@pytest.mark.parametrize(
    ("key", "starts", "note"),
    [
        ("X0", [0, 1000 / RATE, 2000 / RATE], None),
        ("X0", [0, 60 + 1000 / RATE, 120 + 2000 / RATE], "2 gaps in time (120 s missing)"),
        ("Time", ["10:00:00.00", "10:00:00.02", "10:00:00.04"], None),
        ("Time", ["10:00:00.00", "10:00:00.02", "10:01:00.04"], "1 gap in time (60 s missing)"),
        ("X0", [0, 0, 0], "its 3 segments are joined"),
    ],
)
def test_time_between_lvm_segments_is_reported(save, key, starts, note):
    recording = read(save(lvm(*({key: start} for start in starts)), "a.lvm"))
    assert_is_the_signal(recording)
    said = [*recording.notes, *recording.problems]
    assert [note in each for each in said] == ([True] if note else [])


@pytest.mark.parametrize(
    ("header", "message"),
    [({"Delta_X": 2 / RATE}, "rates: 51200 Hz and 25600 Hz"), ({"Y_Unit_Label": "V"}, "g and V")],
)
def test_lvm_segments_that_differ_are_refused(save, header, message):
    with pytest.raises(InputError, match=message):
        read(save(lvm({}, {}, header), "a.lvm"))


def test_a_cut_lvm_is_named(save):
    assert "lacks 1096 of its samples" in read(save(lvm({}, samples=4096), "a.lvm")).notes[0]


@pytest.fixture
def two_channels(tmp_path):
    writers.uff(tmp_path / "a.uff", -SIGNAL, RATE, id1="motor")
    writers.uff(tmp_path / "a.uff", SIGNAL[:2998], RATE, id1="pump")
    return (tmp_path / "a.uff").read_text()


MODEL = "    -1\n   151\nrig\nNONE\n    -1\n    -1\n    82\n         1        -1\n    -1\n"


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\n".join(line.ljust(80) for line in text.splitlines()),
        lambda text: "".join(f"{line:80}\r\n" for line in text.splitlines()),
        lambda text: text.replace("\n", " \n"),
        lambda text: MODEL + text,
    ],
    ids=["padded, no last line end", "padded, CRLF", "a space", "after a model"],
)
def test_every_dataset_of_a_uff_is_read(save, two_channels, change):
    path = save(change(two_channels), "a.txt")
    assert channels(path) == ("motor", "pump")
    np.testing.assert_allclose(read(path, channel="pump").signal, SIGNAL[:2998], atol=1e-9)


@pytest.mark.parametrize("kept", [3, 6, 7, 500])
def test_a_uff_cut_after_a_whole_dataset_is_named(save, two_channels, kept):
    second = two_channels.index("    -1\n    -1") + 7
    with pytest.raises(InputError, match="no closing -1"):
        read(save(two_channels[: second + 2 + kept], "a.uff"))


def test_a_uff_that_declares_too_few_samples_is_named(save, two_channels):
    with pytest.raises(InputError, match="3000 samples, but declares 1000"):
        read(save(two_channels.replace("      3000", "      1000"), "a.uff"))


def test_binary_and_text_datasets_share_a_uff(tmp_path):
    for name, binary in zip("abc", (1, 0, 1), strict=True):
        writers.uff(tmp_path / "a.uff", SIGNAL, RATE, id1=name, binary=binary)
    for name in "abc":
        assert_is_the_signal(read(tmp_path / "a.uff", channel=name))


def test_an_axis_in_degrees_gives_no_rate(tmp_path):
    writers.uff(tmp_path / "a.uff", SIGNAL, 2, abscissa_axis_units_lab="deg")
    properties = {"wf_increment": 0.5, "wf_xunit_string": "deg"}
    with nptdms.TdmsWriter(tmp_path / "a.tdms") as writer:
        writer.write_segment([nptdms.ChannelObject("Vibration", "ai0", SIGNAL, properties)])
    for name in ("a.uff", "a.tdms"):
        with pytest.raises(InputError, match="--sample_rate"):
            read(tmp_path / name)


@pytest.mark.parametrize("container", ["RF64", "WAVEX", "FLAC"])
def test_cut_audio_is_named(tmp_path, container):
    path = tmp_path / "a.wav"
    soundfile.write(path, np.tile(SIGNAL, 4), RATE, "PCM_24", format=container)
    assert len(read(path).signal) == 4 * len(SIGNAL)
    path.write_bytes(path.read_bytes()[:20_000])
    with pytest.raises(InputError, match="cut short"):
        read(path)


def test_a_wav_that_outgrew_its_header_is_named(tmp_path):
    path = tmp_path / "a.wav"
    soundfile.write(path, SIGNAL, RATE, "PCM_16")
    path.write_bytes(path.read_bytes() + (SIGNAL * 2**15).astype("<i2").tobytes())
    assert "bytes before the end of the file" in read(path).notes[0]


def test_arrays_saved_one_after_another_are_refused(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        np.save(file, SIGNAL)
        np.save(file, SIGNAL)
    with pytest.raises(InputError, match="several arrays"):
        read(tmp_path / "a.npy", sample_rate=RATE)


def mat_object(name, kind):
    """A variable as MATLAB saves an object of the class `kind` in a v5 file."""

    def element(tag, data):
        return struct.pack("<II", tag, len(data)) + data + bytes(-len(data) % 8)

    scipy.io.savemat(handle := io.BytesIO(), {"h": np.ones((6, 1), np.uint32)})
    texts = b"".join(element(1, text) for text in (name, b"MCOS", kind))
    return element(14, element(6, struct.pack("<II", 17, 0)) + texts + handle.getvalue()[128:])


def save_with_object(path, version, kind, **variables):
    if version == "v5":
        scipy.io.savemat(path, variables)
        path.write_bytes(path.read_bytes() + mat_object(b"T", kind) + mat_object(b"s", b"string"))
        return
    hdf5storage.savemat(str(path), variables, store_python_metadata=False)
    with h5py.File(path, "a") as file:
        file["T"], file["texts"] = np.ones((1, 6), np.uint32), np.full((2, 8, 3), 97, np.uint16)
        file["T"].attrs.update(MATLAB_class=np.bytes_(kind), MATLAB_object_decode=3)
        file["texts"].attrs.update(MATLAB_class=np.bytes_(b"char"))


@pytest.mark.parametrize("version", ["v5", "v7.3"])
@pytest.mark.parametrize("kind", [b"string", b"table"])
def test_a_signal_beside_a_matlab_object(tmp_path, version, kind):
    save_with_object(tmp_path / "a.mat", version, kind, accel=SIGNAL, fs=RATE)
    recording = read(tmp_path / "a.mat")
    assert_is_the_signal(recording)
    assert ["table" in note for note in recording.notes] == ([True] if kind == b"table" else [])


@pytest.mark.parametrize("version", ["v5", "v7.3"])
def test_a_matlab_table_alone_says_how_to_export_it(tmp_path, version):
    save_with_object(tmp_path / "a.mat", version, b"table", fs=RATE, loads=np.arange(3.0))
    with pytest.raises(InputError, match=r"table\).*writetable"):
        read(tmp_path / "a.mat")


def test_structs_name_their_channels_in_v7_3(tmp_path):
    sensors = np.array([("force", -SIGNAL), ("vibration", SIGNAL)], [("Name", "O"), ("Data", "O")])
    hdf5storage.savemat(str(tmp_path / "a.mat"), {"Y": sensors}, store_python_metadata=False)
    assert channels(tmp_path / "a.mat") == ("force", "vibration")


@pytest.mark.parametrize(
    "columns",
    [
        {"time": TIMES, "accel": [Decimal(f"{value:.6f}") for value in SIGNAL]},
        {"time": TIMES, "accel": [str(value) for value in SIGNAL]},
        {"time": TIMES, "accel": pa.array(SIGNAL).dictionary_encode()},
        {"time": pa.array((1e9 * TIMES).round().astype(int), pa.time64("ns")), "accel": SIGNAL},
        {"time": TIMES, "sample": [{"accel": value} for value in SIGNAL]},
        {"fs": [RATE], "machine": ["pump"], "accel": [SIGNAL]},
    ],
    ids=["decimals", "text", "dictionary", "time of day", "struct", "one row of a list"],
)
def test_parquet_s_ways_to_hold_numbers(tmp_path, columns):
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    assert_is_the_signal(read(tmp_path / "a.parquet"))


def test_a_waveform_in_each_parquet_row_is_refused(tmp_path):
    waveforms = SIGNAL.reshape(30, 100)
    columns = {"rms": waveforms.std(1), "peak": waveforms.max(1), "accel": list(waveforms)}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="accel holds a list of about 100 numbers in each row"):
        read(tmp_path / "a.parquet", channel="rms", sample_rate=RATE)


def test_a_chart_sheet_is_passed_over_and_true_is_no_sample(tmp_path):
    path = tmp_path / "a.xlsx"
    writers.xlsx(path, SIGNAL, RATE)
    book = openpyxl.load_workbook(path)
    book.create_chartsheet("Chart", 0).add_chart(LineChart())
    book.save(path)
    assert_is_the_signal(read(path))
    book.worksheets[0]["B2001"] = True
    book.save(path)
    with pytest.raises(InputError, match="data row 2000, column accel holds 'True'"):
        read(path)
