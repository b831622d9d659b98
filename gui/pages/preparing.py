"""The controls that choose and transform one rate of the record, and the words for the result."""

from dataclasses import replace

from engine.forecasting.series import Series, prepare
from engine.forecasting.settings import Preparation
from engine.records.record import Record
from engine.work import Work
from gui.analysis.controls import Choice, Duration, Group, Options, Tick
from gui.analysis.study import Study
from gui.formats import counted, listed
from gui.plots.figure import Axis, value_axis
from gui.plots.series import period_name


def prepared(record: Record, preparation: Preparation) -> Work[Series]:
    yield from ()
    return prepare(record, preparation)


def unit_of(record: Record, series: Series, preparation: Preparation) -> str:
    if preparation.log:
        return ""
    per = f" per {period_name(record.grid, series.step)}" if series.kind == "sum" else ""
    return f"{record.unit}{per}".strip()


def axis_of(record: Record, series: Series, preparation: Preparation) -> Axis:
    name = record.name or "Value"
    name = f"log {name}" if preparation.log else name
    name = f"Change in {name}" if preparation.difference or preparation.lag else name
    name = f"{name}, detrended" if preparation.detrend else name
    return value_axis(replace(record, name=name, unit=unit_of(record, series, preparation)))


def described(record: Record, series: Series, preparation: Preparation) -> str:
    steps = (
        (preparation.log, "the log"),
        (preparation.lag, f"differences over {preparation.lag}"),
        (preparation.difference, "differences"),
        (preparation.detrend, "detrending"),
    )
    done = listed([words for chosen, words in steps if chosen])
    count, every = int(series.seen.sum()), period_name(record.grid, series.step)
    return f"This uses {counted(count, 'value')}, one every {every}" + (
        f", after {done}." if done else "."
    )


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
        return (("", "The fullest"),)
    grid = study.loaded.grid
    intervals = sorted({source.interval for source in study.loaded.active})
    choices = [(grid.duration(steps), f"Every {period_name(grid, steps)}") for steps in intervals]
    return (("", "The fullest"), *dict.fromkeys(choices))
