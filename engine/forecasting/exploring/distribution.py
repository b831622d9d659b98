"""The shape of a set of values: a histogram, and the points of a QQ plot."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from engine.arrays import Floats

_MOST_BINS = 80
_MOST_POINTS = 600


@dataclass(frozen=True)
class Distribution:
    edges: Floats
    density: Floats
    probabilities: Floats  # of the QQ plot's points
    quantiles: Floats  # of the values
    normal_quantiles: Floats  # of the normal distribution with the same mean and sd
    grid: Floats
    normal_density: Floats  # on the grid


def distribution(values: Floats, resolution: float = 0.0) -> Distribution:
    """Of values that vary. Bins span whole rounding steps, or some would hold one value more."""
    ordered, count = np.sort(values), len(values)
    low, span = ordered[0], ordered[-1] - ordered[0]
    quartile_width = 2 * (ordered[3 * count // 4] - ordered[count // 4]) / count ** (1 / 3)
    width = np.clip(quartile_width, span / _MOST_BINS, span / (np.log2(count) + 1))
    if resolution:
        width, low = resolution * np.ceil(width / resolution), low - resolution / 2
    edges = low + width * np.arange((ordered[-1] - low) // width + 2)
    density = np.diff(np.searchsorted(ordered, edges)) / (count * width)
    ranks = np.arange(count)
    if count > _MOST_POINTS:  # crowded towards the tails, where a QQ plot is read
        tail = np.geomspace(1, count / 2, _MOST_POINTS // 2).astype(int) - 1
        ranks = np.unique(np.append(tail, count - 1 - tail))
    probabilities = (ranks + 0.5) / count
    mean, sd, grid = values.mean(), values.std(ddof=1), np.linspace(edges[0], edges[-1], 300)
    return Distribution(
        edges,
        density,
        probabilities,
        ordered[ranks],
        mean + sd * ndtri(probabilities),
        grid,
        normal_density(grid, mean, sd),
    )


def normal_density(points: Floats, mean: float | Floats, sd: float | Floats) -> Floats:
    return np.asarray(np.exp(-0.5 * ((points - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi)))
