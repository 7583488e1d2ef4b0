"""Downloads that keep a file only if it is the published one."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import quote

import pooch
import requests

from bearing_jax.data.datasets.dataset import PublishedFile
from bearing_jax.data.datasets.search import Inventory

_MAX_UNANSWERED = 3
"""Requests in a row. Offline, each of the rest could wait half a minute to fail as well."""
_CHUNK_BYTES = 1 << 16


def download_into(
    found: Inventory,
    files: Sequence[PublishedFile],
    url: str,
    folder: Path,
    report: Callable[[str], None],
) -> None:
    """Adds each of `files` to the paths of `found`, or else to its problems."""
    pooch.get_logger().setLevel("WARNING")
    unanswered = 0
    for number, file in enumerate(files, 1):
        path = folder / file.name
        if os.path.lexists(path):  # pooch would replace it.
            found.problems.setdefault(file, f"{path} is in the way. Move it away.")
            continue
        report(
            f"Downloading {number} of {len(files)}: {file.name}, {(file.size or 0) / 1e6:.1f} MB"
        )
        try:
            _retrieve(f"{url.rstrip('/')}/{quote(file.path)}", file.sha256, path)
        except (requests.RequestException, ValueError) as error:
            earlier = found.problems.get(file, "")
            found.problems[file] = f"{_cause(error)}. {earlier}".strip()
            unanswered = unanswered + 1 if _is_unanswered(error) else 0
            if unanswered == _MAX_UNANSWERED:
                found.notes.append(f"{url} does not answer, so no more downloads were tried.")
                return
        else:
            found.paths[file], unanswered = path, 0


def _retrieve(url: str, sha256: str | None, path: Path) -> None:
    downloader = pooch.HTTPDownloader(chunk_size=_CHUNK_BYTES)
    pooch.retrieve(url, sha256, path.name, path.parent, downloader=downloader)
    # It began as a private temporary file, which colleagues who share the folder could not read.
    path.chmod(path.parent.stat().st_mode & 0o666)


def _is_unanswered(error: Exception) -> bool:
    return isinstance(error, requests.ConnectionError | requests.Timeout)


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if _is_unanswered(error):
        return f"the connection failed ({type(error).__name__})"
    if isinstance(error, requests.RequestException):
        return f"the download broke off ({type(error).__name__})"
    return "the download failed its checksum, as a web page or a part of the file would"
