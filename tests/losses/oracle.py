"""The definitions as float64 double loops, sharing nothing with the package."""

import itertools

import numpy as np


def default_bandwidths(source, target):
    pairs = itertools.combinations([*source, *target], 2)
    return np.mean([np.sum((x - y) ** 2) for x, y in pairs]) * 2.0 ** np.arange(-2, 3)


def kernel_sum(first, second, bandwidths):
    return sum(np.exp(-np.sum((x - y) ** 2) / bandwidths).sum() for x in first for y in second)


def mean_gap(source, target, n, m, bandwidths):
    return (
        kernel_sum(source, source, bandwidths) / n**2
        + kernel_sum(target, target, bandwidths) / m**2
        - 2 * kernel_sum(source, target, bandwidths) / (n * m)
    )


def mmd(source, target, bandwidths=None):
    bandwidths = default_bandwidths(source, target) if bandwidths is None else bandwidths
    return mean_gap(source, target, len(source), len(target), bandwidths)


def unbiased_mmd(source, target):
    widths = default_bandwidths(source, target)
    within = [
        np.mean([kernel_sum([x], [y], widths) for x, y in itertools.combinations(rows, 2)])
        for rows in (source, target)
    ]
    return sum(within) - 2 * kernel_sum(source, target, widths) / (len(source) * len(target))


def coral(source, target, source_share=1, target_share=1):
    difference = source_share * np.cov(source.T) - target_share * np.cov(target.T)
    return np.sum(difference**2) / (4 * source.shape[1] ** 2)


def terms(source, source_labels, target, target_labels, bandwidths=None):
    """DBDA's marginal and conditional terms."""
    bandwidths = default_bandwidths(source, target) if bandwidths is None else bandwidths
    n, m, conditional = len(source), len(target), 0
    for label in {*source_labels, *target_labels}:
        first, second = source[source_labels == label], target[target_labels == label]
        conditional += mean_gap(first, second, n, m, bandwidths)
        if min(len(first), len(second)) >= 2:
            conditional += coral(first, second, len(first) / n, len(second) / m)
    return mmd(source, target, bandwidths) + coral(source, target), conditional
