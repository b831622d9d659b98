"""What indicators and a calendar add to a fit's time, and the time of a long backtest."""

from collections.abc import Iterator

import numpy as np
from scipy import signal

import engine
from benchmarks.measure import Result, seconds
from engine.arrays import Floats
from engine.forecasting.backtests.backtest import backtest
from engine.inference.model.days import country_named
from engine.inference.settings import FitSettings
from engine.records.record import Grid, Record
from engine.work import finish
from gui.formats import quantity

_FIRST_DAY = 17_897  # 1 January 2019
_DAILY, _HOURLY = Grid("day", 1, _FIRST_DAY), Grid("second", 3600, 86_400 * _FIRST_DAY)


def run() -> Iterator[Result]:
    for count, grid in ((200, _DAILY), (10_000, _HOURLY)):
        yield _cost(*_load(count, grid))
    record = _load(10_000, _HOURLY)[0]
    time = seconds(lambda: finish(backtest(record, FitSettings())), 1)
    yield Result("A backtest of 10,000 hourly values", time, "s", at_most=5)


def _load(count: int, grid: Grid) -> tuple[Record, list[Record]]:
    """Demand with its days off. One indicator acts at once, one late, and one not at all."""
    steps, random = np.arange(count), np.random.default_rng(count)
    noise = signal.lfilter([0.4], [1, -0.9], random.normal(size=(4, count)))
    days = grid.stamps(steps) / 86_400
    whole = days.astype(int)
    holiday = country_named("DE").days(whole[0], whole[-1]).kind("holiday")[whole - whole[0]]
    off = np.maximum(holiday, (whole + 3) % 7 >= 5)
    daytime = np.sin(np.pi * (days + grid.seconds / 172_800)) ** 2
    values = 100 + (20 - 12 * off) * daytime + 2 * noise[0] + 3 * noise[1]
    values += signal.lfilter([0.5], [1, -0.9], noise[2])

    def record(series: Floats) -> Record:
        sources = Record.from_arrays(steps, series).sources
        return Record(sources, grid, seasons=grid.calendar_seasons(count))

    return record(values), [record(20 + series) for series in noise[1:]]


def _cost(record: Record, indicators: list[Record]) -> Result:
    plain = seconds(lambda: engine.fit(record))
    full = seconds(lambda: engine.fit(record, indicators=indicators, holidays="DE"))
    return Result(
        f"A fit of {record.length:,} values with three indicators and holidays, vs none",
        full / plain,
        "times",
        at_most=1.5,
        note=f"{quantity(1000 * full, 'ms')} against {quantity(1000 * plain, 'ms')}",
    )
