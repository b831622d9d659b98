"""Quick choices for a record that is too long to fit under every transform and season.

For the transform, each value is regressed on those just before it and a season before it. The
errors have Student's t, so the choice goes to the transform that evens out the ordinary changes,
and not to the one that best hides a few large ones.
"""

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.model import priors
from engine.inference.model.observations import open_sides
from engine.inference.model.rows import Rows
from engine.inference.model.seasons import Harmonics
from engine.inference.model.tails import student
from engine.inference.model.transforms import Scaling

_MOST_BOUNDS = 0.1  # of the values; with more, leaving them out would bias the choice
_MOST_ROWS = 4000
_MOST_STEPS = 2**16
_WIDE_SEASON, _FEWEST_CYCLES = 60, 8  # in values, and in seasons
_SHOWING = 2.0  # times the power around; noise passes it about one time in 20


def screened(rows: Rows, scalings: list[Scaling], seasons: tuple[float, ...]) -> list[Scaling]:
    if len(scalings) == 1 or len(rows) < priors.LONG_RECORD:
        return scalings
    measured = open_sides(rows, scalings[0].support) == 0
    if measured.mean() < 1 - _MOST_BOUNDS:
        return scalings
    periods = [round(s / rows.interval) for s in seasons if 2 < s / rows.interval < len(rows) / 8]
    lags = np.unique([0, 1, 2, 3, *(period + k for period in periods for k in (0, 1))])
    own = np.flatnonzero(rows.sources == np.bincount(rows.sources).argmax())
    places = np.arange(lags[-1], len(own), len(own) // _MOST_ROWS + 1)
    table = own[places[:, None] - lags]
    table = table[measured[table].all(axis=1)]
    if len(table) < priors.LONG_RECORD / 4:
        return scalings
    return [max(scalings, key=lambda scaling: _log_likelihood(rows, table, scaling))]


def is_absent(rows: Rows, season: Harmonics) -> bool:
    """Whether many cycles of a season that needs wide windows, such as a week of hours, show none.

    The periodogram of the changes at its first harmonics is set against its median around them.
    """
    if len(rows) < priors.LONG_RECORD:
        return False
    own = np.flatnonzero(rows.sources == np.bincount(rows.sources).argmax())[-_MOST_STEPS:]
    places = np.round((rows.ends[own] - rows.ends[own[0]]) / rows.interval).astype(np.int64)
    period, adjacent = season.season / rows.interval, np.diff(places) == 1
    wide = _WIDE_SEASON < period < min(priors.LONG_SEASON, adjacent.sum() / _FEWEST_CYCLES)
    if not wide or places[-1] > 2 * len(own) or season.log_odds == np.inf:
        return False
    changes = np.diff(rows.per_step[own])[adjacent]
    limit = np.quantile(np.abs(changes), 0.98)
    changes = (changes / (limit or 1)).clip(-1, 1).astype(np.float32)
    size = round(period * np.ceil((places[-1] + 1) / period))
    power = np.abs(np.fft.rfft(np.bincount(places[1:][adjacent], changes), size)) ** 2
    lines = np.round(season.orders[:8] * size / period).astype(np.int64)
    around = np.median(power[lines[:, None] + np.arange(-10, 11)], axis=1) / np.log(2)
    return bool(around.all() and np.mean(power[lines] / around) < _SHOWING)


def _log_likelihood(rows: Rows, table: Ints, scaling: Scaling) -> float:
    """Of the rows in the table's first column, given those in its others."""
    x = rows.per_step[table]
    # Each value is spread over its rounding, or ties would pass for changes foreseen exactly.
    x = x + rows.resolutions[table] / rows.masses[table] * _dither(table)
    z, weights = scaling.forward(x), np.ones(len(x))
    z = np.where(np.isfinite(z), z, scaling.forward(rows.per_step[table]))
    design = np.column_stack([weights, z[:, 1:]])
    for _ in range(3):
        errors = z[:, 0] - design @ np.linalg.lstsq(design * weights[:, None], z[:, 0] * weights)[0]
        weights = 1 / np.sqrt(1 + errors**2 / (9 * np.median(errors**2) + 1e-300))
    slopes = scaling.slope(rows.per_step[table[:, 0]])
    return student(errors**2).log_likelihood + float(np.log(slopes).sum())


def _dither(rows: Ints) -> Floats:
    return np.asarray(rows * (5**0.5 - 1) / 2 % 1 - 0.5)
