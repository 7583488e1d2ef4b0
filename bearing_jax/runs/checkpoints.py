"""The saved training states of one phase."""

import warnings
from pathlib import Path
from typing import Any, Self

from bearing_jax.errors import InputError
from bearing_jax.runs.arrays import load_arrays, orbax_options, set_aside, to_save, writing
from bearing_jax.runs.migrations import is_format_1, load_format_1_state
from bearing_jax.training.trainer import TrainState

_KEPT = 2
_ITEM = "state"


class Checkpoints:
    """Orbax writes while training goes on. Leaving the `with` block waits for the last save."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._manager: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._manager is not None:
            with writing(self._folder):
                self._manager.close()

    def latest(self, like: TrainState) -> TrainState | None:
        """The newest that loads. Any that do not are set aside, and their steps taken again."""
        for folder in reversed(self._saved()):
            try:
                if is_format_1(folder):
                    return load_format_1_state(folder, like)
                return load_arrays(folder / _ITEM, like)
            except InputError as error:
                warnings.warn(f"{error} Training resumes from before it.", stacklevel=2)
                set_aside(folder)
        return None

    def save(self, state: TrainState) -> None:
        """`state` must be a host copy, since the next step reuses the device's memory."""
        from orbax import checkpoint as orbax

        with writing(self._folder, arrays := to_save(state)):
            if self._manager is None:
                self._manager = self._open()
            items = orbax.args.Composite(**{_ITEM: orbax.args.PyTreeSave(arrays)})
            self._manager.save(int(state.step), args=items, force=True)

    def _saved(self) -> list[Path]:
        steps = [each for each in self._folder.glob("*") if each.name.isdecimal()]
        return sorted(steps, key=lambda each: int(each.name))

    def _open(self) -> Any:
        from orbax import checkpoint as orbax
        from orbax.checkpoint import checkpoint_managers as keep

        self._folder.mkdir(parents=True, exist_ok=True)
        handler, alone = orbax_options(self._folder)
        of_format_1 = [int(each.name) for each in self._saved() if is_format_1(each)]
        policies = [keep.LatestN(_KEPT), keep.CustomSteps(of_format_1)]
        options = orbax.CheckpointManagerOptions(
            preservation_policy=keep.AnyPreservationPolicy(policies),
            create=False,
            cleanup_tmp_directories=True,
            multiprocessing_options=alone,
            async_options=orbax.AsyncOptions(create_directories_asynchronously=False),
        )
        folder = self._folder.resolve()
        return orbax.CheckpointManager(folder, options=options, item_handlers={_ITEM: handler})
