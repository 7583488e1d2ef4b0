import contextlib
import pickle
import subprocess
import sys

import hdf5storage
import nptdms
import numpy as np
import pandas as pd
import pytest
import scipy.io
import soundfile

from bearing_jax.data.entry import Entry
from bearing_jax.data.loading import survey
from bearing_jax.data.readers import contents
from bearing_jax.errors import InputError
from tests.data import writers
from tests.data.writers import RATE, SIGNAL, WRITERS, read

TEXT_FILES = {"plain.csv", "german.csv", "stamped.csv", "logger.txt", "segment.lvm"}


@pytest.fixture(params=WRITERS)
def saved(request, tmp_path):
    path = tmp_path / request.param
    WRITERS[request.param](path, SIGNAL, RATE)
    return path


def assert_is_the_signal(recording, tolerance=1e-7):
    np.testing.assert_allclose(recording.signal, SIGNAL, rtol=0, atol=tolerance)
    assert (recording.sample_rate, recording.problems) == (RATE, ())


def test_every_format_gives_the_signal_and_its_rate_and_writes_nothing(saved):
    recording = read(saved)
    assert_is_the_signal(recording)
    assert recording.notes == ()
    assert list(saved.parent.iterdir()) == [saved]


def test_the_extension_is_not_needed(saved):
    assert_is_the_signal(read(saved.rename(saved.with_name("2003.10.22.12.06.24"))))


def test_a_given_rate_wins_and_the_conflict_is_reported(saved):
    recording = read(saved, sample_rate=12000)
    assert recording.sample_rate == 12000
    assert recording.notes == (
        "the file says 51200 Hz, but the given sample rate of 12000 Hz is used",
    )


@pytest.mark.parametrize("kept", [0.0002, 0.3, 0.9])
def test_a_cut_file_is_an_error_or_a_true_beginning(saved, kept):
    whole = saved.read_bytes()
    saved.write_bytes(whole[: int(kept * len(whole))])
    if saved.name in TEXT_FILES and kept > 0.1:
        signal = read(saved).signal[:-1]
        np.testing.assert_allclose(signal, SIGNAL[: len(signal)], atol=1e-7)
    else:
        with pytest.raises(InputError, match=saved.name):
            read(saved)


def test_garbled_files_raise_only_input_errors(saved):
    rng = np.random.default_rng(1)
    whole = np.frombuffer(saved.read_bytes(), np.uint8)
    for length in [4, 64, 512, len(whole) // 2] * 2:
        garbled = whole.copy()
        start = rng.integers(len(whole) - length)
        garbled[start : start + length] = rng.integers(256, size=length)
        saved.write_bytes(garbled.tobytes())
        with contextlib.suppress(InputError):
            read(saved)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html><html><body>404</body></html>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (np.random.default_rng(0).bytes(5000), ""),
    ],
    ids=["empty", "html", "pointer", "random"],
)
@pytest.mark.parametrize("name", WRITERS)
def test_a_failed_download_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(tmp_path / name, sample_rate=RATE)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(contents.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 8 GiB"):
        read(tmp_path / "huge.csv")


def test_the_size_limit_holds_once_unpacked(tmp_path, monkeypatch):
    zeros = np.zeros(200_000)
    np.savez_compressed(tmp_path / "a.npz", x=zeros)
    scipy.io.savemat(tmp_path / "b.mat", {"x": zeros}, do_compression=True)
    writers.mat73(tmp_path / "c.mat", zeros, RATE)
    pd.DataFrame({"x": zeros}).to_parquet(tmp_path / "d.parquet")
    soundfile.write(tmp_path / "e.flac", zeros, RATE)
    np.savetxt(tmp_path / "f.csv", zeros, fmt="%d")
    monkeypatch.setattr(contents, "MAX_BYTES", 500_000)
    for path in tmp_path.iterdir():
        assert path.stat().st_size < contents.MAX_BYTES
        with pytest.raises(InputError, match="past the limit"):
            read(path)


@pytest.mark.parametrize(
    ("name", "library", "extra"),
    [("waveform.tdms", "nptdms", "tdms"), ("table.parquet", "pyarrow", "parquet")],
)
def test_a_missing_extra_names_the_install_command(tmp_path, monkeypatch, name, library, extra):
    WRITERS[name](tmp_path / name, SIGNAL, RATE)
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"bearing_jax.data.readers.{extra}", raising=False)
    with pytest.raises(InputError, match=f"pip install {library}"):
        read(tmp_path / name)


def test_a_mat_file_in_a_manifest_imports_no_heavy_library(tmp_path):
    writers.mat5(tmp_path / "a.mat", SIGNAL, RATE)
    (tmp_path / "manifest.csv").write_text("path\na.mat\n")
    script = (
        "import pathlib, sys; from bearing_jax.data import entry, loading, sources;"
        "loading.load_all(sources.find_entries(pathlib.Path(sys.argv[1]), entry.Hints()));"
        "print(sorted({'pandas', 'h5py', 'jax', 'pyarrow'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "[]\n"


@pytest.mark.parametrize(
    ("subtype", "bits"),
    [("PCM_U8", 8), ("PCM_16", 16), ("PCM_24", 24), ("PCM_32", 32), ("FLOAT", 24), ("DOUBLE", 52)],
)
def test_wav_has_one_scale_at_every_depth(tmp_path, subtype, bits):
    soundfile.write(tmp_path / "a.wav", SIGNAL, RATE, subtype=subtype)
    assert_is_the_signal(read(tmp_path / "a.wav"), tolerance=2.0 ** (1 - bits))


def test_stereo_needs_a_channel(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.c_[-SIGNAL, SIGNAL], RATE, subtype="FLOAT")
    with pytest.raises(InputError, match=r"2 channels.*--channel.*: 0, 1"):
        read(tmp_path / "a.wav")
    assert_is_the_signal(read(tmp_path / "a.wav", channel="1"))


@pytest.fixture(params=["v5", "v7.3"])
def save_mat(request, tmp_path):
    def save(**variables):
        path = tmp_path / "a.mat"
        if request.param == "v5":
            scipy.io.savemat(path, variables, do_compression=True)
        else:
            hdf5storage.savemat(str(path), variables, store_python_metadata=False)
        return path

    return save


def test_mfpt_struct(save_mat):
    bearing = {"gs": SIGNAL[:, None], "sr": np.uint16(RATE), "rate": np.uint8(25), "load": "270"}
    recording = read(save_mat(bearing=bearing))
    assert_is_the_signal(recording)
    assert recording.rpm == 1500


def test_stray_variables_do_not_count_as_channels(save_mat):
    path = save_mat(z10_1=SIGNAL, ans=1.0, note="run 3", date=np.arange(6.0), Fs=np.uint16(RATE))
    assert_is_the_signal(read(path))


def test_a_nested_channel_is_chosen_by_name_and_gets_its_own_rate(save_mat):
    path = save_mat(rig={"de": {"x": SIGNAL, "fs": RATE}, "fe": {"x": -SIGNAL, "fs": 12000}})
    assert survey(Entry(path)).channels == ("rig.de.x", "rig.fe.x")
    assert_is_the_signal(read(path, channel="rig.de.x"))
    assert read(path, channel="fe").sample_rate == read(path, channel="1").sample_rate == 12000


def test_the_speed_follows_the_channel_in_a_file_of_two_records(save_mat):
    path = save_mat(X098_DE_time=-SIGNAL, X098RPM=1772, X099_DE_time=SIGNAL, X099RPM=1750)
    assert read(path, channel="X099_DE_time", sample_rate=RATE).rpm == 1750
    with pytest.raises(InputError, match="2 channels called 'DE'"):
        read(path, channel="DE", sample_rate=RATE)


@pytest.mark.parametrize(
    "tags", [([9, SIGNAL.nbytes], [0, 0]), ([6, 8, 6], [6, 8, 0x806])], ids=["type", "complex flag"]
)
def test_a_garbled_tag_in_a_mat_file_is_an_error_not_a_crash(tmp_path, tags):
    writers.mat5(tmp_path / "a.mat", SIGNAL, RATE)
    tag, garbled = (np.array(words, "<u4").tobytes() for words in tags)
    (tmp_path / "a.mat").write_bytes((tmp_path / "a.mat").read_bytes().replace(tag, garbled))
    with pytest.raises(InputError, match=r"element at byte \d+ is broken"):
        read(tmp_path / "a.mat")


def test_struct_arrays_are_indexed(tmp_path):
    sensors = np.array([("force", -SIGNAL), ("vibration", SIGNAL)], [("Name", "O"), ("Data", "O")])
    scipy.io.savemat(tmp_path / "a.mat", {"run": {"Y": sensors}})
    assert_is_the_signal(read(tmp_path / "a.mat", channel="Y.1.Data", sample_rate=RATE))


@pytest.mark.parametrize("shape", [(-1,), (-1, 1), (1, -1), (1, 1, -1)])
def test_npy_in_any_orientation(tmp_path, shape):
    np.save(tmp_path / "a.npy", SIGNAL.reshape(shape).astype(">f8"))
    recording = read(tmp_path / "a.npy", sample_rate=RATE)
    assert_is_the_signal(recording)
    assert recording.signal.dtype.isnative


def test_a_stack_of_windows_is_not_a_waveform(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros((300, 1024)))
    with pytest.raises(InputError, match=r"shape \(300, 1024\)"):
        read(tmp_path / "a.npy")


def test_nothing_is_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", {"x": SIGNAL})
    with pytest.raises(InputError, match="pickled objects"):
        read(tmp_path / "a.npy")
    (tmp_path / "b.npy").write_bytes(pickle.dumps(SIGNAL))
    with pytest.raises(InputError, match="no NumPy header"):
        read(tmp_path / "b.npy")
    np.savez(tmp_path / "c.npz", x=SIGNAL, rate=RATE, meta={"rpm": 1797})
    recording = read(tmp_path / "c.npz")
    assert_is_the_signal(recording)
    assert (recording.rpm, recording.notes) == (None, ("meta is pickled, and was not read",))


def test_a_small_signal_survives_a_large_offset(tmp_path):
    np.save(tmp_path / "a.npy", SIGNAL + 1e7)
    signal = read(tmp_path / "a.npy", sample_rate=RATE).signal
    np.testing.assert_allclose(signal - 1e7, SIGNAL, atol=1e-8)


def test_parquet_with_a_date_index_and_attributes(tmp_path):
    index = pd.Timestamp("2025-03-01", tz="UTC") + pd.to_timedelta(np.arange(3000) / RATE, "s")
    table = pd.DataFrame({"sensor": "DE", "accel": SIGNAL}, index)
    table.attrs["rpm"] = 1797
    table.to_parquet(tmp_path / "a.parquet")
    recording = read(tmp_path / "a.parquet")
    assert_is_the_signal(recording)
    assert recording.rpm == 1797


def test_a_workbook_with_a_title_and_a_sheet_of_settings(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        settings = pd.DataFrame([["Sample rate", 51.2, "kHz"], ["Speed (rpm)", 1797, None]])
        settings.to_excel(book, sheet_name="Setup", header=False, index=False)
        data = pd.DataFrame({"Accel": SIGNAL})
        data.to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)
        book.sheets["Data"]["A1"] = "Pump 3"
    recording = read(tmp_path / "a.xlsx")
    assert_is_the_signal(recording)
    assert recording.rpm == 1797


def test_tdms_without_its_increment(tmp_path):
    writers.tdms(tmp_path / "a.tdms", SIGNAL, None)
    with pytest.raises(InputError, match=r"wf_increment.*--sample_rate"):
        read(tmp_path / "a.tdms")
    assert_is_the_signal(read(tmp_path / "a.tdms", sample_rate=RATE))


def test_a_tdms_channel_does_not_borrow_another_s_rate(tmp_path):
    with nptdms.TdmsWriter(tmp_path / "a.tdms") as writer:
        timed = nptdms.ChannelObject("Fast", "ai0", SIGNAL, {"wf_increment": 1 / RATE})
        writer.write_segment([timed, nptdms.ChannelObject("Slow", "ai0", -SIGNAL)])
    assert_is_the_signal(read(tmp_path / "a.tdms", channel="Fast.ai0"))
    with pytest.raises(InputError, match="wf_increment"):
        read(tmp_path / "a.tdms", channel="Slow")


def test_uff_holding_a_spectrum(tmp_path):
    path = tmp_path / "a.uff"
    writers.uff(path, np.abs(SIGNAL), 2.0, func_type=2, abscissa_spec_data_type=18)
    with pytest.raises(InputError, match=r"spectrum.*no time response"):
        read(path)
    writers.uff(path, SIGNAL, RATE)
    assert_is_the_signal(read(path))


@pytest.mark.parametrize("segments", [3, 100])
def test_lvm_with_a_header_on_every_segment(tmp_path, segments):
    writers.lvm(tmp_path / "a.lvm", SIGNAL, RATE, segments)
    assert_is_the_signal(read(tmp_path / "a.lvm"))


def test_lvm_with_times_and_comments_beside_each_channel(tmp_path):
    rows = [f"{i / 1000:.6f},1.5,{i / RATE:.6E},{value}" for i, value in enumerate(SIGNAL)]
    rows[5] += ",valve opened"
    header = (
        "LabVIEW Measurement,\nSeparator,Comma\nX_Columns,Multi\n***End_of_Header***,\n\n"
        "Delta_X,0.001000,,1.953125E-5,\n***End_of_Header***,\n"
        "X_Value,Voltage,X_Value,Acceleration,Comment\n"
    )
    (tmp_path / "a.lvm").write_text(header + "\n".join(rows))
    assert_is_the_signal(read(tmp_path / "a.lvm", channel="acceleration"))
    assert read(tmp_path / "a.lvm", channel="Voltage").sample_rate == 1000


def test_a_tdms_increment_is_in_its_stated_unit(tmp_path):
    properties = {"wf_increment": 1e3 / RATE, "wf_xunit_string": "ms"}
    with nptdms.TdmsWriter(tmp_path / "a.tdms") as writer:
        writer.write_segment([nptdms.ChannelObject("Vibration", "ai0", SIGNAL, properties)])
    assert read(tmp_path / "a.tdms").sample_rate == RATE


def test_a_sheet_s_first_sample_at_midnight_is_kept(tmp_path):
    times = pd.date_range("2025-03-01", periods=len(SIGNAL), freq="1ms")
    pd.DataFrame({"time": times, "accel": SIGNAL}).to_excel(tmp_path / "a.xlsx", index=False)
    recording = read(tmp_path / "a.xlsx")
    np.testing.assert_allclose(recording.signal, SIGNAL)
    assert recording.sample_rate == 1000


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip"])
def test_an_archive_is_not_called_damaged(tmp_path, name):
    pd.Series(SIGNAL).to_csv(tmp_path / name)
    with pytest.raises(InputError, match="Unpack it first"):
        read(tmp_path / name)
