"""The controls that choose and transform one rate of the record, and words for the results."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from engine.band import Band
from engine.forecasting.exploring.series import Series, per_step, prepare
from engine.forecasting.settings import Preparation
from engine.inference.likelihood.imputation import bound_count, imputed
from engine.records.grid import Grid
from engine.records.record import Record
from engine.work import Work
from gui.analysis.controls import Choice, Duration, Group, Options, Tick
from gui.analysis.study import Study
from gui.formats import counted, listed, number, percent, quantity
from gui.plots.figure import Axis, value_axis
from gui.plots.series import period_name

SEASON_TIP = "Allows for a fixed daily, weekly or yearly pattern, if the values show one."
_AUTOMATIC = ("", "Automatic")


def prepared(record: Record, preparation: Preparation) -> Work[Series]:
    yield from ()
    return prepare(imputed(record), preparation)


def unit_of(record: Record, series: Series, preparation: Preparation) -> str:
    if preparation.log:
        return ""
    per = f" per {period_name(record.grid, series.step)}" if series.kind == "sum" else ""
    return f"{record.unit}{per}".strip()


def axis_of(record: Record, series: Series, preparation: Preparation) -> Axis:
    name = record.name or "Value"
    name = f"log {name}" if preparation.log else name
    name = f"Change in {name}" if preparation.difference or preparation.lag else name
    name = f"{name}, less season" if preparation.deseason else name
    name = f"{name}, detrended" if preparation.detrend else name
    return value_axis(replace(record, name=name, unit=unit_of(record, series, preparation)))


def described(record: Record, series: Series, preparation: Preparation) -> str:
    steps = (
        (preparation.log, "the log"),
        (preparation.deseason, "removing the season"),
        (preparation.lag, f"differences over {preparation.lag}"),
        (preparation.difference, "differences"),
        (preparation.detrend, "detrending"),
    )
    done = listed([words for chosen, words in steps if chosen])
    count, every = int(series.seen.sum()), period_name(record.grid, series.step)
    missing = 1 - count / (np.ptp(np.flatnonzero(series.seen)) + 1)
    gaps = f" with {percent(missing)} missing" if missing else ""
    after = f", after {done}" if done else ""
    return (
        f"This uses {counted(count, 'value')}, one every {every}{gaps}{after}.{bounds_note(record)}"
    )


def bounds_note(record: Record) -> str:
    """To follow another sentence, for the tools that work on `imputed` values."""
    count = bound_count(record)
    return f" Each bound ({count:,} in all) counts as the mean expected beyond its limit." * bool(
        count
    )


def digits_for(band: Band, index: int) -> int:
    """Enough significant figures to tell the ends of an interval apart."""
    size, width = abs(band.centre[index]), band.upper[index] - band.lower[index]
    return int(np.clip(np.log10(size / width + 1) + 2.5, 3, 12)) if width > 0 else 4


def value_digits(record: Record) -> int:
    """Enough significant figures to show the changes of a series that lies far from zero."""
    values = np.concatenate([per_step(source)[-10_000:] for source in record.active])
    size, span = np.abs(values).max(), np.ptp(values)
    return int(np.clip(np.log10(size / span) + 3.5, 4, 12)) if span else 4


def with_chance(band: Band, index: int, unit: str, level: float) -> str:
    """12.3 cm, with a 90% chance of 11.9 to 12.8"""
    digits = digits_for(band, index)
    lower, upper = number(band.lower[index], digits), number(band.upper[index], digits)
    centre = quantity(band.centre[index], unit, digits)
    return f"{centre}, with a {percent(level)} chance of {lower} to {upper}"


def has_seasons(study: Study) -> bool:
    return bool(study.loaded and study.loaded.seasons)


def season_words(grid: Grid, seasons: Iterable[float]) -> str:
    """a pattern that repeats every day and every week"""
    return "a pattern that repeats " + listed([f"every {period_name(grid, s)}" for s in seasons])


def preparation_group(settings: type, *, expert: bool = False) -> Group:
    """For a settings type with a `series` field."""
    controls = (
        Choice(
            "series.interval",
            "Rate",
            "These tools take one rate. Faster values are thinned or added up to it.",
            _rates,
            when=lambda study: len(_rates(study)) > 2,
        ),
        Tick("series.log", "Log", "Evens out swings that grow with the level."),
        Tick(
            "series.deseason",
            "Remove season",
            "Takes away the usual departure at each point of the day, week or year.",
            when=has_seasons,
        ),
        Tick("series.difference", "Difference", "Each value less the one before it."),
        Duration(
            "series.lag",
            "Difference over",
            "Each value less the one this long before it. One season removes a seasonal pattern.",
            blank="none",
        ),
        Tick("series.detrend", "Detrend", "Takes away the best straight line."),
    )
    return Group("Series", settings, controls, expert=expert)


def _rates(study: Study) -> Options:
    if study.loaded is None:
        return (_AUTOMATIC,)
    grid = study.loaded.grid
    intervals = sorted({source.interval for source in study.loaded.active})
    choices = [(grid.duration(steps), f"Every {period_name(grid, steps)}") for steps in intervals]
    return (_AUTOMATIC, *dict.fromkeys(choices))
