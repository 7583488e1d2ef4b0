"""launch.py export --model=W --output=F [--sample_rate=HZ]
launch.py export --output=F --sample_rate=HZ --rpm=RPM --bearing=B [--samples=N]

Writes a model, with its preprocessing, as a serialised jax.export function. It takes a float32
signal, and returns the probability of each class by name. Without --model it writes the bundled
model, for one machine and one length of signal. JAX releases open an export for about six months,
so keep the model too.
"""

import dataclasses

from absl import flags

from bearing_jax.cli import common
from bearing_jax.errors import InputError


def define_flags(values: flags.FlagValues, argv: list[str]) -> None:
    flags.DEFINE_string("model", None, "The workdir of a finished run.", flag_values=values)
    flags.DEFINE_string("output", None, "The file to write.", flag_values=values)
    text = "The length of signal that the bundled model takes. The default is 64 revolutions."
    flags.DEFINE_integer("samples", None, text, flag_values=values)
    common.define_common_flags(values, facts=("sample_rate", "rpm", "bearing", "orders"))
    common.define_cache_flag(values)


def run(values: flags.FlagValues, arguments: list[str]) -> None:
    if arguments:
        raise InputError(f"export takes only flags, not {arguments[0]!r}. See --help.")
    if values.output is None:
        raise InputError("Give --output, the file to write.")
    common.apply_cache_flag(values)
    from bearing_jax.api.export import export

    names = ("sample_rate", "rpm", "bearing", "orders", "samples")
    done = export(values.model, values.output, **{name: values[name].value for name in names})
    if values.json:
        common.print_json(dataclasses.asdict(done))
        return
    count = f"exactly {done.samples}" if done.is_fixed else f"{done.samples} or more"
    summary = (
        f"Wrote {done.path}\n"
        f"  takes    {count} float32 samples at {done.sample_rate:.10g} Hz\n"
        f"  returns  the probabilities of {', '.join(done.classes)}\n"
        f"  differs  from the live model by {done.difference:.1e} in the log of a probability"
    )
    common.console().print(summary, soft_wrap=True)
