import numpy as np
import pytest

from bearing_jax.errors import InputError
from tests.data.writers import read

RNG = np.random.default_rng(0)
COUNT = 60_000
INDEX = np.arange(COUNT)


@pytest.fixture
def load(tmp_path):
    def load(name, times, given=None, **facts):
        signal = np.random.default_rng(0).normal(size=len(times))
        np.savez(tmp_path / "a.npz", **{name: times}, accel=signal, **facts)
        return read(tmp_path / "a.npz", sample_rate=given)

    return load


@pytest.mark.parametrize("rate", [2560, 8000, 9800, 12000, 25600, 51200])
@pytest.mark.parametrize(
    ("name", "stamp"),
    [
        ("time", lambda t: t.round(6)),
        ("time", lambda t: t.round(4)),
        ("time", lambda t: (t + 100).astype(np.float32)),
        ("time", lambda t: np.array([float(f"{each:.5g}") for each in t])),
        ("time", lambda t: 1.7e9 + t),
        ("timestamp", lambda t: 1_700_000_000_000 + (1e3 * t).astype(int)),
        ("timestamp", lambda t: 1_700_000_000 * 10**9 + (1e9 * t).round().astype(int)),
        ("time_ms", lambda t: 1e3 * t),
        ("micros", lambda t: (1e6 * t).astype(np.uint32)),
    ],
    ids=["6 places", "4 places", "float32", "5 digits", "epoch", "epoch ms", "ns", "ms", "us"],
)
def test_rounded_times_give_the_exact_rate_and_no_gaps(load, rate, name, stamp):
    recording = load(name, stamp(INDEX / rate))
    assert (recording.sample_rate, recording.notes, recording.problems) == (rate, (), ())


@pytest.mark.parametrize("rate", [1500, 12000])
def test_stamps_in_whole_seconds(load, rate):
    recording = load("time", 1_700_000_000 + (INDEX + 700) // rate)
    assert (recording.sample_rate, recording.notes) == (rate, ())


def test_an_odd_rate_is_not_rounded_away(load):
    assert load("time", INDEX / 48828.125).sample_rate == 48828.125


def test_jitter_is_no_gap(load):
    recording = load("time", (INDEX + RNG.uniform(-0.4, 0.4, COUNT)) / 8000)
    assert (recording.sample_rate, recording.notes) == (8000, ())


@pytest.mark.parametrize(("lost", "seconds"), [(1, "3.9e-05"), (25600, "0.5")])
def test_a_gap_is_reported_and_leaves_the_rate_alone(load, lost, seconds):
    recording = load("time", ((INDEX + lost * (INDEX >= 5000)) / 51200).round(6))
    assert recording.sample_rate == 51200
    assert recording.notes == (f"1 gap in time ({seconds} s missing), the first after sample 5000",)


def test_a_clock_that_starts_again_is_still_time(load):
    recording = load("time", INDEX % 20_000 / 12000)
    assert recording.sample_rate == 12000
    assert recording.notes == (
        "its time starts again after sample 20000: 3 blocks are joined into one signal",
    )


def test_gaps_everywhere_make_it_unusable(load):
    times = (INDEX + 50 * (INDEX // 100)) / 12000
    assert "unevenly sampled: 599 gaps" in load("time", times).problems[0]
    assert load("time", times, given=12000).problems


def test_stamps_made_on_arrival_are_settled_by_the_flag(load):
    times = INDEX // 100 / 120 + INDEX % 100 * 2e-6
    assert "--sample_rate" in load("time", times).problems[0]
    recording = load("time", times, given=12000)
    assert (recording.notes, recording.problems) == ((), ())


def test_times_without_a_unit_are_not_guessed(load):
    with pytest.raises(InputError, match=r"no unit.*12000 Hz in milliseconds.*--sample_rate"):
        load("time", INDEX / 12)
    assert load("time", INDEX / 12, given=12000).notes == ()


def test_a_phone_s_100_hz_is_read_as_seconds_and_says_so(load):
    recording = load("time", INDEX / 100)
    assert recording.sample_rate == 100
    assert "--sample_rate=100000" in recording.notes[0]


def test_a_file_that_contradicts_itself_needs_the_flag(load):
    with pytest.raises(InputError, match=r"states 48000 Hz.*12000 Hz.*--sample_rate"):
        load("time", INDEX / 12000, fs=48000)
    with pytest.raises(InputError, match="more than one sample rate: 12000 and 48000"):
        load("index", INDEX, fs=48000, sample_rate=12000)


def test_a_speed_counts_only_with_its_unit(load):
    assert load("index", INDEX, fs=12000, speed=30).rpm is None
    assert load("index", INDEX, fs=12000, shaft_speed_hz=30).rpm == 1800


@pytest.mark.parametrize("rate", [0, -1, np.nan, np.inf])
def test_an_impossible_rate_is_refused(load, rate):
    with pytest.raises(InputError, match="impossible"):
        load("index", INDEX, given=rate)


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("time_min", INDEX / 12000 / 60),
        ("Time (h)", INDEX / 12000 / 3600),
        ("time", (45_000.5 + INDEX / 12000 / 86400).round(10)),
        ("t", 739_000.5 + INDEX / 12000 / 86400),
    ],
    ids=["minutes", "hours", "Excel's days", "MATLAB's days"],
)
def test_times_in_units_longer_than_a_second(load, name, times):
    recording = load(name, times)
    assert (recording.sample_rate, recording.notes) == (12000, ())


def test_a_limit_is_not_the_speed(load):
    assert load("index", INDEX, fs=12000, max_rpm=3600).rpm is None


def test_another_channel_s_rate_is_not_used(load, tmp_path):
    with pytest.raises(InputError, match="does not state its sample rate"):
        load("index", INDEX, tacho_sample_rate=1000)
    assert load("index", INDEX, fs=1000, fs_accel=12000).sample_rate == 12000
    de, fe = RNG.normal(size=(2, 2000))
    np.savez(tmp_path / "b.npz", de=de, fe=fe, fe_fs=48000)
    assert read(tmp_path / "b.npz", channel="fe").sample_rate == 48000
    with pytest.raises(InputError, match="does not state its sample rate"):
        read(tmp_path / "b.npz", channel="de")


def test_a_workspace_with_an_fft_s_axis_is_still_a_waveform(load):
    assert load("t", INDEX / 12000, f=INDEX / 5).sample_rate == 12000


@pytest.mark.parametrize(
    ("interval", "rate"),
    [(391e-6, 2560), (39e-6, 25_600), (83e-6, 12_000), (128e-6, 7812.5), (160e-6, 6250)],
)
def test_a_rounded_interval_gives_the_usual_rate_that_prints_so(tmp_path, interval, rate):
    np.savez(tmp_path / "a.npz", accel=RNG.normal(size=2000), dt=interval)
    assert read(tmp_path / "a.npz").sample_rate == rate
