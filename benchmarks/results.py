"""Keeps a study's summary in results/, and writes the manual's tables from the summaries.

python -m benchmarks.results [WORKDIR [--config=C] [--name=N]]
"""

import argparse
import functools
import json
import re
import sys
from pathlib import Path
from typing import Any

from bearing_jax.errors import InputError
from bearing_jax.files import replacing
from bearing_jax.report import study_tables as tables
from bearing_jax.report.text import markdown_text
from bearing_jax.studies.workdir import RESULTS_FILE, slug
from benchmarks import summaries

ROOT = Path(__file__).parents[1]
_END = "<!-- end -->"
# A marker in backticks is being quoted. One with no end must not swallow the text up to the next.
_MARKED = re.compile(
    rf"(?<!`)(?P<marker><!-- (?P<view>table|score|picks) (?P<arguments>.+?) -->)"
    rf"(?P<old>(?:(?!<!--)[\s\S])*{_END})?"
)


def pages(root: Path) -> list[Path]:
    return [*root.glob("README.md"), *sorted(root.glob("docs/*.md"))]


def keep(workdir: Path, root: Path, config: str | None = None, name: str | None = None) -> Path:
    results = json.loads((workdir / RESULTS_FILE).read_bytes())
    if "settings" not in results:
        raise InputError(f"{workdir} does not record its settings. Run the study's command again.")
    summary = summaries.summary_of(results, config or results["name"])
    path = root / "results" / f"{slug(name or results['name'])}.json"
    path.parent.mkdir(exist_ok=True)
    _write(path, summaries.as_text(summary))
    return path


def filled(page: str, root: Path) -> str:
    """The page, with what its markers ask for."""

    @functools.cache
    def results_of(name: str) -> dict[str, Any]:
        path = root / "results" / f"{name}.json"
        if not path.is_file():
            raise InputError(f"There is no summary results/{name}.json. Keep its study first.")
        return summaries.as_results(json.loads(path.read_bytes()))

    def fill(found: re.Match[str]) -> str:
        if found["old"] is None:
            raise InputError(f"{found['marker']} needs its {_END}.")
        name, *place = (each.strip() for each in found["arguments"].split(";"))
        return found["marker"] + _VIEWS[found["view"]](results_of(name), place) + _END

    return _MARKED.sub(fill, page)


def _table(results: dict[str, Any], place: list[str]) -> str:
    hardware = sorted({run["hardware"] for run in results["runs"] if not run["failed"]})
    trained = f" Each run trained on {' or '.join(hardware)}." if hardware else ""
    # Times swing with whatever else ran, so a page shows them only where it asks for "costs".
    columns = zip(*tables.every_seed(results), strict=True)
    shown = [each for each in columns if "costs" in place or each[0] not in ("s/run", "MB")]
    parts = [
        f"```sh\n{results['command']}\n```",
        markdown_text(tables.caption(results) + trained),
        tables.markdown_table(tables.overview(results), 1),
        "<details><summary>Every seed</summary>",
        tables.markdown_table([*map(list, zip(*shown, strict=True))], 2),
        "</details>",
    ]
    return "\n\n".join(["", *parts, ""])


def _score(results: dict[str, Any], place: list[str]) -> str:
    for cell in results["cells"]:
        if [cell["task"], cell["method"]] == place:
            return tables.score_text(cell)
    raise InputError(f"The summary of {results['config']} has no task and method {place}.")


def _picks(results: dict[str, Any], place: list[str]) -> str:
    if not results["picks"]:
        raise InputError(f"The summary of {results['config']} has no label-free scores.")
    return f"\n\n{tables.markdown_table(tables.picks_table(results), 1)}\n\n"


_VIEWS = {"table": _table, "score": _score, "picks": _picks}


def _write(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
    print(f"Wrote {path}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workdir", nargs="?", type=Path, help="Of a finished study.")
    parser.add_argument("--config", help="The one that it ran with. By default the study's name.")
    parser.add_argument("--name", help="Of the summary. By default the study's.")
    options = parser.parse_args()
    try:
        if options.workdir:
            keep(options.workdir, ROOT, options.config, options.name)
        for page in pages(ROOT):
            if (text := filled(old := page.read_text("utf-8"), ROOT)) != old:
                _write(page, text)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
