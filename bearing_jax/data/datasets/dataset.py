"""What is known of a public dataset before any of its files is at hand."""

import csv
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bearing_jax.data.loading import Survey

MAIN_MANIFEST = "manifest.csv"

Row = dict[str, str]


@dataclass(frozen=True, eq=False)
class PublishedFile:
    path: str
    """As the publisher lays it out."""
    facts: Mapping[str, str]
    size: int | None = None
    sha256: str | None = None

    @property
    def name(self) -> str:
        return PurePath(self.path).name


@dataclass(frozen=True)
class Listing:
    """One manifest of a dataset."""

    name: str
    files: tuple[PublishedFile, ...]
    row: Callable[[PublishedFile, Path], Row]
    """Every column but `path`, for a file and the copy of it that was found."""


@dataclass(frozen=True)
class Dataset:
    name: str
    title: str
    terms: str
    citation: str
    listings: tuple[Listing, ...]
    url: str | None = None
    """What goes before a file's path. Without it, users place the files."""
    advice: str = ""
    """Where such users get them."""
    identity: Callable[[PurePath], Hashable] = lambda path: path.name.casefold()
    """Equal for a published path and a local one that claims to be that file."""
    review: Callable[["Survey"], list[str]] = lambda survey: []
    """Doubts about a file that no checksum vouches for. It raises InputError to refuse one."""

    @property
    def files(self) -> list[PublishedFile]:
        """Those of the main manifest come first."""
        return list(dict.fromkeys(file for listing in self.listings for file in listing.files))


def published_files(dataset: str) -> tuple[PublishedFile, ...]:
    """The dataset's rows of the packaged table."""
    table = resources.files(__package__).joinpath("files.csv").read_text(encoding="utf-8")
    return tuple(
        PublishedFile(row["file"], row, int(row["bytes"]), row["sha256"])
        for row in csv.DictReader(table.splitlines())
        if row["dataset"] == dataset
    )


def common_columns(file: PublishedFile, label: str) -> Row:
    return {"label": label, "sample_rate": file.facts["sample_rate"], "rpm": file.facts["rpm"]}
