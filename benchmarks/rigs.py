"""Scores transfer between the three rigs, per whole recording: the tables of docs/results.md.

    python -m benchmarks.rigs --data_dir=D [--config=anchored_quick] [--seeds=0,1] [pairs healthy]

Seed k leaves the target's k-th speed out of adaptation, so the seeds go round the speeds.
"""

import collections
import copy
import itertools
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from absl import flags
from scipy.special import softmax

import bearing_jax
from bearing_jax import Config, Recording
from bearing_jax.diagnosis.trained import window_logits
from bearing_jax.runs.evaluation import score
from benchmarks.diagnosis import RIGS, read_rigs

flags.DEFINE_string("data_dir", None, "Holds the three rigs' manifests.", required=True)
flags.DEFINE_string("config", "anchored_quick", "A config file, or the name of a shipped one.")
flags.DEFINE_list("seeds", ["0", "1", "2", "3", "4"], "The seeds.")
flags.DEFINE_list("methods", ["anchored", "dbda"], "Each has a source-only network beside it.")
flags.DEFINE_list("targets", list(RIGS), "The rigs to adapt to.")
FLAGS = flags.FLAGS
CLASSES = ("inner", "normal", "outer")
Names = dict[str, list[str]]


def names_given(
    config: Config, source: list[Recording], seen: list[Recording], judged: list[Recording]
) -> Names:
    """For each contender, its name for each of the `judged` recordings."""
    names = {"bundled model": [each.verdict for each in bearing_jax.diagnose(judged)]}
    for method in FLAGS.methods:
        config = copy.deepcopy(config)
        config.method = method
        with tempfile.TemporaryDirectory() as workdir:
            bearing_jax.train(config, source=source, target=seen, workdir=workdir, figure=False)
            model = bearing_jax.load_model(workdir)
        outputs = [window_logits(model, each) for each in judged]
        for network in model.classifiers:
            shares = (softmax(each[network], 1).mean(0) for each in outputs)
            names[f"{network} network"] = [model.classes[each.argmax()] for each in shares]
        names[f"{method} verdict"] = [each.verdict for each in bearing_jax.diagnose(judged, model)]
    return names


def runs(rigs: dict[str, list[Recording]]) -> Iterator[tuple[str, str, Config]]:
    config = bearing_jax.load_config(FLAGS.config)
    config.data.test_fraction, config.train.eval_every = 0.0, 0
    for source, target in itertools.permutations(rigs, 2):
        for seed in FLAGS.seeds if target in FLAGS.targets else ():
            config.seed = int(seed)
            print(f"{source} to {target}, seed {seed}", file=sys.stderr, flush=True)
            yield source, target, config


def pairs(rigs: dict[str, list[Recording]]) -> None:
    scores = collections.defaultdict(lambda: collections.defaultdict(list))
    wrong = collections.Counter()
    for source, target, config in runs(rigs):
        judged = rigs[target]
        speeds = sorted({each.rpm for each in judged})
        seen = np.array([each.rpm != speeds[config.seed % len(speeds)] for each in judged])
        truth = np.array([each.label for each in judged])
        given = names_given(config, rigs[source], list(itertools.compress(judged, seen)), judged)
        for contender, names in given.items():
            for part, rows in (("transductive", seen), ("speed left out", ~seen)):
                found = score(truth[rows], np.array(names)[rows], CLASSES).balanced_accuracy
                scores[contender, part][f"{source} to {target}"].append(100 * found)
                mistaken = np.isin(names, CLASSES) & (truth != names) & rows
                wrong[contender, part] += int(mistaken.sum())
    print(
        "| Contender | Recordings | Mean | By seed | Worst run | Wrong names | Runs |\n"
        + "|---" * 7
        + "|"
    )
    for key, by_pair in scores.items():
        every = np.concatenate(list(by_pair.values()))
        seeds = "; ".join(f"{pair} {np.round(each, 1).tolist()}" for pair, each in by_pair.items())
        by_seed = np.round(np.mean(list(by_pair.values()), 0), 1).tolist()
        cells = *key, f"{every.mean():.1f}", by_seed, f"{every.min():.1f}", wrong[key], seeds
        print(f"| {' | '.join(map(str, cells))} |")


def healthy(rigs: dict[str, list[Recording]]) -> None:
    """Healthy recordings called faulty, after adapting to a target that is mostly healthy."""
    alarms = collections.defaultdict(collections.Counter)
    for source, target, config in runs(rigs):
        well = [each for each in rigs[target] if each.label == "normal"]
        faulty = [each for each in rigs[target] if each.label != "normal"]
        one = faulty[config.seed * 5 % len(faulty)]
        # Healthy recordings are repeated until they are nine tenths of the target's duration.
        repeats = round(9 * _seconds([one]) / _seconds(well) + 0.5)
        for share, seen in (("all healthy", well), ("90% healthy", [*well * repeats, one])):
            for contender, names in names_given(config, rigs[source], seen, well).items():
                alarms[contender][share] += sum(name in ("inner", "outer") for name in names)
                alarms[contender][f"{share}, of"] += len(names)
    for contender, counts in alarms.items():
        print(f"{contender}: false alarms {dict(counts)}")


def _seconds(recordings: list[Recording]) -> float:
    return sum(len(each.signal) / each.sample_rate for each in recordings)


def main() -> None:
    tables = {table.__name__: table for table in (pairs, healthy)}
    chosen = FLAGS(sys.argv)[1:] or tables
    bearing_jax.use_cpu_cores()
    bearing_jax.enable_compile_cache()
    rigs = {rig: groups["scored"] for rig, groups in read_rigs(Path(FLAGS.data_dir)).items()}
    for name in chosen:
        tables[name](rigs)


if __name__ == "__main__":
    main()
