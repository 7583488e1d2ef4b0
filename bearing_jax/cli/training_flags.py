"""The flags that `train` and `study` share."""

from typing import Any

from absl import flags

from bearing_jax.cli import common
from bearing_jax.errors import InputError


def define(values: flags.FlagValues) -> None:
    for name, text in (
        ("source", "Labelled recordings: a manifest, or a folder with one subfolder per class."),
        ("target", "Recordings of the machine to diagnose. Labels serve only to score."),
    ):
        flags.DEFINE_multi_string(name, None, f"{text} May be repeated.", flag_values=values)
    for name, text in (
        ("workdir", "Where the work is saved. By default a folder under runs/."),
        ("data_dir", "The folder that holds the datasets which the config names."),
    ):
        flags.DEFINE_string(name, None, text, flag_values=values)
    common.define_common_flags(values)
    common.define_cache_flag(values)
    flags.DEFINE_bool("figure", True, "Draw figure.png; --nofigure skips it.", flag_values=values)
    text = "HOST:PORT of the first process, to train on several. Give the next two flags with it."
    flags.DEFINE_string("coordinator", None, text, flag_values=values)
    flags.DEFINE_integer("num_processes", None, "How many there are.", 1, flag_values=values)
    flags.DEFINE_integer("process_id", None, "Which one this is, from 0.", 0, flag_values=values)


def start(values: flags.FlagValues, unparsed: list[str]) -> None:
    """Acts on the flags that must take effect before JAX starts."""
    if unparsed:
        raise InputError(
            f"Unexpected argument {unparsed[0]!r}. "
            "A command comes first, and data go in --source and --target."
        )
    from bearing_jax.cli.cpu_cores import use_cpu_cores

    use_cpu_cores()
    _join_processes(values.coordinator, values.num_processes, values.process_id)
    common.apply_cache_flag(values)


def arguments(values: flags.FlagValues) -> dict[str, Any]:
    """The others, as keyword arguments of the API's call."""
    names = ("source", "target", "data_dir", "workdir", "figure")
    return {name: values[name].value for name in names} | common.hint_arguments(values)


def _join_processes(coordinator: str | None, count: int | None, index: int | None) -> None:
    if (coordinator, count, index) == (None, None, None):
        return
    if coordinator is None or count is None or index is None or index >= count:
        raise InputError("Give --coordinator, --num_processes, and a --process_id below that.")
    import jax

    # JAX would listen on every interface; the coordinator has no authentication.
    jax.distributed.initialize(coordinator, count, index, coordinator_bind_address=coordinator)
