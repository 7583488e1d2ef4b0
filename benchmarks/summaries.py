"""A study's summary: what the repository keeps of it, and whether its config still matches."""

import json
import shlex
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from bearing_jax.api.configs import load_study
from bearing_jax.config import Config, flattened
from bearing_jax.errors import InputError
from bearing_jax.studies.grid import Grid, lay_out, settings_of
from bearing_jax.studies.summary import analysed
from bearing_jax.study_config import LABEL_FREE

Summary = dict[str, Any]

# Notes, folders and the text of errors are left out, since they can hold paths.
_KEPT = (
    *("task", "method", "seed", "accuracy", "balanced_accuracy", "macro_f1", "h_score", "chance"),
    *("windows", "source_accuracy", "labelled_target_windows", "shares_specimens", "simulated"),
    *("steps", "seconds", "step_bytes", "hardware", *LABEL_FREE),
)
_CHANGE_NO_SCORE = {
    "name",
    "train.eval_every",
    "train.checkpoint_every",
    "train.keep_features",
    "train.tensorboard",
}


def summary_of(results: dict[str, Any], config: str) -> Summary:
    """From the contents of `results.json`, and the name of the config that it ran with."""
    if results["has_own_data"]:
        raise InputError("The study was given recordings or facts that its config does not name.")
    shared, cells = results["settings"]["shared"], results["settings"]["cells"]
    own = [each for methods in cells.values() for each in methods.values()]
    for value in (config, *(value for each in (shared, *own) for value in each.values())):
        if isinstance(value, str) and _is_absolute(value):
            raise InputError(
                f"{value} is a path of this machine. Run the study with a relative one."
            )
    summary = {
        "command": _command(results, config),
        "config": config,
        **{name: results[name] for name in ("tasks", "methods", "seeds", "versions", "settings")},
        "overrides": {
            path: value
            for each in (shared, *own)
            for path, value in each.items()
            if path in results["overrides"]
        },
        "columns": [*_KEPT, "failed"],
        "runs": [[*map(run.get, _KEPT), "error" in run] for run in results["runs"]],
    }
    if changes := differences(summary):
        raise InputError(f"{config} does not give this study. {changes[0]} See --config.")
    return summary


def _is_absolute(text: str) -> bool:
    return PurePosixPath(text).is_absolute() or PureWindowsPath(text).is_absolute()


def _command(results: dict[str, Any], config: str) -> str:
    folds = _folds(results)
    whole = lay_out(load_study(config), {}, None, None, None, lambda data: folds)
    defaults = {
        "tasks": None if folds else [*dict.fromkeys(cell.task for cell in whole.cells)],
        "methods": [*dict.fromkeys(cell.column for cell in whole.cells)],
        "seeds": None,
    }
    flags = {"config": config, "data_dir": "data"}
    for name, default in defaults.items():
        if results[name] != default:
            quoted = (f'"{each}"' if "," in str(each) else str(each) for each in results[name])
            flags[name] = ",".join(quoted)
    flags |= {f"config.{path}": text for path, text in results["overrides"].items()}
    words = (f"--{name}={shlex.quote(value)}" for name, value in flags.items())
    return " ".join(["python launch.py study", *words])


def _grid(summary: Summary) -> Grid:
    """What the summary's command would run today."""
    chosen = (summary[name] for name in ("overrides", "tasks", "methods", "seeds"))
    return lay_out(load_study(summary["config"]), *chosen, lambda data: _folds(summary))


def _folds(summary: Summary) -> list[str]:
    """Those that ran. Only the data could say whether there are more, so the command lists them."""
    shared, cells = summary["settings"]["shared"], summary["settings"]["cells"]
    folds = ((shared | own).get("data.fold") for task in cells.values() for own in task.values())
    return [*dict.fromkeys(filter(None, folds))]


def differences(summary: Summary) -> list[str]:
    """A sentence for each setting that its command would now give another value."""
    found, saved = [], summary["settings"]
    for cell in _grid(summary).cells:
        if (own := saved["cells"][cell.task].get(cell.column)) is None:
            found.append(f"{cell}: the summary has no such runs.")
            continue
        # A later setting does no harm at its default, but a method's new term may.
        then = _as_json(flattened(Config())) | saved["shared"] | own
        found += [
            f"{cell}: {path} was {then.get(path)!r}, and is now {value!r}."
            for path, value in _as_json(settings_of(cell.config, cell.method)).items()
            if path not in _CHANGE_NO_SCORE and then.get(path) != value
        ]
    return found


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value))


def as_results(summary: Summary) -> dict[str, Any]:
    """As the tables take them, with the config's present metric and published figures."""
    grid = _grid(summary)
    runs = [dict(zip(summary["columns"], row, strict=True)) for row in summary["runs"]]
    runs = [run | {"error": "failed"} if run["failed"] else run for run in runs]
    analysis = analysed(runs, grid.published, grid.study.metric, grid.reference)
    return summary | analysis | {"description": grid.study.description}


def as_text(summary: Summary) -> str:
    """JSON with a line for each run, so that a change is easy to read."""
    head = json.dumps({name: each for name, each in summary.items() if name != "runs"}, indent=1)
    runs = ",\n".join(f"  {json.dumps(row)}" for row in summary["runs"])
    return head.removesuffix("\n}") + f',\n "runs": [\n{runs}\n ]\n}}\n'
