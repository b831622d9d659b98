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
from gui.pages.data import overview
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
    assert "for step 72, and >99% at least once by step " in forecast(study, threshold=114).lead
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
    study = replace(study, fitted=finish(study.fit_work()))
    answer = finish(effects.answer(study))
    np.testing.assert_allclose(
        columns(answer, "Effects at each step")[1][:90], 3 * noise[0], atol=0.6
    )
    assert answer.results["gains"]["Rain"].share > 0.8
    assert answer.lead.startswith("The effect of Rain spans")
    assert "no effect of Wind" in answer.notes[0]
    assert finish(parts.answer(study)).lead.startswith("Apart from Rain, the ")
    note = finish(overview.answer(study)).notes[-1]
    assert note.startswith(
        "The fit allows for Rain acting at once. The data show no effect of Wind"
    )


def test_the_table_is_benchmarked_or_says_that_it_is_not(study):
    slow, fast = study.record.sources
    years = fast.values.reshape(-1, 12).sum(axis=1) * [1.03, 1.05, 1.04]
    yearly = engine.Record.from_arrays([47, 59, 71], years, 12, "sum").sources[0]
    record = replace(study.record, sources=(slow, fast, yearly))
    study = Study(record, fitted=engine.fit(record))
    table = finish(published.series_table(study))
    _, status, seen, estimate, *_ = (column.values for column in table.columns)
    assert list(status[[35, 36, 71, 72]]) == ["hindcast", *["benchmarked"] * 2, "forecast"]
    np.testing.assert_allclose(seen[36:72], fast.values)
    np.testing.assert_allclose(estimate[36:72].reshape(-1, 12).sum(axis=1), years)
    assert "here they are benchmarked" in forecast(study).notes[0]
    (note,) = forecast(study, benchmark=False).notes
    assert "not benchmarked" in note


def dated(tmp_path, name, step, values):
    times = np.datetime64("2021-01-04T00") + np.arange(len(values)) * np.timedelta64(step, "h")
    rows = [f"{time}:00,{value:.3f}" for time, value in zip(times, values, strict=True)]
    (path := tmp_path / "series.csv").write_text("\n".join([f"time,{name}", *rows]))
    record = engine.read(path)[0]
    return Study(record, fitted=engine.fit(record, method="linear-bayes"))


@pytest.mark.parametrize(
    ("name", "hours", "every", "label", "unit"),
    [
        ("Rain (mm)", 24, "1 month", "May 2021", "mm per month"),
        ("Rain (mm)", 1, "1 day", "9 Jan 2021", "mm per day"),
        ("Rain (mm)", 24, "4 weeks", "19 Apr 2021 to 16 May 2021", "mm per 28 days"),
        ("Head (m)", 168, "1 year", "2023", "m"),
        ("Rain (mm)", 168, "1 month", "3 Apr 2023 to 24 Apr 2023", "mm per 4.33 weeks"),
    ],
)
def test_periods_are_named_by_the_calendar(tmp_path, name, hours, every, label, unit):
    values = np.random.default_rng(0).uniform(1, 9, 120)
    answer = forecast(dated(tmp_path, name, hours, values), every=every)
    assert answer.lead.startswith(f"For {label}, expect")
    assert answer.results["unit"] == unit


def test_tables_show_the_changes_of_a_series_far_from_zero(tmp_path):
    study = dated(tmp_path, "Head (m)", 24, 1204 + np.random.default_rng(0).uniform(size=60))
    whole = finish(published.answer(study))
    assert whole.lead.startswith("With no season to remove")
    for table, place in ((forecast(study).tables[1], 1), (whole.tables[0], 2)):
        shown = [float(table.columns[place].text(row).replace(",", "")) for row in range(60)]
        np.testing.assert_allclose(shown, study.record.sources[0].values, rtol=0, atol=0.006)


def test_the_table_tells_a_limit_from_a_measurement():
    values, sides = np.random.default_rng(0).uniform(1, 9, 30), np.r_[-1, 0, 1, [0] * 27]
    record = engine.Record.from_arrays(np.arange(30), values, censored=sides)
    table = finish(published.series_table(Study(record, fitted=engine.fit(record))))
    assert list(table.columns[1].values[:3]) == ["below limit", "observed", "above limit"]


def test_the_adjusted_series_opens_on_the_latest_values_however_far_the_forecast(study):
    for figure in finish(published.answer(study.with_settings(ForecastSettings("400")))).figures:
        first, last = figure.x.limits
        assert first < 50 < 72 < last < 200


def test_every_tab_draws(window, settle, study):
    window.document.load(study.with_settings(backtest.BacktestSettings(origins=1)))
    for key in ("forecast", "parts", "causes", "adjusted", "backtest", "hindcast-test"):
        view = window.show_section(key)
        settle()
        for tab in {item.tab for item in (*view.answer.figures, *view.answer.tables)}:
            view.view.show_tab(tab)
            view.grab()
            assert view.view.plots or view.view.tables


def test_a_slight_season_is_drawn_on_the_scale_of_the_remainder():
    noise = np.random.default_rng(1).normal(size=120)
    record = engine.Record.from_arrays(np.arange(120), noise, period=12)
    answer = finish(parts.answer(Study(record, fitted=engine.fit(record))))
    assert "Any season is slight" in answer.lead
    assert answer.figures[1].y.limits == pytest.approx((-noise.std(), noise.std()), rel=0.1)
