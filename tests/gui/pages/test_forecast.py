from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.band import Band
from engine.forecasting.backtests.backtest import Backtest
from engine.forecasting.backtests.scores import FIT, Scores
from engine.forecasting.exploring.series import rates
from engine.work import finish
from gui.analysis.memory import forget
from gui.analysis.section import Drag
from gui.analysis.study import Study
from gui.pages.forecast import backtest, effects, hidden_values, outlook, parts, published
from gui.pages.forecast.outlook_controls import ForecastSettings


@pytest.fixture(scope="module")
def study():
    """Twelve totals of three, then 36 single steps, with a season of 12."""
    noise = np.random.default_rng(0).normal(size=72)
    values = 100 + 20 * np.sin(np.arange(72) * np.pi / 6) + noise
    both = np.r_[values[:36].reshape(-1, 3).sum(axis=1), values[36:]]
    widths = np.repeat([3, 1], [12, 36])
    record = engine.Record.from_arrays(np.r_[2:36:3, 36:72], both, widths, "sum", period=12)
    return Study(record, fitted=engine.fit(record))


def columns(answer, title):
    table = next(table for table in answer.tables if table.title == title)
    return [column.values for column in table.columns]


def forecast(study, **settings):
    return finish(outlook.answer(study.with_settings(ForecastSettings(**settings))))


def test_a_length_of_time_counts_from_the_last_value(study):
    assert list(columns(forecast(study, until="3 steps"), "Forecast")[0]) == [72, 73, 74]


def test_the_hindcast_adds_up_and_the_forecast_keeps_the_season(study):
    answer = forecast(study, until="95")
    hindcast, (steps, centre, *_) = columns(answer, "Hindcast")[1], columns(answer, "Forecast")
    totals = study.record.sources[0].values
    np.testing.assert_allclose(hindcast[:36].reshape(-1, 3).sum(axis=1), totals)
    np.testing.assert_array_equal(steps, np.arange(72, 96))
    np.testing.assert_allclose(centre, 100 + 20 * np.sin(steps * np.pi / 6), atol=2.5)
    assert answer.lead.startswith("For step 72, expect ")
    assert " For step 95: " in answer.lead


def test_longer_periods_are_totals_unless_means_are_asked_for(study):
    for combine, expected in (("auto", 1200), ("mean", 100)):
        centre = columns(forecast(study, every="12", combine=combine), "Forecast")[1]
        np.testing.assert_allclose(centre, [expected] * 2, rtol=0.02)
    assert "partly observed" in forecast(study, every="50").notes[0]
    assert len(columns(forecast(study, every="80"), "Hindcast")[1]) == 0


def test_a_threshold_gives_chances_and_can_be_dragged(study):
    answer = forecast(study, until="83", threshold=114, paths=3)
    np.testing.assert_allclose(columns(answer, "Forecast")[-1], [0, 0, 1, 1, 1, *[0] * 7], atol=0.1)
    assert "at least once by then" in answer.lead
    names = [getattr(layer, "name", "") for layer in answer.figures[0].layers]
    assert names.count("Sample paths") == 3
    assert outlook.on_drag(study, answer, Drag("threshold", 90.5, 90.5)).threshold == 90.5


def test_the_forecast_shows_before_a_slow_hindcast(study, monkeypatch):
    monkeypatch.setattr(outlook, "_PATIENCE", -1)
    forget()
    (early,) = [step.partial for step in outlook.answer(study) if step.partial]
    assert np.isnan(columns(early, "Hindcast")[1]).all()
    assert early.lead == forecast(study).lead


def test_the_parts_add_up_to_the_values(study):
    _, trend, season, remainder = columns(
        finish(parts.answer(study)), "Trend, season and remainder"
    )
    np.testing.assert_allclose((trend + season + remainder)[36:72], study.record.sources[1].values)
    np.testing.assert_allclose(trend, 100, atol=2)


@pytest.mark.parametrize(
    ("errors", "lead"),
    [
        ((1, 2, 4), "The fit forecasts best, with 50% less error than the runner-up, the naive"),
        ((4, 1, 2), "A simple rule beats the fit: the naive rule has 75% less error."),
        ((4, 2, 1), "The ETS model beats the fit, with 75% less error, and so does the naive"),
        ((1, 2, 1), "No method wins beyond chance: the fit has about the same error as the ETS"),
    ],
)
def test_the_backtest_says_plainly_who_wins(study, errors, lead):
    names, ones = (FIT, "Naive", "ETS"), np.ones((3, 2))
    bands = {n: Band(e * ones, -ones, ones) for n, e in zip(names, errors, strict=True)}
    found = Backtest(rates(study.record)[0], np.array([30, 25, 20]), 3, Scores.of(0 * ones, bands))
    assert backtest._answer(study.record, found, False).lead.startswith(lead)
    assert "so far: 3 of 9" in backtest._answer(study.record, replace(found, planned=9), False).lead


def test_the_hindcast_test_names_its_margin(study):
    lead = finish(hidden_values.answer(study)).lead
    assert lead.startswith("Given one total every 3 steps, the hindcast has ")
    assert lead.endswith("less error than pro-rata shares.")


def test_each_cause_shows_its_effect_and_its_gain():
    noise, steps = np.random.default_rng(1).normal(size=(3, 90)), np.arange(90)
    record = engine.Record.from_arrays(steps, 3 * noise[0] + 0.3 * noise[1])
    others = [
        engine.Record.from_arrays(steps, noise[k], name=n) for k, n in ((0, "Rain"), (2, "Wind"))
    ]
    study = Study(record).with_indicators(others, ())
    answer = finish(effects.answer(replace(study, fitted=finish(study.fit_work()))))
    np.testing.assert_allclose(
        columns(answer, "Effects at each step")[1][:90], 3 * noise[0], atol=0.6
    )
    assert answer.results["gains"]["Rain"].share > 0.8
    assert answer.lead.startswith("The effect of Rain spans")
    assert "no effect of Wind" in answer.notes[0]


def test_the_table_is_benchmarked_or_says_that_it_is_not(study):
    slow, fast = study.record.sources
    years = fast.values.reshape(-1, 12).sum(axis=1) * [1.03, 1.05, 1.04]
    yearly = engine.Record.from_arrays([47, 59, 71], years, 12, "sum").sources[0]
    record = replace(study.record, sources=(slow, fast, yearly))
    study = Study(record, fitted=engine.fit(record))
    table = finish(published.series_table(study))
    _, status, seen, estimate, *_ = (column.values for column in table.columns)
    assert list(status[[35, 36, 71, 72]]) == ["hindcast", "observed", "observed", "forecast"]
    np.testing.assert_allclose(seen[36:72], fast.values)
    np.testing.assert_allclose(estimate[36:72].reshape(-1, 12).sum(axis=1), years)
    assert "here they are benchmarked" in forecast(study).notes[0]
    (note,) = forecast(study, benchmark=False).notes
    assert "not benchmarked" in note


def test_every_tab_draws(window, settle, study):
    window.document.load(study.with_settings(backtest.BacktestSettings(origins=1)))
    for key in ("forecast", "parts", "causes", "adjusted", "backtest", "hindcast-test"):
        view = window.show_section(key)
        settle()
        for tab in {item.tab for item in (*view.answer.figures, *view.answer.tables)}:
            view.view.show_tab(tab)
            view.grab()
            assert view.view.plots or view.view.tables
