"""Which sites predict which, between visits.

Two sites that only share a trend or a season are no use to each other. What counts is whether
they leave the straight line between two visits together, so that is what is compared.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.networks.network import NOBODY, Neighbours
from engine.records.record import Grid, Record
from engine.work import Progress, Work

RANKS = 3
_LEAST_SHARE = 0.15  # a neighbour that explains less is not worth being tied to
_FEWEST_PAIRS = 24
_MOST_VALUES = 8000  # the latest of each site
_SCREENED_TIMES = 1500
_BLOCK = 200  # sites screened at once
_HARMONICS = 3
_WIDEST_GAP = 1.6  # in usual gaps; values are not interpolated across longer ones


@dataclass(frozen=True, eq=False)
class Anomalies:
    """A site's values less its slope and seasons, at times in a unit that all sites share."""

    times: Floats
    values: Floats
    gap: float

    @classmethod
    def of(cls, record: Record) -> Anomalies:
        """Times are seconds, or the file's numbers. Totals count as means over their periods."""
        sources, grid = record.active, record.grid
        middles = np.concatenate([s.times - (s.widths - 1) / 2 for s in sources])
        values = np.concatenate([s.values / (s.widths if s.kind == "sum" else 1) for s in sources])
        first = np.unique(middles, return_index=True)[1][-_MOST_VALUES:]
        steps = middles[first]
        values, gap = values[first], float(np.median(np.diff(steps))) if len(steps) > 1 else 1.0
        angles = [
            2 * np.pi * harmonic * steps / season
            for season in record.seasons
            for harmonic in range(1, _HARMONICS + 1)
            if season > 2 * harmonic * gap
        ]
        along = (steps - steps.mean()) / max(np.ptp(steps), 1)
        design = np.column_stack([np.ones(len(steps)), along, *np.sin(angles), *np.cos(angles)])
        values = values - values.mean()
        values = values - design @ np.linalg.lstsq(design, values, rcond=1e-6)[0]
        times = grid.stamps(steps) if grid.dated else grid.origin + grid.step * steps
        return cls(times, values, gap * step_length(grid))

    def at(self, times: Floats) -> Floats:
        """NaN outside the record and in its gaps."""
        after = np.searchsorted(self.times, times).clip(0, len(self.times) - 1)
        gaps = self.times[after] - self.times[np.maximum(after - 1, 0)]
        seen = (gaps <= _WIDEST_GAP * self.gap) | (self.times[after] == times)
        return np.where(seen, np.interp(times, self.times, self.values, np.nan, np.nan), np.nan)


def step_length(grid: Grid) -> float:
    return grid.seconds if grid.dated else grid.step


def find_neighbours(sites: Sequence[Anomalies], intervals: Floats) -> Work[Neighbours]:
    """The intervals are in the unit of the sites' times."""
    found = np.full((len(sites), RANKS), NOBODY)
    shares = np.zeros((len(sites), RANKS, len(intervals)))
    likely = yield from _screened(sites, float(np.median(intervals)))
    for index, (site, others) in enumerate(zip(sites, likely, strict=True)):
        yield Progress(index / len(sites), "Looking for neighbours")
        theirs = np.array([explained(site, sites[other], intervals) for other in others])
        theirs = theirs.reshape(len(others), len(intervals))
        best = [r for r in np.argsort(-theirs.sum(axis=1)) if theirs[r].max() >= _LEAST_SHARE]
        for rank, place in enumerate(best[:RANKS]):
            found[index, rank], shares[index, rank] = others[place], theirs[place]
    return Neighbours(found, shares)


def explained(site: Anomalies, other: Anomalies, intervals: Floats) -> Floats:
    """The share of the site's squared error, midway between visits, that the other explains.

    It is 0 at intervals that the slower of the two records cannot halve.
    """
    slower = max(site, other, key=lambda each: each.gap)
    times, pair = slower.times, np.array([site.at(slower.times), other.at(slower.times)])
    shares = np.zeros(len(intervals))
    for index, interval in enumerate(intervals):
        lag = round(interval / slower.gap / 2)
        if interval >= 1.5 * slower.gap and len(times) > 2 * lag:
            misses = _misses(times, pair, lag)
            spans = times[2 * lag :] - times[: -2 * lag]
            usable = np.isfinite(misses).all(axis=0) & (spans <= 2 * lag * slower.gap * _WIDEST_GAP)
            shares[index] = _cross_validated(misses[:, usable], lag)
    return shares


def _misses(times: Floats, values: Floats, lag: int) -> Floats:
    """How far each value lies from the line between those `lag` before and after it."""
    before, after = values[:, : -2 * lag], values[:, 2 * lag :]
    along = (times[lag:-lag] - times[: -2 * lag]) / (times[2 * lag :] - times[: -2 * lag])
    return values[:, lag:-lag] - before - along * (after - before)


def _cross_validated(misses: Floats, lag: int) -> float:
    """R² with each half's slope taken from the other, less two standard errors of chance.

    The poorer half counts double, since a link that held only once may not hold again.
    """
    independent = misses.shape[1] / lag
    if independent < _FEWEST_PAIRS:
        return 0.0
    halves = [half @ half.T for half in np.array_split(misses, 2, axis=1)]
    if min(half.diagonal().min() for half in halves) <= 0:
        return 0.0
    slopes = [half[0, 1] / half[1, 1] for half in halves[::-1]]
    gains = [b * (2 * s[0, 1] - b * s[1, 1]) / s[0, 0] for s, b in zip(halves, slopes, strict=True)]
    share = (sum(gains) + min(gains)) / 3
    return float(np.clip(share - (1 - share) * 4 / independent, 0, 0.99))


def _screened(sites: Sequence[Anomalies], interval: float) -> Work[Ints]:
    """For each site, the others that correlate most with it on one grid of times."""
    gap = max(interval / 4, float(np.median([site.gap for site in sites])))
    end = float(np.median([site.times[-1] for site in sites]))
    times = end - gap * np.arange(_SCREENED_TIMES)[::-1]
    values = np.empty((len(sites), len(times)))
    for index, site in enumerate(sites):
        values[index] = site.at(times)
        yield Progress(0, "Looking for neighbours")
    misses = np.nan_to_num(_misses(times, values, max(1, round(interval / gap / 2))))
    misses /= np.maximum(np.linalg.norm(misses, axis=1, keepdims=True), np.finfo(float).tiny)
    likely, count = [], min(2 * RANKS, len(sites) - 1)
    for start in range(0, len(sites), _BLOCK):
        alike = np.abs(misses[start : start + _BLOCK] @ misses.T)
        np.fill_diagonal(alike[:, start:], -1)
        likely.append(np.argpartition(-alike, count - 1, axis=1)[:, :count])
        yield Progress(0, "Looking for neighbours")
    return np.concatenate(likely)
