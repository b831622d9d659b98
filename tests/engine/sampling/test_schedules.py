import numpy as np
import pandas as pd
import pytest

import engine
from engine.records.grid import Grid
from engine.sampling.plans import Plan
from engine.sampling.savings import matching_intervals
from engine.sampling.schedules import lock_work, schedule_stamps, usual_intervals
from engine.work import finish


def dates(record, plan, horizon, start=None):
    return pd.to_datetime(schedule_stamps(record, plan, horizon, start), unit="s")


def test_the_usual_intervals_lie_around_the_present_one(well, weekly_fit, totals_fit):
    names = ["1 week", "2 weeks", "1 month", "3 months", "6 months"]
    assert list(usual_intervals(well[1], 1)) == names
    assert usual_intervals(well[1], 1)["1 week"] == 0.5
    assert list(usual_intervals(weekly_fit.record, 1))[:3] == ["1 day", "2 days", "1 week"]
    assert list(usual_intervals(totals_fit.record, 3).values())[:4] == [1, 3, 6, 12]


def test_weekly_visits_risk_the_weekends_bias(weekly_fit):
    lock = finish(lock_work(weekly_fit, 14))
    weekend = np.isin(lock.starts % 7, (1, 2))
    assert lock.cycle == 7
    assert lock.biases == pytest.approx(np.where(weekend, -5, 2), abs=0.5)
    assert lock.risk == pytest.approx(10**0.5, rel=0.1)
    assert finish(lock_work(weekly_fit, 6)) is None
    assert finish(lock_work(weekly_fit, Plan(7, rotating=True))) is None


def test_rotating_removes_the_bias_with_as_many_samples(weekly_fit):
    six, locked = engine.precision(weekly_fit, "mean", [6, 7], period=365.2425).centre
    rotating = engine.precision(weekly_fit, "mean", 7, period=365.2425, rotating=True).centre[0]
    assert locked == pytest.approx(10**0.5, rel=0.1)
    assert six / 2 < rotating < 2 * six < locked / 3
    visits = dates(weekly_fit.record, Plan(7, rotating=True), 49 * 7, start=1461)
    assert np.bincount(visits.day_of_week).tolist() == [7] * 7
    assert 5 <= np.diff(visits).min() / pd.Timedelta("1D") <= 9


def test_a_weekly_schedule_on_hours_rotates_through_hours_and_weekdays():
    record = engine.Record.from_arrays(np.arange(50), np.arange(50.0), grid=Grid("second", 3600))
    visits = dates(record, Plan(168, rotating=True), 168 * 168)
    assert len(set(zip(visits.day_of_week, visits.hour, strict=True))) >= 167
    assert visits.is_monotonic_increasing


@pytest.mark.parametrize("months", [1, 3, 12])
def test_a_monthly_schedule_keeps_its_day_of_the_month(weekly_fit, months):
    visits = dates(weekly_fit.record, months * 365.2425 / 12, 1461, start=1461 + 45)
    assert visits[0] == pd.Timestamp("2014-02-15")
    assert set(visits.day) == {15}
    assert len(visits) == 48 // months


def test_a_schedule_carries_on_from_the_last_reading(well):
    last = well[1].to_frame()["start"].iloc[-1]
    assert list((dates(well[1], 0.5, 2) - last).days) == [7, 14, 21, 28]


def test_a_daily_schedule_keeps_its_hour_when_the_clocks_change():
    grid = Grid("second", 3600, pd.Timestamp("2021-03-20 08:00").timestamp(), "Europe/Berlin")
    record = engine.Record.from_arrays(np.arange(25), np.arange(25.0), grid=grid)
    visits = dates(record, 24, 24 * 20).tz_localize("UTC").tz_convert("Europe/Berlin")
    assert set(visits.hour) == {9}


def test_half_the_error_of_independent_samples_saves_three_in_four():
    intervals = np.array([1.0, 2, 8, 16])
    matched = matching_intervals(intervals, intervals**0.5, intervals**0.5 / 2)
    assert matched == pytest.approx([4, 8, 16, 16])
    assert matching_intervals([1, 2], [0, 1], [0, 1.5]).tolist() == [1, 2]
