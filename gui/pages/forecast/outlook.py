"""Fan charts of the forecast and the hindcast, sample paths, and the chance of a threshold."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.band import Band
from engine.forecasting import outlook
from engine.forecasting.outlook import Combine, Passing, Periods
from engine.inference.posterior import Fit
from engine.records.record import Record
from engine.work import Work, portion
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.controls import Choice, Duration, Group, Moment, Number, Slider
from gui.analysis.memory import remembered
from gui.analysis.moments import moment_step
from gui.analysis.section import Drag, Section
from gui.analysis.study import Study
from gui.formats import number, percent, quantity
from gui.plots.figure import Axis, Curve, Figure, Layer, Rule, time_axis, value_axis
from gui.plots.series import fan, period_name, source_layers, step_unit


@dataclass(frozen=True)
class ForecastSettings:
    until: str = ""
    every: str = ""
    combine: Literal["auto", "sum", "mean"] = "auto"
    threshold: float | None = None
    side: Literal["above", "below"] = "above"
    paths: int = 0
    level: float = 0.9


@dataclass(frozen=True)
class _Outlook:
    record: Record
    periods: Periods
    bands: dict[float, Band]
    future: slice

    @property
    def summed(self) -> bool:
        return bool(self.periods.widths.max() > 1)

    @property
    def x(self) -> Floats:
        return self.record.grid.positions((self.periods.starts + self.periods.ends) / 2)

    @property
    def unit(self) -> str:
        record, periods = self.record, self.periods
        if not self.summed or periods.combine == "mean":
            return step_unit(record)
        return f"{record.unit} per {period_name(record.grid, periods.widths.mean())}".strip()

    def label(self, index: int) -> str:
        grid, periods = self.record.grid, self.periods
        first, last = grid.label(periods.starts[index]), grid.label(periods.ends[index])
        return first if first == last else f"{first} to {last}"


def answer(study: Study) -> Work[Answer]:
    fit, settings = study.fit, study.settings(ForecastSettings)
    record, grid = fit.record, fit.record.grid
    last = record.length - 1 + outlook.usual_horizon(record)
    last = moment_step(grid, settings.until) if settings.until else last
    totals = any(source.kind == "sum" for source in record.active)
    combine: Combine = "sum" if totals else "mean"
    combine = combine if settings.combine == "auto" else settings.combine
    work = remembered(_predicted, fit, last, settings.every, combine, settings.level)
    found = yield from portion(work, 0, 0.8)
    band, future, x = found.bands[settings.level], found.future, found.x
    lead = (
        f"For {found.label(-1)}, expect {quantity(band.centre[-1], found.unit)}, with a "
        f"{percent(settings.level)} chance of {number(band.lower[-1])} to {number(band.upper[-1])}."
    )
    extras: list[Layer] = []
    figures, notes, chances = list[Figure](), list[str](), None
    if settings.paths or settings.threshold is not None:
        paths = yield from portion(remembered(_paths, fit, found.periods), 0.8, 0.9)
        reached = x[future][: paths.shape[1]]
        extras += [
            Curve(reached, path, "Sample paths", "orange", width=1, opacity=0.6)
            for path in paths[: settings.paths if len(reached) else 0]
        ]
        if len(reached) < len(x[future]):
            notes.append(f"Sample paths reach at most {grid.duration(outlook.LONGEST_PATH)} ahead.")
        if (threshold := settings.threshold) is not None:
            above = settings.side == "above"
            work_ = outlook.passing(fit, found.periods.take(future), paths, threshold, above)
            chances = yield from portion(work_, 0.9, 1)
            words = f"{settings.side} {quantity(threshold, found.unit, 6)}"
            lead = _chance_lead(found, chances, words)
            extras.append(Rule(threshold, "Threshold", "red", vertical=False, handle="threshold"))
            figures.append(_chance_figure(found, chances, words))
    if totals and not found.summed and any(s.widths.max() > 1 for s in record.active):
        notes.append("The hindcast adds up to each total that has no stated measurement noise.")
    return Answer(
        lead,
        (_forecast_figure(found, extras), *figures, _hindcast_figure(found)),
        _tables(found, settings.level, chances),
        tuple(notes),
        method="Hindcasts and forecasts are medians of the fit's predictive distribution, which "
        "averages over its models and their parameters, with level, trend and season included. "
        "The chance of passing a threshold at least once is counted from joint sample paths.",
        results={"until": found.label(-1), "unit": found.unit, "level": settings.level},
    )


def _predicted(fit: Fit, last: int, every: str, combine: Combine, level: float) -> Work[_Outlook]:
    periods = outlook.periods_to(fit.record, last, every, combine)
    levels = (level, *(inner for inner in (0.7, 0.5) if inner < level - 0.05))
    bands = dict(zip(levels, (yield from outlook.predict(fit, periods, levels)), strict=True))
    future = slice(int(np.searchsorted(periods.ends, fit.record.length)), None)
    return _Outlook(fit.record, periods, bands, future)


def _paths(fit: Fit, periods: Periods) -> Work[Floats]:
    return outlook.sample_paths(
        fit, periods.take(np.flatnonzero(periods.ends >= fit.record.length))
    )


def _history(found: _Outlook) -> tuple[Layer, ...]:
    return () if found.summed else source_layers(found.record, "ink")


def _axis(found: _Outlook) -> Axis:
    return value_axis(replace(found.record, unit=found.unit))


def _forecast_figure(found: _Outlook, extras: list[Layer]) -> Figure:
    grid, x, now = found.record.grid, found.x, found.future.start
    shown = max(0, now - max(3 * (len(x) - now), 24))
    joined = slice(max(now - 1, 0), None)
    past = next(iter(found.bands.values())).centre[:now]
    layers = (
        Curve(x[:now], past, "Hindcast", "grey", width=1.2),
        *fan(x, found.bands, "Forecast", part=joined),
        *_history(found),
        Rule(float(grid.positions([found.record.length - 0.5])[0])),
        *extras,
    )
    limits = (min(x[shown], x[-1]), max(x[shown], x[-1])) if shown else (None, None)
    return Figure(
        "Forecast", time_axis(grid, limits), _axis(found), layers, tab="Forecast", weight=2
    )


def _hindcast_figure(found: _Outlook) -> Figure:
    part = slice(max(found.future.start, 1))
    layers = (*fan(found.x, found.bands, "Hindcast", part=part), *_history(found))
    return Figure("Hindcast", time_axis(found.record.grid), _axis(found), layers, tab="Hindcast")


def _chance_lead(found: _Outlook, chances: Passing, words: str) -> str:
    lead = f"The chance of being {words} is {percent(chances.each[-1])} for {found.label(-1)}"
    if len(chances.so_far) < 2:
        return lead + "."
    end = found.periods.ends[found.future][len(chances.so_far) - 1]
    when = "then" if len(chances.so_far) == len(chances.each) else found.record.grid.label(end)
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

    def columns(part: slice) -> tuple[Column, ...]:
        return (
            time_column(grid, found.periods.starts[part], "From" if found.summed else ""),
            Column(f"Median ({found.unit})" if found.unit else "Median", band.centre[part]),
            Column(f"Lower {percent(level)}", band.lower[part]),
            Column(f"Upper {percent(level)}", band.upper[part]),
        )

    extra = (Column("Chance past the threshold", chances.each, percent),) if chances else ()
    past = columns(slice(found.future.start))
    return (
        Table("Forecast", columns(found.future) + extra, tab="Forecast table"),
        Table("Hindcast", past, tab="Hindcast table", in_report=False),
    )


def on_drag(study: Study, answer: Answer, drag: Drag) -> ForecastSettings:
    return replace(study.settings(ForecastSettings), threshold=float(f"{drag.start:.5g}"))


SECTION = Section(
    "forecast",
    "Forecast",
    answer,
    (
        Group(
            "Forecast",
            ForecastSettings,
            (
                Moment("until", "Forecast to", "The last time to forecast.", blank="automatic"),
                Duration(
                    "every",
                    "In periods of",
                    "Sums or averages to longer periods, such as 1 year, following the calendar.",
                    blank="one base step",
                ),
                Choice(
                    "combine",
                    "Show each as",
                    "By default totals are added up and other values are averaged.",
                    (("auto", "Automatic"), ("sum", "Total"), ("mean", "Mean")),
                    when=lambda study: bool(study.settings(ForecastSettings).every),
                ),
                Slider("paths", "Sample paths", "Futures that could happen.", 0, 30, whole=True),
                Slider("level", "Widest band", "The chance it holds.", 0.5, 0.99, show=percent),
            ),
        ),
        Group(
            "Chance of passing",
            ForecastSettings,
            (
                Number("threshold", "Threshold", "A value whose passing matters.", blank="none"),
                Choice(
                    "side",
                    "Side",
                    "Whether high or low values matter.",
                    (("above", "Above it"), ("below", "Below it")),
                    when=lambda study: study.settings(ForecastSettings).threshold is not None,
                ),
            ),
        ),
    ),
    on_drag=on_drag,
)
