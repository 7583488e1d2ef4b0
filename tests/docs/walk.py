"""Follows a page's commands and code as a reader would, and retakes its output and pictures.

    python -m tests.docs.walk docs/engineers.md docs/researchers.md

A `text` block shows what the block before it prints. A Python block that opens with `# NAME.py` is
saved under that name. `<!-- from FILE -->` above a picture names the file that it shows. With
BEARING_JAX_DATA set, that folder stands in for what the `data` command would download.
"""

import contextlib
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from tests.report import browsers

ROOT = Path(__file__).parents[2]
COLUMNS = "96"

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
_PICTURE = re.compile(r"<!-- from (\S+) -->\n!\[[^]]*\]\(([^)]+)\)")
_FILE = re.compile(r"# (\w+\.py)\n")
_PIXELS, _PAGE_HEIGHT, _COLOURS = 1000, 910, 128


class Step(NamedTuple):
    """One of `arguments`, `file` and `script` says what kind it is."""

    arguments: list[str] | None = None
    """Of `launch.py`."""
    file: tuple[str, str] | None = None
    script: str | None = None
    shown: re.Match | None = None
    """The block of its output, whose text is group 2."""


def steps(page):
    found = []
    for block in _BLOCK.finditer(page.read_text("utf-8")):
        language, code = block.groups()
        if language == "text":
            found[-1] = found[-1]._replace(shown=block)
        elif language == "python":
            named = _FILE.match(code)
            found.append(Step(file=(named[1], code)) if named else Step(script=code))
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                python, launcher, *arguments = shlex.split(line, comments=True)
                assert (python, launcher) == ("python", "launch.py"), line
                found.append(Step(arguments))
        else:
            assert language == "csv", f"Nothing would run this block:\n{code}"
    return found


def pictures(page):
    """For each, the pattern of the file that a command wrote, and the page's copy."""
    found = _PICTURE.findall(page.read_text("utf-8"))
    return [(pattern, page.parent / name) for pattern, name in found]


def retake(page):
    text = page.read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        printed = [(step.shown, _take(step)) for step in steps(page)]
        for pattern, path in pictures(page):
            (written,) = Path().glob(pattern)
            _save_picture(written.resolve(), path)
    for shown, output in reversed(printed):
        if shown:
            lines = "".join(f"{line.rstrip()}\n" for line in output.splitlines())
            text = text[: shown.start(2)] + lines + text[shown.end(2) :]
    page.write_text(text, "utf-8")


def _take(step):
    if step.file:
        Path(step.file[0]).write_text(step.file[1], "utf-8")
        return ""
    if (step.arguments or [""])[0] == "data" and (data := os.environ.get("BEARING_JAX_DATA")):
        Path("data").symlink_to(data)
        return ""
    words = ["-c", step.script] if step.script else [ROOT / "launch.py", *step.arguments]
    environment = os.environ | {"COLUMNS": COLUMNS}
    done = subprocess.run([sys.executable, *words], env=environment, stdout=subprocess.PIPE)
    assert done.returncode in (0, 3), step
    return done.stdout.decode()


def _save_picture(written, path):
    if written.suffix == ".html":
        os.environ |= {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}
        with browsers.chromium() as browser:
            browsers.set_width(browser, _PIXELS, _PAGE_HEIGHT)
            browser.get(written.as_uri())
            browser.execute_script("document.documentElement.style.overflow = 'hidden'")
            browser.save_screenshot(written := written.with_suffix(".png"))
    picture = Image.open(written).convert("RGB")
    picture.thumbnail((_PIXELS, _PIXELS), Image.Resampling.LANCZOS)
    picture.quantize(_COLOURS, Image.Quantize.FASTOCTREE).save(path, optimize=True)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        retake(Path(name).resolve())
