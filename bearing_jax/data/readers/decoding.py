"""Bytes to text."""

from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "latin_1"]
"""A header's few accents are too little to choose among more: `m/s²` passes for Chinese."""


def open_text(path: Path, evidence: int = 1 << 14) -> TextIO:
    """The file as text, in the encoding of its first `evidence` bytes."""
    with path.open("rb") as file:
        start = file.read(evidence)
    if len(start) == evidence:
        start = start.rstrip(bytes(range(128, 256)))  # The cut may have split a character.
    encoding = from_bytes(start, threshold=10, cp_isolation=_ENCODINGS)[0].encoding
    return path.open(encoding=encoding.replace("utf_8", "utf_8_sig"), errors="replace")
