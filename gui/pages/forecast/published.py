"""The seasonally adjusted series, growth, and the one table that holds everything."""

import numpy as np

from engine.band import Band
from engine.forecasting.outlook import Periods, observed
from engine.forecasting.publishing import CALENDAR, GROWTH_STEPS, Publication, publish
from engine.records.record import Record
from engine.work import Work, portion
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.memory import remembered
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import listed, number, percent, quantity
from gui.pages.forecast.basis import axis_of, basis, label_of, unit_of
from gui.pages.forecast.outlook_controls import ForecastSettings
from gui.plots.figure import Axis, Curve, Figure, Rule
from gui.plots.series import end_rule, fan, latest_axis, period_name

_LONGEST = 50_000  # base steps on the page
_SHOWN = 150  # periods in the first view


def series_table(study: Study) -> Work[Table]:
    """Every period, observed, hindcast or forecast, with its parts, adjusted value and growth."""
    start, level = (yield from basis(study)), study.settings(ForecastSettings).level
    found = yield from remembered(publish, start.fit, start.periods, level)
    return _table(study.fit.record, found, level)


def answer(study: Study) -> Work[Answer]:
    start, level = (
        (yield from portion(basis(study), 0, 0.1)),
        study.settings(ForecastSettings).level,
    )
    record, periods, notes = start.fit.record, start.periods, list(start.notes)
    if first := int(np.searchsorted(periods.ends, record.length - _LONGEST)):
        periods = periods.take(slice(first, None))
        notes.append(f"Only the latest {record.grid.duration(_LONGEST)} are shown.")
    found = yield from portion(remembered(publish, start.fit, periods, level), 0.1, 1)
    if np.allclose(found.adjusted.centre, found.estimate.centre, rtol=1e-9, atol=0):
        notes.append("These periods show no season or calendar effect, so nothing is removed.")
    else:
        removed = listed(["its season", *(name for name in CALENDAR if name in found.effects)])
        kept = " It keeps the total of each whole year." * bool(found.kept_years)
        notes.append(f"The adjusted series is the series less {removed}.{kept}")
    if np.isnan(found.on_last.lower[1:]).any():
        notes.append(f"Growth has bands over the last {record.grid.duration(GROWTH_STEPS)}.")
    return Answer(
        _lead(record, found, level),
        _figures(record, found, level),
        (_table(study.fit.record, found, level),),
        tuple(notes),
        hint="The periods, the horizon and the band are those chosen under Forecast.",
        method="The fit's season and calendar effects are taken out, and Denton's method then "
        "restores each year's total. Growth on the last period is that of the adjusted series, and "
        "growth on the year that of the series itself. Bands come from joint sample paths, and "
        "take the seasonal pattern as known.",
    )


def _every(record: Record, periods: Periods) -> str:
    return period_name(record.grid, periods.widths.mean())


def _growths(record: Record, found: Publication) -> dict[str, Band]:
    """By what each is measured against, in percent or in the data's units."""
    against = {f"the last {_every(record, found.periods)}": found.on_last}
    if found.on_year and _every(record, found.periods) != "year":
        against["a year before" if record.grid.dated else "a season before"] = found.on_year
    scale = 100 if found.relative else 1
    return {name: Band(*(scale * part for part in vars(b).values())) for name, b in against.items()}


def _growth_unit(record: Record, found: Publication) -> str:
    return "%" if found.relative else "points" if "%" in record.unit else record.unit


def _lead(record: Record, found: Publication, level: float) -> str:
    at = max(int(np.searchsorted(found.periods.ends, record.length)) - 1, 0)
    unit, changes = _growth_unit(record, found), []
    for name, band in _growths(record, found).items():
        if np.isfinite(growth := band.centre[at]):
            ends = " to ".join(number(end[at], 2) for end in (band.lower, band.upper))
            doubt = f" ({percent(level)} band: {ends})" * bool(band.upper[at] > band.lower[at])
            size = quantity(abs(growth), unit, 2)
            changes.append(f"{size} {'up' if growth >= 0 else 'down'} on {name}{doubt}")
    value = quantity(found.adjusted.centre[at], unit_of(record, found.periods), 4)
    lead = f"Seasonally adjusted, {label_of(record, found.periods, at)} comes to {value}"
    return (
        ", ".join([lead, *changes[:1]])
        + "".join(f". Unadjusted, it is {c}" for c in changes[1:])
        + "."
    )


def _figures(record: Record, found: Publication, level: float) -> tuple[Figure, ...]:
    periods, unit = found.periods, _growth_unit(record, found)
    x = record.grid.positions((periods.starts + periods.ends) / 2)
    time = latest_axis(record.grid, x, len(x) - _SHOWN)
    layers = (
        Curve(x, found.estimate.centre, "Unadjusted", "grey", width=1),
        *fan(x, {level: found.adjusted}, "Adjusted"),
        end_rule(record),
    )
    adjusted = Figure("Seasonally adjusted", time, axis_of(record, periods), layers, tab="Adjusted")
    growths = (
        Figure(
            f"Growth on {name}",
            time,
            Axis(f"Growth ({unit})" if unit else "Change"),
            (Rule(0, vertical=False, dash="solid"), *fan(x, {level: band}, "Growth"), layers[-1]),
            tab="Growth",
        )
        for name, band in _growths(record, found).items()
    )
    return (adjusted, *growths)


def _table(record: Record, found: Publication, level: float) -> Table:
    """Of the record as it was given, before any benchmarking."""
    periods, unit = found.periods, unit_of(record, found.periods)
    seen, future = observed(record, periods), periods.ends >= record.length
    status = np.select([future, np.isnan(seen)], ["forecast", "hindcast"], "observed")

    def banded(name: str, unit: str, band: Band) -> list[Column]:
        return [
            Column(f"{name} ({unit})" if unit else name, band.centre),
            Column(f"{name}, lower {percent(level)}", band.lower),
            Column(f"{name}, upper {percent(level)}", band.upper),
        ]

    columns = [
        time_column(record.grid, periods.starts, "From" if periods.widths.max() > 1 else ""),
        Column("Status", status),
        Column("Observed", seen),
        *banded("Estimate", unit, found.estimate),
        Column("Trend", found.trend),
        Column("Season", found.season),
        *(Column(f"Effect of {name}", effect) for name, effect in found.effects.items()),
        Column("Remainder", found.remainder),
        *banded("Adjusted", unit, found.adjusted),
    ]
    for name, band in _growths(record, found).items():
        columns += banded(f"Growth on {name}", _growth_unit(record, found), band)
    first = int(future.argmax())
    return Table("The whole series", tuple(columns), tab="Table", highlight=first, in_report=False)


SECTION = Section(
    "adjusted",
    "Adjusted and growth",
    answer,
    waits_for_full_fit=True,
    also_reads=(ForecastSettings,),
    in_report=False,
)
