"""WAV and FLAC, with full scale as 1 at every bit depth."""

import os
import re
from pathlib import Path

import soundfile

from bearing_jax.data.readers.contents import Contents, Series, check_size
from bearing_jax.data.readers.failures import DAMAGED
from bearing_jax.errors import InputError

_PLACEHOLDERS = (2**31, 2**32)
"""Recorders that cannot seek back declare a length near these, whatever they then write."""
_NEAR = 1 << 16
_MAX_TAG_BYTES = 1 << 12


def read(path: Path) -> Contents:
    # soundfile would encode the name as strict UTF-8, which only Windows' names always are.
    with soundfile.SoundFile(path if os.name == "nt" else os.fsencode(path)) as file:
        _require_whole(file)
        width = 8 if file.subtype in ("PCM_32", "DOUBLE") else 4
        check_size(file.frames * file.channels * width)
        samples = file.read(dtype=f"float{8 * width}", always_2d=True)
        if len(samples) < file.frames:
            raise InputError(f"has {len(samples)} of its {file.frames} samples. {DAMAGED}")
        series = [Series("", column) for column in samples.T]
        return Contents(series, [("fs", file.samplerate)], _unread(file, path.stat().st_size))


def _require_whole(file: soundfile.SoundFile) -> None:
    """libsndfile reads what is left of a cut file, and says so only in its log."""
    if cut := re.search(r"^data *: (\d+) \(should be (\d+)\)", file.extra_info, re.MULTILINE):
        declared, present = int(cut[1]), int(cut[2])
        if present < declared and all(abs(declared - each) > _NEAR for each in _PLACEHOLDERS):
            raise InputError(f"has {present} of its {declared} bytes of samples. {DAMAGED}")
    cut = re.search(r"does not match value from 'ds64' chunk of (\d+)", file.extra_info)
    if cut and file.frames < int(cut[1]):
        raise InputError(f"has {file.frames} of its {cut[1]} samples. {DAMAGED}")


def _unread(file: soundfile.SoundFile, size: int) -> list[str]:
    """A recorder that loses power leaves a header that was last updated long before the end."""
    sizes = {k: int(n) for k, n in re.findall(r"(?m)^(RIFF|data) *: (\d+)", file.extra_info)}
    beyond = size - max(sizes.values(), default=size)
    # Where the header declares no samples at all, libsndfile reads to the end.
    if beyond <= _MAX_TAG_BYTES or not sizes.get("data"):
        return []
    return [f"its header ends the recording {beyond} bytes before the end of the file"]
