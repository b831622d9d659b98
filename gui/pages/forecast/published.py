"""The seasonally adjusted series, growth, and the one table that holds everything."""

import numpy as np

from engine.band import Band
from engine.forecasting.outlook import observed
from engine.forecasting.publishing import CALENDAR, GROWTH_STEPS, Publication, publish
from engine.inference.posterior.fit import Fit
from engine.records.record import Record
from engine.work import Work, portion
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.memory import remembered
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import listed, number, percent, quantity
from gui.pages.causes import cause_words
from gui.pages.forecast.basis import axis_of, basis, every_of, label_of, unit_of
from gui.pages.forecast.outlook_controls import ForecastSettings
from gui.pages.preparing import value_digits
from gui.plots.figure import Axis, Curve, Figure, Rule, time_axis
from gui.plots.series import end_rule, fan

_LONGEST = 50_000  # base steps on the page
_SHOWN, _GROWTHS_SHOWN = 150, 36  # past periods in the first view


def series_table(study: Study) -> Work[Table]:
    """Every period, observed, hindcast or forecast, with its parts, adjusted value and growth."""
    start, level = (yield from basis(study)), study.settings(ForecastSettings).level
    found = yield from remembered(publish, start.fit, start.periods, level)
    return _table(study.fit, start.fit.record, found, level)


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
    if adjusted := not np.allclose(found.adjusted.centre, found.estimate.centre, rtol=1e-9, atol=0):
        calendar = [cause_words(study.fit, name) for name in CALENDAR if name in found.effects]
        removed = listed(["its season", *calendar])
        kept = " It keeps the total of each whole year." * bool(found.kept_years)
        notes.append(f"The adjusted series is the series less {removed}.{kept}")
    if np.isnan(found.on_last.lower[1:]).any():
        notes.append(f"Growth has bands over the last {record.grid.duration(GROWTH_STEPS)}.")
    return Answer(
        _lead(record, found, level, adjusted),
        _figures(record, found, level),
        (_table(study.fit, record, found, level),),
        tuple(notes),
        hint="The periods, the horizon and the band are those chosen under Forecast.",
        method="The fit's season and calendar effects are taken out, and Denton's method then "
        "restores each year's total. Growth on the previous period is that of the adjusted series, "
        "and growth on the year that of the series itself. Bands come from joint sample paths, and "
        "take the seasonal pattern as known.",
    )


def _growths(record: Record, found: Publication) -> dict[str, Band]:
    """By what each is measured against, in percent or in the data's units."""
    every = every_of(record, found.periods)
    against = {f"the previous {every}": found.on_last}
    if found.on_year and every != "year":
        against["a year before" if record.grid.dated else "a season before"] = found.on_year
    scale = 100 if found.relative else 1
    return {name: Band(*(scale * part for part in vars(b).values())) for name, b in against.items()}


def _growth_unit(record: Record, found: Publication) -> str:
    return "%" if found.relative else "points" if "%" in record.unit else record.unit


def _lead(record: Record, found: Publication, level: float, adjusted: bool) -> str:
    at = max(int(np.searchsorted(found.periods.ends, record.length)) - 1, 0)
    unit, changes = _growth_unit(record, found), []
    for name, band in _growths(record, found).items():
        if np.isfinite(growth := band.centre[at]):
            ends = " to ".join(number(end[at], 2) for end in (band.lower, band.upper))
            doubt = f" ({percent(level)} band: {ends})" * bool(band.upper[at] > band.lower[at])
            size = f"{quantity(abs(growth), unit, 2)} {'up' if growth > 0 else 'down'}"
            changes.append(f"{size if growth else 'unchanged'} on {name}{doubt}")
    value = quantity(
        found.adjusted.centre[at], unit_of(record, found.periods), value_digits(record)
    )
    how = "Seasonally adjusted" if adjusted else "With no season to remove"
    lead = ", ".join([how, f"{label_of(record, found.periods, at)} comes to {value}", *changes[:1]])
    return (
        ". ".join(
            [lead, *(f"{'Unadjusted, it' if adjusted else 'It'} is {c}" for c in changes[1:])]
        )
        + "."
    )


def _figures(record: Record, found: Publication, level: float) -> tuple[Figure, ...]:
    periods, unit = found.periods, _growth_unit(record, found)
    x = record.grid.positions((periods.starts + periods.ends) / 2)
    now = int(np.searchsorted(periods.ends, record.length))

    def around_now(past: int) -> Axis:
        ends = x[max(now - past, 0)], x[min(now + past // 3, len(x) - 1)]
        return time_axis(record.grid, (min(ends), max(ends)))

    layers = (
        Curve(x, found.estimate.centre, "Unadjusted", "grey", width=1),
        *fan(x, {level: found.adjusted}, "Adjusted"),
        end_rule(record),
    )
    adjusted = Figure(
        "Seasonally adjusted", around_now(_SHOWN), axis_of(record, periods), layers, tab="Adjusted"
    )
    growths = (
        Figure(
            f"Growth on {name}",
            around_now(_GROWTHS_SHOWN),
            Axis(f"Growth ({unit})" if unit else "Change"),
            (Rule(0, vertical=False, dash="solid"), *fan(x, {level: band}, "Growth"), layers[-1]),
            tab="Growth",
        )
        for name, band in _growths(record, found).items()
    )
    return (adjusted, *growths)


def _table(fit: Fit, used: Record, found: Publication, level: float) -> Table:
    """The fit is of the record as it was given, and `used` is that record after benchmarking."""
    record, periods = fit.record, found.periods
    unit, digits = unit_of(record, periods), value_digits(record)
    (seen, sides), future = observed(record, periods), periods.ends >= record.length
    statuses = {
        "forecast": future,
        "hindcast": np.isnan(seen),
        "below limit": sides < 0,
        "above limit": sides > 0,
        "benchmarked": seen != (seen if used is record else observed(used, periods)[0]),
    }
    status = np.select(list(statuses.values()), list(statuses), "observed")

    def banded(name: str, unit: str, band: Band, digits: int = 4) -> list[Column]:
        return [
            Column(f"{name} ({unit})" if unit else name, band.centre, digits=digits),
            Column(f"{name}, lower {percent(level)}", band.lower, digits=digits),
            Column(f"{name}, upper {percent(level)}", band.upper, digits=digits),
        ]

    columns = [
        time_column(record.grid, periods.starts, "From" if periods.widths.max() > 1 else ""),
        Column("Status", status),
        Column("Observed", seen, digits=digits),
        *banded("Estimate", unit, found.estimate, digits),
        Column("Trend", found.trend, digits=digits),
        Column("Season", found.season),
        *(
            Column(f"Effect of {cause_words(fit, name)}", effect)
            for name, effect in found.effects.items()
        ),
        Column("Remainder", found.remainder),
        *banded("Adjusted", unit, found.adjusted, digits),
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
