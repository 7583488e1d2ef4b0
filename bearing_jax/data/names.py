"""One spelling for the names that people type in many, and what a class's name means."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

_DAMAGE = "faults?|faulty|defects?|damage"
_OF_A_BEARING = "bearings?|condition|state"
_AFTER_A_PART = f"(_?(race(way)?|ring|{_DAMAGE}|{_OF_A_BEARING}))*"
_HEALTHY = (
    "(normal|healthy?|good|ok|baseline|none|undamaged|intact"
    f"|non?_?({_DAMAGE})|({_DAMAGE})_?free)(_?({_OF_A_BEARING}))*"
)
_SPELLINGS = {
    "normal": re.compile(_HEALTHY),
    "inner": re.compile(f"(inner|irf?|bpfi){_AFTER_A_PART}"),
    "outer": re.compile(f"(outer|orf?|bpfo){_AFTER_A_PART}"),
    # A "ball bearing" is a kind of bearing, and no fault.
    "ball": re.compile(
        f"(balls?|rollers?|rolling|(rolling_?)?element|bsf)(?!_?bearings?$){_AFTER_A_PART}"
    ),
}
STANDARD_LABELS = frozenset(_SPELLINGS)
SHORT_LABELS = (
    dict.fromkeys(["n", "h", "nc", "no"], "normal")
    | dict.fromkeys(["i", "if"], "inner")
    | dict.fromkeys(["o", "of"], "outer")
    | dict.fromkeys(["b", "bf", "ba", "re"], "ball")
)
"""They may as well mean heavy, grade I or type B, so the other labels of their set decide."""

_BLANK = {"", "-", "?", "n/a", "na", "#n/a", "nan", "null", "unknown", "unlabelled", "unlabeled"}
_FIGURES = re.compile(r"[-+_ ]{0,3}\d[\d.]*(_?(hp|kw|k?n|nm|rpm|hz)(?![a-z]))?", re.IGNORECASE)
"""Such as the load that `label_by` adds to a label."""
_BALL_WITH_SIZE = re.compile(r"b_?0\d\d(_\d+)*")  # CWRU's B007.
_DENIALS = {"no", "not", "non", "without", "free"}
_OTHER_PARTS = {"seal", "housing", "valve", "screw", "gear", "belt", "coupling", "mill"}
_VAGUE_WORDS = {"or", "rolling", "element"}


def normalise(name: str) -> str:
    """`Sample Rate (Hz)` as `sample_rate_hz`."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\W_]+", "_", folded).strip("_")


def first_few(names: Sequence[str], most: int = 3) -> str:
    """For a message: `a, b, c and 2 more`."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def is_blank(cell: str) -> bool:
    """Whether a table's cell says that it holds nothing."""
    return cell.lower() in _BLANK


@lru_cache(maxsize=1024)
def standard_label(label: str) -> str:
    """`Outer Race` as `outer`. Any other label, a short one too, only loses its case and spaces."""
    # A folder's name may not be Unicode. Its odd bytes must neither vanish nor stop the printing.
    label = label.encode(errors="backslashreplace").decode()
    own = "_".join(unicodedata.normalize("NFKC", label).casefold().split())
    own = "".join(filter(str.isprintable, own))  # Nobody sees a zero-width space, or padding.
    own = re.sub(r"^(\d+)\.0$", r"\1", own)  # A class number that has passed through floats.
    # Any other mark may change the meaning, as in `!ok`, `ok?` and `good-`.
    is_plain = re.fullmatch(r"\w([-./()\w]*\w)?[.)]?", own)
    meanings = (name for name, pattern in _SPELLINGS.items() if pattern.fullmatch(normalise(own)))
    return next(meanings, own) if is_plain else own


def spell_out(labels: Iterable[str]) -> dict[str, str]:
    """The standard label for each short one of a set, if every label of the set is or has one."""
    spelled = {standard_label(label) for label in labels if label}
    meanings = [SHORT_LABELS.get(label, label) for label in spelled]
    # Beside N or OK, a second word for healthy is rather its opposite: H for heavy, or NO.
    if not STANDARD_LABELS.issuperset(meanings) or meanings.count("normal") > 1:
        return {}
    return {label: SHORT_LABELS[label] for label in spelled if label in SHORT_LABELS}


def full_label(code: str) -> str:
    """The standard label for a code that is known to have one, as a public dataset's `B` has."""
    label = standard_label(code)
    return SHORT_LABELS.get(label, label)


def is_healthy(name: str) -> bool:
    """Whether a class's whole name means healthy, as `normal_2hp` does and `not_good` does not."""
    return standard_label(_FIGURES.sub("", name)) == "normal"


def conditions_in(name: str) -> set[str]:
    """The standard labels that a class's name holds: inner for inner_0.007, none for misaligned.

    A short label holds none. Had its set made it a standard one, the class would be called that.
    """
    if is_healthy(name):
        return {"normal"}
    if _BALL_WITH_SIZE.fullmatch(normalise(name)):
        return {"ball"}
    words = re.findall(r"[^\W\d_]+", normalise(name).replace("rolling_element", "ball"))
    if (_DENIALS | _OTHER_PARTS).intersection(words):
        return set()
    if len(words) > 1:
        words = [word for word in words if word not in _VAGUE_WORDS]
    return {standard_label(word) for word in words} & STANDARD_LABELS - {"normal"}
