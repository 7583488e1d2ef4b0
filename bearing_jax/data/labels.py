"""Whether short labels such as N and H are the standard ones. Their whole set decides."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from bearing_jax.data.entry import Entry, Found
from bearing_jax.data.names import SHORT_LABELS, STANDARD_LABELS, spell_out, standard_label
from bearing_jax.data.recording import Recording


def with_labels_spelled_out(entries: Sequence[Entry]) -> list[Entry]:
    """For all that one manifest or folder lists, before any of it is selected."""
    meanings = spell_out({entry.label for entry in entries if entry.label})
    return [_relabelled(each, meanings) if each.label in meanings else each for each in entries]


def settle_labels(
    source: Sequence[Found], target: Sequence[Found], classes: Collection[str] = ()
) -> tuple[list[Found], list[Found]]:
    """Gives both domains one reading of the short labels, and notes it on a recording.

    The source decides alone, since the target's labels must not steer training. `classes`, those
    of a saved model, stand in for a source.
    """
    first = _meanings(source)
    kept = {*map(_typed, source), *classes}.intersection(SHORT_LABELS) - set(first)
    second = {} if kept else _meanings(target) | first
    return _settled(source, first), _settled(target, second, said=set(map(_typed, source)))


def _typed(each: Found) -> str:
    if isinstance(each, Recording):
        # pandas gives a blank cell as NaN.
        return "" if each.label in (None, "nan") else standard_label(str(each.label))
    return each.short_label or each.label or ""


def _meanings(domain: Sequence[Found]) -> dict[str, str]:
    """Each manifest and folder has judged its own labels, and `Recording`s are one more set."""
    meanings = spell_out(_typed(each) for each in domain if isinstance(each, Recording))
    labels = {
        each.label if isinstance(each, Entry) else meanings.get(_typed(each), _typed(each))
        for each in domain
        if _typed(each)
    }
    short = set(map(_typed, domain)).intersection(SHORT_LABELS)
    return {label: SHORT_LABELS[label] for label in short} if labels <= STANDARD_LABELS else {}


def _relabelled(entry: Entry, meanings: Mapping[str, str]) -> Entry:
    if (typed := _typed(entry)) not in SHORT_LABELS:
        return entry
    label = meanings.get(typed, typed)
    short = typed if typed in meanings else None
    return replace(entry, label=label, short_label=short, columns={**entry.columns, "label": label})


def _settled(
    domain: Sequence[Found], meanings: Mapping[str, str], said: Collection[str] = ()
) -> list[Found]:
    settled = [
        _relabelled(each, meanings)
        if isinstance(each, Entry)
        else replace(each, label=meanings.get(_typed(each), _typed(each)) or None)
        for each in domain
    ]
    if short := sorted(set(map(_typed, domain)).intersection(SHORT_LABELS).difference(said)):
        at = next(at for at, each in enumerate(domain) if _typed(each) in short)
        settled[at] = replace(settled[at], notes=(*settled[at].notes, _note(short, meanings)))
    return settled


def _note(short: Sequence[str], meanings: Mapping[str, str]) -> str:
    readings = [
        f"{label} means {meanings[label]}"
        if label in meanings
        else f"{label} is a class of your own and not {SHORT_LABELS[label]}"
        for label in short
    ]
    return (
        f"in this and the other labels, {', '.join(readings)}. A short label stands for normal, "
        "inner, outer or ball only if every label of its set does"
    )
