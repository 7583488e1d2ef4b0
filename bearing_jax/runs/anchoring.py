"""Chooses a run's method, and lets physics name the target's recordings for an anchored one."""

from collections.abc import Callable

from bearing_jax.data.task import Task
from bearing_jax.diagnosis.anchors import anchors
from bearing_jax.diagnosis.bundled import CLASSES
from bearing_jax.diagnosis.familiar import Familiar
from bearing_jax.errors import InputError
from bearing_jax.methods import Method
from bearing_jax.runs.phases import ClassByRecording
from bearing_jax.runs.registry import Maker


def choose_method(choice: Maker | str, task: Task) -> tuple[Maker | str, tuple[str, ...]]:
    """What "auto" stands for on this task, and notes for the user."""
    if choice != "auto":
        return choice, ()
    if not task.target.recordings:
        return "source_only", ("There is no target, so the network learns from the source alone.",)
    if task.simulated:
        return "dbda", ()
    if obstacle := _obstacle(task):
        return "dbda", (f"Physics cannot anchor the class names, since {obstacle}.",)
    return "anchored", ()


def find_anchors(
    method: Method, task: Task, of_source: Callable[[], Familiar]
) -> tuple[ClassByRecording, tuple[str, ...]]:
    """The step's `anchors`, if a phase asks for them, and notes for the user."""
    if not any(each.anchored for each in method.phases):
        return {}, ()
    if obstacle := _obstacle(task):
        raise InputError(f"The method {method.name} cannot be used, since {obstacle}.")
    names = anchors(task.target.originals, task.classes, of_source())
    note = f"Physics named {sum(map(bool, names))} of the target's {len(names)} recordings."
    return {"anchors": names}, (note,)


def _obstacle(task: Task) -> str | None:
    if task.target.has_added_noise:
        return "physics would read the target without the noise that config.data.snr_db adds"
    if others := [name for name in task.classes if name not in CLASSES]:
        return f"the class {others[0]!r} is not one of {', '.join(CLASSES)}"
    for each in task.target.originals:
        if not (each.rpm or each.rpm_range or each.tachometer):
            return f"{each.name} has no speed; give it with --rpm or in a manifest"
        if not each.bearings:
            return f"{each.name} has no bearing; give --bearing or --orders, or use a manifest"
    return None
