"""Fan charts of the forecast and the hindcast, sample paths, and the chance of a threshold."""

import time
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from engine.arrays import Floats
from engine.band import Band
from engine.forecasting import outlook
from engine.forecasting.outlook import Passing, Periods
from engine.inference.posterior.fit import Fit
from engine.records.record import Record
from engine.work import Progress, Work, portion
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.memory import remembered
from gui.analysis.section import Drag, Section
from gui.analysis.study import Study
from gui.formats import percent, quantity
from gui.pages.forecast.basis import Basis, axis_of, basis, label_of, unit_of
from gui.pages.forecast.outlook_controls import GROUPS, ForecastSettings
from gui.pages.preparing import value_digits, with_chance
from gui.plots.figure import Axis, Curve, Figure, Layer, Points, Rule, time_axis
from gui.plots.series import (
    end_rule,
    fan,
    latest_axis,
    marker_size,
    source_layers,
)

_PATIENCE = 0.3  # seconds that the forecast waits for the hindcast before it shows alone


@dataclass(frozen=True)
class _Outlook:
    record: Record
    periods: Periods
    coming: Periods
    bands: dict[float, Band]

    @property
    def future(self) -> slice:
        return slice(len(self.periods.ends) - len(self.coming.ends), None)

    @property
    def summed(self) -> bool:
        return bool(self.periods.widths.max() > 1)

    @cached_property
    def x(self) -> Floats:
        return self.record.grid.positions((self.periods.starts + self.periods.ends) / 2)

    @property
    def unit(self) -> str:
        return unit_of(self.record, self.periods)

    def label(self, index: int) -> str:
        return label_of(self.record, self.periods, index)


def answer(study: Study) -> Work[Answer]:
    start, settings = (yield from portion(basis(study), 0, 0)), study.settings(ForecastSettings)
    fit, periods = start.fit, start.periods
    past, coming = yield from remembered(_split, periods, fit.record.length)
    levels = (settings.level, *(inner for inner in (0.7, 0.5) if inner < settings.level - 0.05))
    ahead = yield from portion(remembered(outlook.predict, fit, coming, levels), 0, 0.2)

    def joined(behind: list[Band]) -> Work[Answer]:
        bands = {}
        for level, before, after in zip(levels, behind, ahead, strict=True):
            bands[level] = Band(
                *map(np.append, vars(before).values(), vars(after).values(), strict=True)
            )
            yield Progress(0, "Drawing")
        return (yield from _answer(start, settings, _Outlook(fit.record, periods, coming, bands)))

    deadline = time.monotonic() + _PATIENCE
    work = portion(remembered(outlook.predict, fit, past, levels), 0.2, 0.9)
    while True:
        try:
            yield (progress := next(work))
        except StopIteration as stop:
            return (yield from portion(joined(stop.value), 0.9, 1))
        if time.monotonic() > deadline:
            deadline, unknown = np.inf, [Band(*np.full((3, len(past.ends)), np.nan))] * len(levels)
            early = yield from portion(joined(unknown), progress.fraction, progress.fraction)
            yield replace(progress, partial=early)


def _split(periods: Periods, length: int) -> Work[tuple[Periods, Periods]]:
    """The periods that are over, and the others."""
    yield from ()
    now = int(np.searchsorted(periods.ends, length))
    return periods.take(slice(now)), periods.take(slice(now, None))


def _lead(fit: Fit, settings: ForecastSettings, found: _Outlook) -> Work[str]:
    """The next period that is due, and then the one asked for, or the first not yet begun."""
    record, level = fit.record, settings.level
    due = found.coming.take(slice(1)) if settings.every else outlook.next_due(record)
    (band,) = yield from portion(outlook.predict(fit, due, (level,)), 0, 0)
    label = label_of(record, due, 0)
    lead = f"For {label}, expect {with_chance(band, 0, unit_of(record, due), level)}."
    last, begun = len(found.periods.ends) - 1, due.starts[0] < record.length
    then = last if settings.until else min(found.future.start + 1, last)
    if (settings.until or begun) and found.label(then) != label:
        expected = with_chance(found.bands[level], then, found.unit, level)
        lead += f" For {found.label(then)}: {expected}."
    return lead


def _answer(start: Basis, settings: ForecastSettings, found: _Outlook) -> Work[Answer]:
    fit, record, grid = start.fit, found.record, found.record.grid
    band, future = found.bands[settings.level], found.future
    lead = yield from _lead(fit, settings, found)
    extras: list[Layer] = []
    figures, notes, chances = list[Figure](), list(start.notes), None
    if settings.paths or settings.threshold is not None:
        paths = yield from portion(remembered(outlook.sample_paths, fit, found.coming), 0, 0.5)
        extras += _path_curves(found, band, paths[: settings.paths])
        if paths.shape[1] < len(found.coming.ends):
            notes.append(f"Sample paths reach at most {grid.duration(outlook.LONGEST_PATH)} ahead.")
        if (threshold := settings.threshold) is not None:
            above = settings.side == "above"
            work = outlook.passing(fit, found.coming, paths, threshold, above)
            chances = yield from portion(work, 0.5, 1)
            words = f"{settings.side} {quantity(threshold, found.unit, 6)}"
            lead = _chance_lead(found, chances, words, bool(settings.until))
            extras.append(Rule(threshold, "Threshold", "red", vertical=False, handle="threshold"))
            figures.append(_chance_figure(found, chances, words))
    if (
        start.adds_up
        and not found.summed
        and any(s.kind == "sum" and s.widths.max() > 1 and not s.noise for s in record.active)
    ):
        notes.append("Totals are drawn as level strokes, and the hindcast adds up to each of them.")
    if found.coming.starts[0] < record.length:
        notes.append(f"The first period forecast, {found.label(future.start)}, is partly observed.")
    return Answer(
        lead,
        (_forecast_figure(found, extras), *figures, _hindcast_figure(found)),
        _tables(found, settings.level, chances),
        tuple(notes),
        method="Hindcasts, totals and means are expected values, and forecasts of single steps are "
        "medians, of the fit's predictive distribution. That "
        "averages over its models and their parameters, with level, trend and season included. "
        "The chance of passing a threshold at least once is counted from joint sample paths.",
        hint="Drag the threshold to move it." if chances else "",
        results={"until": found.label(-1), "unit": found.unit, "level": settings.level},
    )


def _path_curves(found: _Outlook, band: Band, paths: Floats) -> list[Layer]:
    now = found.future.start
    last = slice(max(now - 1, 0), now)
    x = found.x[last.start : now + paths.shape[1]]
    return [
        Curve(x, np.append(band.centre[last], path), "Sample paths", "orange", width=1, opacity=0.7)
        for path in paths
    ]


def _history(found: _Outlook) -> tuple[Layer, ...]:
    if not found.summed:
        return source_layers(found.record, "ink")
    past = slice(found.future.start)
    x, y = found.x[past], next(iter(found.bands.values())).centre[past]
    return (Points(x, y, "Hindcast", "grey", size=marker_size(len(x))),)


def _axis(found: _Outlook) -> Axis:
    return axis_of(found.record, found.periods)


def _forecast_figure(found: _Outlook, extras: list[Layer]) -> Figure:
    grid, x, now = found.record.grid, found.x, found.future.start
    axis = latest_axis(grid, x, now - max(3 * (len(x) - now), 24))
    joined = slice(max(now - 1, 0), None)
    past = next(iter(found.bands.values())).centre[:now]
    layers = (
        Curve(x[:now], past, "Hindcast", "grey", width=1.2),
        *fan(x, found.bands, "Forecast", part=joined),
        *_history(found),
        end_rule(found.record),
        *extras,
    )
    return Figure("Forecast", axis, _axis(found), layers, tab="Forecast", weight=2)


def _hindcast_figure(found: _Outlook) -> Figure:
    part = slice(max(found.future.start, 1))
    layers = (*fan(found.x, found.bands, "Hindcast", part=part), *_history(found))
    return Figure("Hindcast", time_axis(found.record.grid), _axis(found), layers, tab="Hindcast")


def _chance_lead(found: _Outlook, chances: Passing, words: str, farthest: bool) -> str:
    at = len(chances.each) - 1 if farthest else 0
    when = found.label(found.future.start + at)
    lead = f"The chance of being {words} is {percent(chances.each[at])} for {when}"
    if len(chances.so_far) < 2:
        return lead + "."
    last = len(chances.so_far) - 1
    when = "then" if last == at else found.label(found.future.start + last)
    return f"{lead}, and {percent(chances.so_far[-1])} at least once by {when}."


def _chance_figure(found: _Outlook, chances: Passing, words: str) -> Figure:
    x = found.x[found.future]
    layers = (
        Curve(x, 100 * chances.each, "At that time", "red"),
        Curve(x[: len(chances.so_far)], 100 * chances.so_far, "At least once so far", "purple"),
    )
    y = Axis("Chance (%)", limits=(-3, 103))
    return Figure(
        f"Chance of being {words}", time_axis(found.record.grid), y, layers, tab="Forecast"
    )


def _tables(found: _Outlook, level: float, chances: Passing | None) -> tuple[Table, ...]:
    band, grid = found.bands[level], found.record.grid
    values = partial(Column, digits=value_digits(found.record))

    def columns(part: slice, centre: str) -> tuple[Column, ...]:
        return (
            time_column(grid, found.periods.starts[part], "From" if found.summed else ""),
            values(f"{centre} ({found.unit})" if found.unit else centre, band.centre[part]),
            values(f"Lower {percent(level)}", band.lower[part]),
            values(f"Upper {percent(level)}", band.upper[part]),
        )

    extra = (Column("Chance past the threshold", chances.each, percent),) if chances else ()
    future = columns(found.future, "Expected" if found.summed else "Median")
    past = columns(slice(found.future.start), "Expected")
    return (
        Table("Forecast", future + extra, tab="Forecast table"),
        Table("Hindcast", past, tab="Hindcast table", in_report=False),
    )


def on_drag(study: Study, answer: Answer, drag: Drag) -> ForecastSettings:
    return replace(study.settings(ForecastSettings), threshold=float(f"{drag.start:.5g}"))


SECTION = Section("forecast", "Forecast", answer, GROUPS, on_drag=on_drag)
