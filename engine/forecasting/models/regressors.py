"""Columns for a regression on a series: trend, season, and other records."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import MultirateError
from engine.forecasting.exploring.series import Series, rates
from engine.forecasting.models.seasonal import shown_seasons, waves
from engine.records.grid import Grid
from engine.records.record import Record
from engine.work import Progress, Work

TREND, SEASON = "Trend per ", "Season of "  # how the columns' names begin
_TEXT = "Lining up the regressors"
_LEAST_NEWS = 1e-3  # the share of a harmonic's variance that those before it must leave


def calendar_columns(
    record: Record, series: Series, *, trend: bool, season: bool | None
) -> Work[dict[str, Floats]]:
    """At the series' times and at the next one. A `season` of None is each that the values show."""
    times: Ints = np.append(series.times, series.following(1))
    grid, columns = record.grid, dict[str, Floats]()
    if trend:
        columns[TREND + grid.unit] = times.astype(float) * grid.units_per_step
    seasons = [length for length in record.seasons if season and length <= np.ptp(times)]
    if season is None:
        seasons = list((yield from shown_seasons(series, record.seasons)))
    yield Progress(0.1, _TEXT)
    if found := list(waves(times, seasons, series.step)):
        yield Progress(0.2, _TEXT)
        for index in _distinct(np.array([wave.values[:-1][series.seen] for wave in found])):
            wave = found[index]
            name = f"{grid.duration(wave.season)}, {('cosine', 'sine')[wave.sine]} {wave.harmonic}"
            columns[SEASON + name] = wave.values
    return columns


def _distinct(columns: Floats) -> list[int]:
    """Where only some points of a season are ever sampled, its higher harmonics add nothing."""
    left, kept = np.atleast_2d(np.cov(columns)), []
    for index in range(len(left)):
        if left[index, index] > _LEAST_NEWS / 2:
            left = left - np.outer(left[index], left[index]) / left[index, index]
            kept.append(index)
    return kept


def aligned(other: Record, series: Series, grid: Grid) -> Floats:
    """The other record's values at the series' times, from its nearest rate; NaN where none."""
    wanted = grid.positions(series.times - series.widths + 1)
    spacing = np.ptp(wanted) / max(len(wanted) - 1, 1)

    def misfit(rate: Series) -> float:
        return float(abs(np.ptp(other.grid.positions([0, rate.step])) - spacing))

    rate = min(rates(other), key=misfit)
    known = other.grid.positions(rate.times - rate.widths + 1)
    order = np.argsort(known)
    slack = 0.01 * spacing
    at = order[np.searchsorted(known[order], wanted - slack).clip(max=len(known) - 1)]
    values = np.where(np.abs(known[at] - wanted) <= slack, rate.values[at], np.nan)
    if np.isnan(values[series.seen]).all():
        raise MultirateError(f"“{other.name}” has no values at the times of this series.")
    return values
