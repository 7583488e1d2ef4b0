"""Keeps compiled programs between runs, so that a second start skips compilation."""

import contextlib
import os
import stat
import warnings
from pathlib import Path

import platformdirs

_CHECKED_FILE = ".checked"


def enable_compile_cache(folder: Path | None = None) -> None:
    """Turns on JAX's persistent cache, by default in the user's own cache folder.

    Whoever can write there can run code as the user, so a folder open to others is not used.
    """
    import jax

    if jax.config.values["jax_compilation_cache_dir"]:
        return  # The user has chosen a cache already.
    folder = folder or platformdirs.user_cache_path("bearing_jax")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        info = folder.stat()
    except OSError as error:
        warnings.warn(f"No compilation cache: {error}", stacklevel=2)
        return
    shared = info.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    if hasattr(os, "getuid") and (info.st_uid != os.getuid() or shared):
        warnings.warn(f"No compilation cache: other users can write to {folder}.", stacklevel=2)
        return
    with contextlib.suppress(OSError, ImportError):  # A private name of JAX may move.
        _drop_damaged(folder)
    jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)


def _drop_damaged(folder: Path) -> None:
    """Deletes entries that a kill or a full disk cut short. Each is read once after it changes.

    JAX never replaces one, so it would warn and compile that program at every start.
    """
    from jax._src.compilation_cache import decompress_executable

    marker = folder / _CHECKED_FILE
    checked = marker.stat().st_mtime_ns if marker.exists() else 0
    changed = {each: each.stat().st_ctime_ns for each in folder.glob("*-cache")}
    for entry in (each for each, when in changed.items() if when > checked):
        try:
            decompress_executable(entry.read_bytes())
        except Exception:  # Each compressor has an error of its own.
            entry.unlink(missing_ok=True)
    if (newest := max(changed.values(), default=0)) > checked:
        marker.touch()
        os.utime(marker, ns=(newest, newest))
