"""A quick choice among transforms, for a record that is too long to fit under each of them.

Each value is regressed on those just before it and a season before it. The errors are given
Student's t, so the choice goes to the transform that evens out the ordinary changes, and not to the
one that best hides a few large ones.
"""

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.model import priors
from engine.inference.model.observations import open_sides
from engine.inference.model.rows import Rows
from engine.inference.model.tails import student
from engine.inference.model.transforms import Scaling

_MOST_BOUNDS = 0.1  # of the values; with more, leaving them out would bias the choice
_MOST_ROWS = 4000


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
