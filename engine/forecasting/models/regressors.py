"""Columns for a regression on a series: trend, season, and other records."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import MultirateError
from engine.forecasting.exploring.series import Series, rates
from engine.records.grid import Grid
from engine.records.record import Record

TREND, SEASON = "Trend per ", "Season of "  # how the columns' names begin
_HARMONICS = 3


def harmonics(times: Ints, season: float, step: float, count: int = _HARMONICS) -> list[Floats]:
    """Cosines and sines of the harmonics that values `step` apart can resolve."""
    columns = []
    for harmonic in range(1, min(count, int(season / step / 2 + 1e-6)) + 1):
        angle = 2 * np.pi * harmonic * times / season
        if 2 * harmonic < season / step - 1e-6:
            columns += [np.cos(angle), np.sin(angle)]
        else:  # at the Nyquist limit there is one column: values alternate
            columns.append(np.cos(angle - angle[0]))
    return columns


def calendar_columns(
    record: Record, times: Ints, step: float, *, trend: bool, season: bool
) -> dict[str, Floats]:
    grid, columns = record.grid, dict[str, Floats]()
    if trend:
        columns[TREND + grid.unit] = times.astype(float) * grid.units_per_step
    for length in record.seasons if season else ():
        if length <= times[-1] - times[0]:
            for index, column in enumerate(harmonics(times, length, step)):
                wave = f"{('cosine', 'sine')[index % 2]} {index // 2 + 1}"
                columns[f"{SEASON}{grid.duration(length)}, {wave}"] = column
    return columns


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
