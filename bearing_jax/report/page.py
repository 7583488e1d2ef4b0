"""Renders a page: one file of HTML, with no script and nothing to fetch."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import jinja2

from bearing_jax.report import charts
from bearing_jax.report.summary import confidence, heading, percent
from bearing_jax.report.trend import PointView, period, trend_charts

MOST_UNFOLDED = 10
"""Points or recordings. Only those are printed, unless the reader unfolds more."""


def render(template: str, points: Sequence[PointView], **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        each.__name__: each for each in (percent, confidence, heading, period, trend_charts)
    }
    environment.globals |= {"side": charts.SIDE, "most_unfolded": MOST_UNFOLDED}
    written = f"{datetime.now():%Y-%m-%d %H:%M}"
    return environment.get_template(template).render(points=points, written=written, **values)
