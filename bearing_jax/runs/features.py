"""Held-out features as they were at each evaluation, for the t-SNE over epochs."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from bearing_jax.files import replacing

FEATURES_FOLDER = "features"
_MAX_POINTS = 300
Points = tuple[np.ndarray, np.ndarray]
"""Features and their windows' labels."""


def thinned(features: np.ndarray, labels: np.ndarray) -> Points:
    every = len(labels) // _MAX_POINTS + 1
    return features[::every], labels[::every]


def save_features(workdir: Path, epoch: int, domains: Mapping[str, Points]) -> None:
    (workdir / FEATURES_FOLDER).mkdir(exist_ok=True)
    arrays: dict = {
        f"{domain}.{part}": array
        for domain, points in domains.items()
        for part, array in zip(("features", "labels"), points, strict=True)
    }
    with replacing(workdir / FEATURES_FOLDER / f"{epoch}.npz") as file:
        np.savez(file, **arrays)


def read_features(workdir: Path, at_most: int) -> dict[int, dict[str, Points]]:
    """By epoch and domain. The epochs are spread from the first saved to the last."""
    epochs = sorted(int(path.stem) for path in (workdir / FEATURES_FOLDER).glob("*.npz"))
    found = {}
    for place in np.linspace(0, len(epochs) - 1, min(at_most, len(epochs))):
        with np.load(workdir / FEATURES_FOLDER / f"{epochs[round(place)]}.npz") as arrays:
            found[epochs[round(place)]] = {
                domain: (arrays[f"{domain}.features"], arrays[f"{domain}.labels"])
                for domain in ("source", "target")
            }
    return found
