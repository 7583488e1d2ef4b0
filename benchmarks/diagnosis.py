"""Scores the bundled model: the tables of docs/diagnosis.md.

    python -m benchmarks.diagnosis --data_dir=D [targets changes baseline rigs simulated lifeless]

D holds a folder for each of `lessons.RIGS`. With no table named, it prints them all. A rig's
recordings are judged by the weights that were fitted without that rig. With --model=W it scores
that run's verdicts instead.
"""

import collections
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.signal
from absl import flags

import bearing_jax
from bearing_jax import Recording
from bearing_jax.data.recording import Tachometer
from bearing_jax.diagnosis import lessons
from bearing_jax.diagnosis.bundled import CLASSES, without_rig
from bearing_jax.diagnosis.judge import judge
from bearing_jax.diagnosis.measurement import measure
from bearing_jax.diagnosis.verdict import Verdict
from bearing_jax.dsp.angle import SpeedCourse, by_angle, course_of
from bearing_jax.physics.bearings import BEARINGS
from bearing_jax.physics.interference import KINDS, Site, add_white_noise
from bearing_jax.physics.kinematics import FAULTS, fault_orders

RIGS = ("cwru", "hit_spectraquest", "uestc")
OUTCOMES = ("right", "uncertain", "false alarm", "called normal", "misnamed")
UNSEEN_SEED = 2027
"""Fitting draws from seed 0."""
UNSEEN_STRENGTHS = (0.65, 1.7)
"""Of interference, in turn. They lie in the gaps of `scenes.TRAINING_STRENGTHS`."""
COMMON_GEOMETRIES = (
    BEARINGS["6203"],
    BEARINGS["6205"],
    fault_orders(9, 12.7, 65),  # Typical of a 6209,
    fault_orders(8, 17.46, 72.5),  # a 6309,
    fault_orders(18, 15, 111.3),  # and an NU 216.
)
CONFIDENCES = (0.5, 0.7, 0.9, 0.95, 0.99, 1)
Groups = dict[str, list[Recording]]


class Trial(NamedTuple):
    rig: str | None
    recording: Recording
    baseline: Recording | None = None

    def changed(self, **changes: object) -> "Trial":
        return self._replace(recording=replace(self.recording, **changes))


Sets = Iterable[tuple[str, Iterable[Trial]]]
Folders = dict[str, dict[str, list[Trial]]]


def read_folders(data_dir: Path, names: Iterable[str] | None = None) -> Folders:
    """By folder, then by group: "scored", "ball", or "faint" for races with no clear signature."""
    rigs = {folder: rig for rig, folders in lessons.RIGS.items() for folder in folders}
    found: Folders = {name: collections.defaultdict(list) for name in names or rigs}
    for name, groups in found.items():
        for recording, columns in lessons.read_folder(data_dir / name):
            clear = columns.get("signature", "") in ("", "clear")
            group = "ball" if recording.label == "ball" else "scored" if clear else "faint"
            groups[group].append(Trial(rigs[name], recording))
    return found


def read_rigs(data_dir: Path) -> dict[str, Groups]:
    """The three rigs between which models are transferred."""
    return {
        rig: {
            name: [each.recording for each in groups[name]] for name in ("scored", "faint", "ball")
        }
        for rig, groups in read_folders(data_dir, RIGS).items()
    }


def select(folders: Folders, group: str, names: Iterable[str] = RIGS) -> list[Trial]:
    return [each for name in names for each in folders[name][group]]


def outcome(label: str | None, verdict: str | None) -> str:
    if verdict not in CLASSES:
        return "uncertain"
    if verdict == label:
        return "right"
    if "normal" in (label, verdict):
        return "false alarm" if label == "normal" else "called normal"
    return "misnamed"


def verdict_of(trial: Trial) -> Verdict:
    weights = without_rig(trial.rig) if trial.rig else None
    baseline = [measure(trial.baseline)] if trial.baseline else []
    return judge(None, trial.recording, baseline, weights=weights).verdict


def table(heading: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    names = [name[0].upper() + name[1:] for name in heading]
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def outcomes_table(title: str, sets: Sets) -> list[tuple[Verdict, str]]:
    """Prints it, and returns every verdict with its label."""
    judged: list[tuple[Verdict, str]] = []

    def row(name: str, trials: Iterable[Trial]) -> list[object]:
        verdicts = [(verdict_of(each), each.recording.label) for each in trials]
        judged.extend(verdicts)
        return [name, *tally(verdicts)]

    table([title, "count", *OUTCOMES], itertools.starmap(row, sets))
    return judged


def tally(judged: list[tuple[Verdict, str]]) -> list[int]:
    counts = collections.Counter(outcome(label, each.verdict) for each, label in judged)
    return [len(judged), *(counts[name] for name in OUTCOMES)]


def run_up(site: Site, rng: np.random.Generator) -> tuple[np.ndarray, Tachometer]:
    """From 0.65 to 1.35 times the speed, with a channel of one pulse a revolution."""
    samples, rate = len(site.signal), site.sample_rate
    progress = np.linspace(0, 1, 200)
    course = course_of(progress * samples / rate, 0.65 + 0.7 * progress, samples / rate)
    signal = by_angle(site.signal, rate, SpeedCourse(course.steady, course.seconds), 0, samples)
    turns = site.shaft_hz * np.interp(np.arange(samples) / rate, *course) + rng.random()
    return signal, Tachometer((turns % 1 < 0.1) + rng.normal(0, 0.02, samples), rate)


def targets_table(folders: Folders) -> None:
    rng = np.random.default_rng(UNSEEN_SEED)
    main, wider = select(folders, "scored"), select(folders, "scored", [*RIGS, "cwru_fan"])
    sites = {each: lessons.site_of(each.recording) for each in wider}
    ims, gearbox = folders["ims"]["scored"], folders["gearbox"]["scored"]
    ramps = [(each, *run_up(sites[each], rng)) for each in main]

    def disturbed(trial: Trial, kind: Callable[..., Site], strength: float) -> Trial:
        signal, sample_rate, _ = kind(rng, sites[trial], strength)
        return trial.changed(signal=signal, sample_rate=sample_rate)

    def in_range(trial: Trial) -> Trial:
        rpm = trial.recording.rpm
        return trial.changed(rpm=None, rpm_range=(0.6 * rpm, 1.35 * rpm))

    sets = {
        "The 58, and 33 of cwru_fan": wider,
        "Ball faults": select(folders, "ball", [*RIGS, "cwru_fan"]),
        "CWRU's races with no clear signature": select(folders, "faint"),
        "gearbox, with five geometries": (
            each.changed(orders=orders) for each in gearbox for orders in COMMON_GEOMETRIES
        ),
        "ims before snapshot 528": [each for each in ims if each.recording.label == "normal"],
        "ims after snapshot 548": [each for each in ims if each.recording.label == "outer"],
        "The 58, noise at -6 dB": (disturbed(each, add_white_noise, 2) for each in main),
        "The 58, no bearing": (each.changed(orders=None) for each in main),
        "The 58, speed within 0.6 to 1.35 times": map(in_range, main),
        "The 58, run-up with a tachometer": (
            each.changed(signal=signal, rpm=None, tachometer=pulses)
            for each, signal, pulses in ramps
        ),
        "The 58, run-up without": (each.changed(signal=signal) for each, signal, _ in ramps),
        "The 58, no speed": (each.changed(rpm=None) for each in main),
        "The 58, no facts": (each.changed(rpm=None, orders=None) for each in main),
    }
    judged = outcomes_table("recordings", sets.items())
    strengths = itertools.cycle(UNSEEN_STRENGTHS)
    kinds = (
        (name, (disturbed(each, kind, next(strengths)) for each in wider))
        for name, kind in KINDS.items()
    )
    in_a_plant = outcomes_table("the 91, under", kinds)
    print(f"| All | {' | '.join(map(str, tally(in_a_plant)))} |")
    calibration_table(judged + in_a_plant)


def rigs_table(folders: Folders) -> None:
    """The recordings of the study `unseen_rig`, with its metric."""
    from bearing_jax.runs.evaluation import score  # The other tables need no JAX.

    def row(rig: str) -> list[object]:
        trials = folders[rig]["scored"] + folders[rig]["faint"]
        judged = [(verdict_of(each), each.recording.label) for each in trials]
        said, truth = np.array([(each.verdict, label) for each, label in judged]).T
        balanced = score(truth, said, CLASSES).balanced_accuracy
        return [rig, *tally(judged), f"{100 * balanced:.1f}"]

    table(["rig", "count", *OUTCOMES, "balanced accuracy, %"], map(row, RIGS))


def calibration_table(judged: list[tuple[Verdict, str]]) -> None:
    """For `uncertain`, the confidence is that of the likeliest class, so that is what is scored."""
    groups = collections.defaultdict(list)
    for verdict, label in judged:
        if shares := verdict.probabilities:
            name = "a fault" if verdict.verdict in FAULTS else verdict.verdict
            band = int(np.searchsorted(CONFIDENCES, verdict.confidence))
            groups[name, band].append((verdict.confidence, max(shares, key=shares.get) == label))
    rows = (
        [name, f"{CONFIDENCES[band]:.0%}", len(own), *(f"{each:.1%}" for each in np.mean(own, 0))]
        for (name, band), own in sorted(groups.items())
    )
    table(["verdict", "confidence up to", "count", "mean confidence", "right"], rows)


def baseline_table(folders: Folders) -> None:
    """Each recording against one healthy recording of its rig at another speed."""

    def paired(group: str) -> Iterator[Trial]:
        for rig in RIGS:
            healthy = [t.recording for t in folders[rig]["scored"] if t.recording.label == "normal"]
            for trial in folders[rig][group]:
                others = (each for each in healthy if each.rpm != trial.recording.rpm)
                yield trial._replace(baseline=next(others))

    outcomes_table(
        "with a baseline", ((each, paired(each)) for each in ("scored", "ball", "faint"))
    )


def changes_table(folders: Folders) -> None:
    def excerpt(trial: Trial, seconds: float) -> Trial:
        signal, rate = trial.recording.signal, int(trial.recording.sample_rate)
        return trial.changed(signal=signal[rate : rate + int(seconds * rate)])

    def resampled(trial: Trial, rate: int) -> Trial:
        level = trial.recording.signal - trial.recording.signal.mean()
        signal = scipy.signal.resample_poly(level, rate, int(trial.recording.sample_rate))
        return trial.changed(signal=signal, sample_rate=rate)

    def misstated(trial: Trial, percent: int) -> Trial:
        return trial.changed(rpm=trial.recording.rpm * (1 + percent / 100))

    def mistaken(trial: Trial, bearing: str) -> Trial:
        return trial.changed(orders=BEARINGS[bearing])

    changes = [
        ("One second of each", excerpt, 1),
        *((f"Stated speed {percent:+d}%", misstated, percent) for percent in (-7, 7, 50)),
        *((f"Resampled to {rate} Hz", resampled, rate) for rate in (3000, 6000, 64000)),
        *((f"Wrong bearing, {name}", mistaken, name) for name in ("ZA-2115", "32305")),
    ]
    scored = select(folders, "scored")
    sets = ((name, [change(each, value) for each in scored]) for name, change, value in changes)
    outcomes_table("the 58, changed", sets)


def trained_table(rigs: dict[str, Groups], workdir: str) -> None:
    """A run's verdicts, beside the wrong names that its network would give unchecked."""
    model = bearing_jax.load_model(workdir)

    def row(name: str, recordings: list[Recording]) -> list[object]:
        pairs = list(zip(recordings, bearing_jax.diagnose(recordings, model), strict=True))
        counts = collections.Counter(outcome(r.label, v.verdict) for r, v in pairs)
        named = ((r, v.probabilities) for r, v in pairs if v.probabilities)
        unchecked = sum(max(shares, key=shares.get) != r.label for r, shares in named)
        return [name, len(pairs), *(counts[each] for each in OUTCOMES), unchecked]

    sets = {}
    for rig, groups in rigs.items():
        sets[rig] = [each for group in groups.values() for each in group]
        sets[f"{rig}, no bearing given"] = [replace(r, orders=None) for r in sets[rig]]
    rng = np.random.default_rng(0)
    signals = [each for _ in range(10) for each in lifeless_signals(rng, 24_000, 12_000).values()]
    sets["Noise and tones"] = [Recording(each, 12_000, "normal") for each in signals]
    table(["recordings", "count", *OUTCOMES, "wrong unchecked"], map(row, sets, sets.values()))


def simulated_table() -> None:
    rng = np.random.default_rng(UNSEEN_SEED)
    made = [Trial(None, lessons.simulated_recording(rng)) for _ in range(600)]
    sets = ((name, [t for t in made if t.recording.label == name]) for name in CLASSES)
    calibration_table(outcomes_table("simulated", sets))
    single = [each for each in made if each.recording.label in CLASSES]
    less = {
        "No speed": (each.changed(rpm=None) for each in single),
        "No bearing": (each.changed(orders=None) for each in single),
        "Stated speed +50%": (each.changed(rpm=1.5 * each.recording.rpm) for each in single),
    }
    outcomes_table("all of those", less.items())


def lifeless_signals(rng: np.random.Generator, samples: int, rate: float) -> dict[str, np.ndarray]:
    noise, seconds = rng.standard_normal(samples), np.arange(samples) / rate
    tone = np.sin(2 * np.pi * np.exp(rng.uniform(np.log(20), np.log(0.4 * rate))) * seconds)
    mains = 2 * np.pi * rng.choice([50, 60]) * seconds
    band = scipy.signal.butter(2, np.sort(rng.uniform(0.02, 0.9, 2)), "band")
    hum = sum(rng.uniform(0, 5) / h * np.sin(h * mains) for h in (1, 2, 3, 5, 7))
    return {
        "white noise": noise,
        "coloured noise": scipy.signal.lfilter([1], [1, -rng.uniform(0.5, 0.999)], noise),
        "a band of noise": scipy.signal.lfilter(*band, noise),
        "a pure tone": tone,
        "a 16-bit tone": np.rint(tone * 20_000),
        "a tone and noise": tone + noise * 10 ** rng.uniform(-2, 0.5),
        "noise and mains hum": noise + hum,
    }


def lifeless_table() -> None:
    rng, counts = np.random.default_rng(0), collections.defaultdict(collections.Counter)
    for _ in range(100):
        rate, rpm = rng.choice([8000, 12_000, 25_600]), rng.uniform(600, 3600)
        orders = BEARINGS[rng.choice(list(BEARINGS))]
        for kind, signal in lifeless_signals(rng, rate * rng.choice([1, 2, 5]), rate).items():
            verdict = judge(None, Recording(signal, rate, rpm=rpm, orders=orders)).verdict.verdict
            counts[kind]["a fault" if verdict in FAULTS else verdict] += 1
    names = ("unusable", "uncertain", "normal", "a fault")
    table(["100 of", *names], ([kind, *(c[name] for name in names)] for kind, c in counts.items()))


def main(argv: list[str]) -> None:
    values = flags.FlagValues()
    flags.DEFINE_string("data_dir", "data", "The folder of datasets.", flag_values=values)
    flags.DEFINE_string("model", None, "Score this run's verdicts instead.", flag_values=values)
    real = {
        "targets": targets_table,
        "changes": changes_table,
        "baseline": baseline_table,
        "rigs": rigs_table,
    }
    made = {"simulated": simulated_table, "lifeless": lifeless_table}
    names = values(["diagnosis", *argv])[1:] or [*real, *made]
    if values.model:
        bearing_jax.enable_compile_cache()
        trained_table(read_rigs(Path(values.data_dir)), values.model)
        return
    folders = read_folders(Path(values.data_dir)) if real.keys() & names else {}
    for name in names:
        real[name](folders) if name in real else made[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
