"""WAV and FLAC, with full scale as 1 at every bit depth."""

import re
from pathlib import Path

import soundfile

from bearing_jax.data.readers.contents import Contents, Series, check_size
from bearing_jax.data.readers.failures import DAMAGED
from bearing_jax.errors import InputError

_STREAMED = 0x7FFF0000
"""Recorders that cannot seek back declare a length past this, whatever they then write."""


def read(path: Path) -> Contents:
    with soundfile.SoundFile(path) as file:
        # libsndfile reads what is left of a cut file, and says so only in its log.
        cut = re.search(r"^data *: (\d+) \(should be (\d+)\)", file.extra_info, re.MULTILINE)
        if cut and int(cut[2]) < int(cut[1]) < _STREAMED:
            raise InputError(f"has {cut[2]} of its {cut[1]} bytes of samples. {DAMAGED}")
        width = 8 if file.subtype in ("PCM_32", "DOUBLE") else 4
        check_size(file.frames * file.channels * width)
        samples = file.read(dtype=f"float{8 * width}", always_2d=True)
        return Contents([Series("", column) for column in samples.T], [("fs", file.samplerate)])
