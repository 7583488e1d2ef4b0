"""The facts that were last given for a route, which hold until others are."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from bearing_jax.monitoring.route import digest
from bearing_jax.monitoring.workdir import Workdir


def standing_facts(workdir: Workdir, route: Sequence[Path], given: dict[str, Any]) -> Any:
    """Without them, a run that only marks a repair would measure the whole history anew."""
    name = f"facts of {digest(repr(sorted(each.resolve() for each in route))).hex()}"
    if given:
        workdir.keep_setting(name, given)
    return workdir.setting(name, dict[str, Any])


def plain_facts(facts: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are given, as numbers, text and lists."""
    return {name: _plain(each) for name, each in facts.items() if each is not None}


def _plain(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    is_several = isinstance(value, Iterable) and not isinstance(value, str)
    return [_plain(each) for each in value] if is_several else value
