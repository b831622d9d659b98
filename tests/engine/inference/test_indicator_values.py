import numpy as np
import pytest

import engine
from engine.errors import FitError
from engine.inference.model.indicator_values import IndicatorValues, known_by
from engine.records.record import Grid, Record

MONTHS, DAYS, QUARTERS = Grid("month", 1, 360), Grid("day", 1, 10957), Grid("month", 3, 360)


def series(values, grid, kind="point", first=0):
    return Record.from_arrays(first + np.arange(len(values)), values, 1, kind, grid=grid)


def never(record):
    raise AssertionError("Nothing is missing, so nothing needs a fit.")


def test_a_faster_indicator_is_summed_or_averaged_by_date():
    days = np.random.default_rng(0).gamma(1, size=366)
    target, edges = series(np.arange(12.0), MONTHS), [0, 31, 60, 91]
    totals = IndicatorValues(series(days, DAYS, "sum"), target, never)(0, 2)
    means = IndicatorValues(series(days, DAYS), target, never)(0, 2)
    np.testing.assert_allclose(totals, np.add.reduceat(days, edges)[:3])
    np.testing.assert_allclose(means, totals / np.diff(edges))


def test_a_slower_indicator_is_smooth_and_keeps_its_totals():
    totals = np.linspace(30, 100, 8)
    values = IndicatorValues(series(totals, QUARTERS, "sum"), series(np.ones(24), MONTHS), never)
    np.testing.assert_allclose(values(0, 23).reshape(8, 3).sum(axis=1), totals)
    assert (np.diff(values(0, 23)) > 0).all()
    np.testing.assert_allclose(values(7, 10), values(0, 23)[7:11])


def test_what_an_indicator_lacks_comes_from_its_own_fit():
    rng = np.random.default_rng(1)
    values = np.tile([0.0, 5, 10, 5], 20) + rng.normal(0, 0.1, 80)
    gappy = np.where((np.arange(80) >= 40) & (np.arange(80) < 48), np.nan, values)[:70]
    indicator = Record.from_arrays(np.arange(70), gappy, period=4)
    found = IndicatorValues(indicator, series(values, Grid()), engine.fit)
    np.testing.assert_allclose(found(0, 79), values, atol=0.5)
    assert np.flatnonzero(found.doubtful(0, 79)).tolist() == [*range(40, 48), *range(70, 80)]
    assert ((found.draws(0, 79, 20, 0).std(axis=0) > 1e-9) == found.doubtful(0, 79)).all()


def test_rain_to_come_is_the_usual_amount_and_not_the_usual_day():
    random = np.random.default_rng(2)
    rain = random.exponential(5, 300) * (random.random(300) < 0.3)
    ahead = IndicatorValues(series(rain, Grid()), series(rain, Grid()), engine.fit)(300, 339)
    assert ahead.mean() == pytest.approx(rain.mean(), rel=0.25)


def test_an_indicator_is_cut_to_what_was_known():
    assert known_by(series(np.ones(366), DAYS), series(np.ones(12), MONTHS), 3).length == 121
    assert known_by(series(np.ones(8), QUARTERS), series(np.ones(24), MONTHS), 19).length == 6
    assert known_by(series(np.ones(8), QUARTERS), series(np.ones(24), MONTHS), 4) is None


def test_an_indicator_of_other_years_is_refused():
    late = series(np.arange(20.0), MONTHS, first=100)
    with pytest.raises(FitError, match=r"May 2008.*too little in common"):
        _ = IndicatorValues(late, series(np.ones(24), MONTHS), never).span
