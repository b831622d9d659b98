import numpy as np
import pandas as pd
import pytest
from scipy import signal

import engine
from engine.errors import MultirateError
from engine.forecasting.exploring.series import rates
from engine.forecasting.models.regressors import aligned
from engine.forecasting.models.seasonal import harmonics
from engine.forecasting.outlook import passing, periods_to, predict, sample_paths
from engine.work import finish


def daily(folder, first, values, name="level"):
    path = folder / f"{name}.csv"
    frame = pd.DataFrame({"date": pd.date_range(first, periods=len(values)), name: values})
    frame.to_csv(path, index=False)
    return engine.read(path)[0]


@pytest.fixture(scope="module")
def fit():
    values = 20 + signal.lfilter([1], [1, -0.7], np.random.default_rng(0).normal(size=150))
    totals = values[:90].reshape(-1, 3).sum(axis=1)
    times, widths = np.r_[2:90:3, 90:150], np.repeat([3, 1], [30, 60])
    record = engine.Record.from_arrays(times, np.r_[totals, values[90:]], widths, "sum")
    return engine.fit(record, scale="linear")


def test_periods_follow_the_calendar(tmp_path):
    record = daily(tmp_path, "2023-12-15", np.arange(60.0))
    months, weeks = (periods_to(record, 80, every) for every in ("1 month", "1 week"))
    assert [record.grid.label(step) for step in months.starts] == [
        "1 Jan 2024",
        "1 Feb 2024",
        "1 Mar 2024",
    ]
    np.testing.assert_array_equal(months.widths, [31, 29, 31])
    assert record.grid.label(weeks.starts[0]) == "18 Dec 2023"  # a Monday
    assert weeks.starts[-1] <= 80 <= weeks.ends[-1]


def test_past_periods_are_the_observed_totals(fit):
    periods = periods_to(fit.record, 160, "6 steps")
    (band,) = finish(predict(fit, periods, (0.9,)))
    slow, fast = (source.values for source in fit.record.sources)
    totals = np.r_[slow.reshape(-1, 2).sum(axis=1), fast.reshape(-1, 6).sum(axis=1)]
    np.testing.assert_allclose(band.centre[:25], totals)
    np.testing.assert_allclose(band.upper[:25], totals, rtol=1e-3)


@pytest.mark.parametrize(("every", "combine"), [("", "sum"), ("5", "sum"), ("5", "mean")])
def test_bands_and_chances_agree_with_sample_paths(fit, every, combine):
    periods = periods_to(fit.record, 169, every, combine)
    periods = periods.take(np.flatnonzero(periods.ends >= 150))
    (band,), paths = finish(predict(fit, periods, (0.9,))), finish(sample_paths(fit, periods))
    inside = (band.lower < paths) & (paths < band.upper)
    np.testing.assert_allclose(inside.mean(axis=0), 0.9, atol=0.03)
    threshold = band.upper[-1]
    above, below = (finish(passing(fit, periods, paths, threshold, s)) for s in (True, False))
    assert above.each[-1] == pytest.approx(0.05, abs=1e-4)
    np.testing.assert_allclose(above.each + below.each, 1)
    assert above.so_far[-1] == pytest.approx((paths.max(axis=1) > threshold).mean(), abs=1e-3)


@pytest.mark.parametrize(
    ("last", "every", "words"),
    [(100, "", "where the data end"), (10**7, "", "at most"), (160, "0.2", "A period lasts")],
)
def test_impossible_forecasts_are_refused(fit, last, every, words):
    with pytest.raises(MultirateError, match=words):
        periods_to(fit.record, last, every)


def test_another_series_is_matched_by_date(tmp_path):
    own = daily(tmp_path, "2024-01-01", np.arange(10.0))
    other = daily(tmp_path, "2024-01-04", np.arange(20.0), "other")
    found = aligned(other, rates(own)[0], own.grid)
    np.testing.assert_array_equal(found, [np.nan] * 3 + list(range(7)))
    with pytest.raises(MultirateError, match="no values at the times"):
        aligned(daily(tmp_path, "2020-01-01", np.arange(9.0), "old"), rates(own)[0], own.grid)


def test_harmonics_span_every_pattern_of_a_short_season():
    columns = np.array([np.ones(8), *harmonics(np.arange(2, 24, 3), 12, 3, 3)])
    assert len(columns) == np.linalg.matrix_rank(columns) == 4
