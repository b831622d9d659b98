"""What the Forecast page's sections start from: the benchmarked fit and the periods asked for."""

from dataclasses import dataclass, replace

import numpy as np

from engine.forecasting import outlook
from engine.forecasting.benchmarking import benchmarked
from engine.forecasting.outlook import Combine, Periods
from engine.inference.fitting.fit import updated
from engine.inference.posterior.fit import Fit
from engine.records.record import Record
from engine.work import Work
from gui.analysis.memory import remembered
from gui.analysis.study import Study
from gui.formats import counted, number
from gui.pages.forecast.outlook_controls import ForecastSettings, last_step
from gui.plots.figure import Axis, value_axis
from gui.plots.series import period_name, step_unit

_JUDGED = 24  # periods, enough that four weeks do not pass for a month


@dataclass(frozen=True)
class Basis:
    fit: Fit
    periods: Periods  # from the record's start to the forecast's end
    notes: tuple[str, ...]
    adds_up: bool  # the hindcast, to every total


def basis(study: Study) -> Work[Basis]:
    settings, record = study.settings(ForecastSettings), study.fit.record
    combine: Combine = "sum" if any(s.kind == "sum" for s in record.active) else "mean"
    combine = combine if settings.combine == "auto" else settings.combine
    periods = yield from remembered(_periods, record, last_step(study), settings.every, combine)
    fit, note = yield from remembered(_benchmarked, study.fit, settings.benchmark)
    notes = [note] if note else []
    if (first := outlook.hindcast_start(record)) > outlook.first_step(record):
        notes.append(
            f"The hindcast starts after the last long outage, at {record.grid.label(first)}."
        )
    return Basis(fit, periods, tuple(notes), settings.benchmark or not note)


def _periods(record: Record, last: int, every: str, combine: Combine) -> Work[Periods]:
    yield from ()
    return outlook.periods_to(record, last, every, combine)


def _benchmarked(fit: Fit, wanted: bool) -> Work[tuple[Fit, str]]:
    if (found := benchmarked(fit.record)) is None:
        return fit, ""
    missed = f"The faster values do not add up to {counted(found.totals, 'total')}"
    if not wanted:
        return fit, f"{missed}. They are not benchmarked, so neither does the hindcast."
    note = (
        f"{missed}, so here they are benchmarked: moved smoothly, by at most "
        f"{number(100 * found.largest, 2)}%, until they do."
    )
    return (yield from updated(fit, found.record)), note


def every_of(record: Record, periods: Periods) -> str:
    """The words that follow “per” or “every”."""
    grid, counted_in = outlook.on_calendar(record.grid, periods.take(slice(-_JUDGED, None)))
    return period_name(grid, counted_in.widths.mean())


def unit_of(record: Record, periods: Periods) -> str:
    if periods.widths.max() == 1 or periods.combine == "mean":
        return step_unit(record)
    return f"{record.unit} per {every_of(record, periods)}".strip()


def axis_of(record: Record, periods: Periods) -> Axis:
    return value_axis(replace(record, unit=unit_of(record, periods)))


def label_of(record: Record, periods: Periods, index: int) -> str:
    """May 2021, and not its first and last hour."""
    places = np.arange(len(periods.ends))
    grid, named = outlook.on_calendar(record.grid, periods.take(np.r_[index, places[-_JUDGED:]]))
    first, last = grid.label(named.starts[0]), grid.label(named.ends[0])
    return first if first == last else f"{first} to {last}"
