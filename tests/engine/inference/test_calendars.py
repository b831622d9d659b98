import numpy as np
import pandas as pd
import pytest

from engine.errors import MultirateError
from engine.inference.causes import Causes
from engine.inference.model import calendars
from engine.inference.model.days import KINDS, country_named, proposed_country, regions
from engine.inference.model.rows import Rows
from engine.inference.model.transforms import Scaling
from engine.records.record import Grid, Record


def day(text):
    return int(np.datetime64(text, "D").astype(int))


def record_on(grid, length, kind="sum"):
    return Record.from_arrays(np.arange(length), np.arange(length) % 5 + 1.0, 1, kind, grid=grid)


def calendar_blocks(record, causes):
    return calendars.calendar_blocks(record, causes, Rows.of(record), Scaling())


def kinds_of(country, text):
    row = country_named(country).days(day(text), day(text)).kinds[0]
    return {name: value for name, value in zip(KINDS, row, strict=True) if value}


def test_days_are_told_apart():
    assert kinds_of("DE", "2023-04-10") == {"holiday": 1}
    assert kinds_of("DE", "2023-05-19") == {"day after": 1, "bridge day": 1}
    assert kinds_of("DE", "2021-10-03") == {"holiday on a weekend": 1}
    assert kinds_of("DE", "2023-12-28") == {"Christmas week": 1}
    assert kinds_of("DE", "2023-07-12") == kinds_of("IL", "2023-12-28") == {}


def test_a_regional_holiday_counts_as_its_share_of_the_country():
    assert kinds_of("au-vic", "2023-11-07") == {"holiday": 1}
    assert kinds_of("AU", "2023-11-07") == {"holiday": pytest.approx(1 / len(regions("AU")))}
    assert kinds_of("AU-NSW", "2023-11-07") == {}
    assert kinds_of("GB", "2023-04-10")["holiday"] == 0.75
    assert regions("AU")["VIC"] == "Victoria"


@pytest.mark.parametrize(
    ("zone", "country"),
    [("Europe/Berlin", "DE"), ("Australia/Melbourne", "AU-VIC"), ("+01:00", ""), ("", "")],
)
def test_a_zone_proposes_its_country(zone, country):
    assert proposed_country(zone) == country


@pytest.mark.parametrize(("code", "cause"), [("XX", "ISO"), ("DE-X", "BY"), ("DE", "need dates")])
def test_holidays_that_cannot_be_used_say_why(code, cause):
    with pytest.raises(MultirateError, match=cause):
        calendar_blocks(record_on(Grid(), 50), Causes(holidays=code))


def test_an_hourly_holiday_follows_the_local_clock():
    start = pd.Timestamp("2023-04-29", tz="Europe/Berlin").timestamp()
    record = record_on(Grid("second", 3600, start, "Europe/Berlin"), 200)
    (block,) = calendar_blocks(record, Causes(holidays="DE"))
    columns = block.columns(np.arange(200))
    assert np.flatnonzero(columns[:, 0]).tolist() == list(range(48, 72))
    assert columns.shape[1] == block.shapes.shape[1]


@pytest.mark.parametrize("months", [1, 3])
def test_trading_days_are_those_of_the_calendar(months):
    record = record_on(Grid("month", months, 12 * 45), 40)
    trading, easter = calendar_blocks(record, Causes())
    starts = np.datetime64("2015-01") + months * np.arange(41)
    days = starts.astype("datetime64[D]")
    working = np.busday_count(days[:-1], days[1:]) - np.diff(days).astype(int) * 5 / 7
    np.testing.assert_allclose(trading.columns(np.arange(40))[:, 0], working, atol=1e-12)
    by_year = easter.columns(np.arange(24 // months)).reshape(2, -1, 2)
    np.testing.assert_allclose(by_year.sum(axis=1), 0, atol=1e-12)
    assert by_year[1, 2 // months, 1] > 0.5 > 0 > by_year[0, 2 // months, 1]  # 27 March, 5 April
