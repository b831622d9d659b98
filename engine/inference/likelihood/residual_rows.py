"""The rows that likelihood surfaces and rival fits work on: zero-mean, and free of units."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.errors import FitError
from engine.inference.likelihood.gaussian import Likelihood
from engine.inference.likelihood.imputation import imputed
from engine.inference.likelihood.windows import lay_out
from engine.inference.model.rows import Rows
from engine.records.record import Record

LEAST_VALUES = 5


def stated_rows(record: Record) -> Rows:
    """The record's rows with only the noise that was stated, as other programs would take them."""
    rows = Rows.of(imputed(record))
    return replace(rows, noise=np.array([s.noise**2 for s in record.active])[rows.sources])


def residual_rows(record: Record, *, trend: bool = True) -> Rows:
    """The rows less the level, and the straight line, that least squares gives."""
    rows = stated_rows(record)
    if len(rows) < LEAST_VALUES:
        raise FitError(f"This needs at least {LEAST_VALUES} values; the record has {len(rows)}.")
    columns = [rows.masses]
    if trend:
        delays = np.array([w @ np.arange(len(w))[::-1] for w in rows.filters])[rows.shapes]
        columns.append((rows.masses * (rows.ends - rows.ends.mean()) - delays) / record.length)
    design = np.array(columns)
    weighted = design / _energies(rows)
    values = rows.values
    for _ in range(2):  # the second pass removes what rounding left of a large level
        values = values - np.linalg.lstsq(weighted @ design.T, weighted @ values)[0] @ design
    if np.abs(values).max() <= 1e-14 * np.abs(rows.values).max():
        shape = "a straight line" if trend and np.ptp(rows.values) else "a constant"
        raise FitError(f"The values are exactly {shape}, so nothing is left to describe.")
    return replace(rows, values=values)


def white_variance(rows: Rows) -> float:
    """The variance of the white noise that would give values of this size."""
    return float(np.mean(rows.values**2 / _energies(rows)))


def unit_likelihood(rows: Rows, seasons: tuple[float, ...] = ()) -> tuple[Likelihood, float]:
    """The likelihood of the values divided by √`white_variance`, and that variance."""
    variance = white_variance(rows)
    layout = lay_out(rows, seasons)
    return Likelihood.of(layout, rows.values / variance**0.5, rows.noise / variance), variance


def counted_rows(likelihood: Likelihood) -> int:
    return sum(window.members[:, window.given :].size for window in likelihood.layout.windows)


def _energies(rows: Rows) -> Floats:
    return np.array([weights @ weights for weights in rows.filters])[rows.shapes]
