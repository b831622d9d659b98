"""Which seasons evenly spaced values show, and the values without them."""

from collections.abc import Iterable

import numpy as np

from engine.arrays import Floats
from engine.forecasting.exploring.smoothing import smooth

_FEWEST_PAIRS = 8


def repeats(values: Floats, season: float) -> bool:
    """Whether values a season apart are clearly more alike than values a part of one apart.

    For noise and for wandering values they are not, and a steady trend drops out of the variances.
    Wandering can swamp a season, so the values' changes are tried as well.
    """
    whole = round(season)
    return _alike(values, whole, 1) or (whole >= 4 and _alike(np.diff(values), whole, 2))


def _alike(values: Floats, whole: int, shortest: int) -> bool:
    lags = whole, whole // 2, max(whole // 4, shortest)
    changes = [values[lag:] - values[:-lag] for lag in lags]
    changes = [change[~np.isnan(change)] for change in changes]
    if min(map(len, changes)) < _FEWEST_PAIRS:
        return False
    within = max(change.var() for change in changes[1:])
    return bool(changes[0].var() * (1.1 + 4 / len(changes[0]) ** 0.5) < within)


def pattern(values: Floats, season: float) -> Floats:
    """The classical decomposition's season: by phase, the mean departure from a moving average."""
    count = round(season)
    phases = np.round(np.arange(len(values)) * count / season).astype(int) % count
    departures = values - smooth(values, "centred", count)
    known = ~np.isnan(departures)
    totals = np.bincount(phases[known], departures[known], count)
    means = totals / np.maximum(np.bincount(phases[known], minlength=count), 1)
    return np.asarray((means - means.mean())[phases])


def without_seasons(values: Floats, seasons: Iterable[float]) -> tuple[Floats, tuple[float, ...]]:
    """The values less each of the seasons that they show, shortest first, and those seasons."""
    found = []
    for season in sorted(seasons):
        if repeats(values, season):
            values = values - pattern(values, season)
            found.append(season)
    return values, tuple(found)
