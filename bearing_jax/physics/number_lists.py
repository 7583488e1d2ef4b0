"""A few numbers in one flag, cell or argument, such as a bearing's geometry."""

import math
import re
from collections.abc import Iterable
from typing import Any, TypeGuard

_NUMBER = re.compile(r"[-+]?(\d+(?:[.,]\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


def is_several(value: object) -> TypeGuard[Iterable[Any]]:
    """Text is one value, and so is an array without axes."""
    is_one = isinstance(value, str) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_one


def as_text(value: object) -> str:
    """A script's `6205` or `(9, 7.94, 39.04)` as a flag would spell it."""
    if is_several(value):
        return ";".join(map(as_text, value))
    return "" if value is None else re.sub(r"^(\d+)\.0$", r"\1", str(value).strip())


def numbers_in(text: str) -> list[float]:
    """Empty unless `text` lists only numbers. Between semicolons or spaces, commas are decimal."""
    text = text.strip("()[] ")
    if ";" in text:
        parts = text.split(";")
    elif " " in text and not re.search(", | ,", text):
        parts = text.split()
    else:
        parts = text.split(",")
    if not all(_NUMBER.fullmatch(part.strip()) for part in parts):
        return []
    numbers = [float(part.replace(",", ".")) for part in parts]
    return numbers if all(map(math.isfinite, numbers)) else []
