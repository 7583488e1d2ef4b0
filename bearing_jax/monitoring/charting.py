"""Keeps the charts of the recordings that a page shows, since their files may be deleted."""

from collections.abc import Callable, Mapping, Sequence

from bearing_jax.monitoring.course import Course, visits_to_keep
from bearing_jax.monitoring.intake import Judge
from bearing_jax.monitoring.measuring import Job, measure_all
from bearing_jax.monitoring.route import Listing
from bearing_jax.monitoring.workdir import Workdir


def keep_charts(
    workdir: Workdir,
    courses: Sequence[Course],
    judge: Judge,
    listing: Listing,
    list_again: Callable[[Mapping[bytes, int]], Listing],
) -> None:
    """Reads a file a second time if it has turned out to matter, as the first with a fault does."""
    wanted = {visit.number for course in courses for visit in visits_to_keep(course)}
    charted = workdir.charted()
    workdir.drop_charts(charted - wanted)
    rows = [workdir.numbered(number) for number in wanted - charted]
    entries = {each.key: each.entry for each in listing.fresh}
    if older := {row.key for row in rows if row.samples} & listing.unchanged:
        others = {key: stamp for key, stamp in workdir.stamps().items() if key not in older}
        entries |= {each.key: each.entry for each in list_again(others).fresh}
    listed = [row for row in rows if row.samples and row.key in entries]
    results = measure_all(Job(entries[row.key], judge.model, judge.draw) for row in listed)
    drawn = {
        row.number: result.charts
        for row, result in zip(listed, results, strict=True)
        if result.samples == row.samples
    }
    for row in rows:
        workdir.keep_charts(row.number, drawn.get(row.number) or b"")
