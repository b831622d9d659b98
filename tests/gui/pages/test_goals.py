"""The Decision page for each goal, against thinning the record by hand."""

from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.decisions.question import Question
from engine.decisions.target import Target
from engine.inference.causes import Shock
from engine.records.record import Grid, Record
from engine.work import finish
from gui.analysis.section import Click
from gui.analysis.study import Study
from gui.pages.decision import advice, schedule
from gui.pages.decision.costs import CostSettings
from gui.pages.decision.schedule import ScheduleSettings

DAYS = np.arange(4 * 365 + 1)
MEAN = Question("mean", candidates="6 days, 1 week, 1 month")


def wandering(seed=0):
    noise = np.random.default_rng(seed).standard_normal(len(DAYS) + 40)
    return 50 + 3 * np.convolve(noise, 0.7 ** np.arange(40))[40 : 40 + len(DAYS)]


def study_of(days, values):
    record = Record.from_arrays(days, values, grid=Grid("day"), unit="mg/l", period=7)
    return Study(record, fitted=engine.fit(record, scale="linear", trend="no"))


VALUES = wandering() - 6 * (DAYS % 7 == 3)  # on Sundays


@pytest.fixture(scope="module")
def daily():
    return study_of(DAYS, VALUES)


def ask(study, *settings):
    return finish(advice.answer(study.with_settings(*settings)))


def thinned(statistic, interval):
    years = VALUES[:-1].reshape(4, 365)
    misses = [statistic(years[:, k::interval]) - statistic(years) for k in range(interval)]
    return np.sqrt(np.mean(np.square(misses)))


@pytest.mark.parametrize(
    ("entries", "statistic"),
    [
        ({"aim": "mean"}, lambda x: x.mean(axis=1)),
        ({"aim": "total"}, lambda x: 365 * x.mean(axis=1)),
        ({"aim": "percentile", "percentile": 75}, lambda x: np.quantile(x, 0.75, axis=1)),
        ({"aim": "limit", "limit": 47, "side": "below"}, lambda x: 365 * (x < 47).mean(axis=1)),
    ],
)
def test_errors_are_in_the_figures_own_units(daily, entries, statistic):
    found = ask(daily, Question(candidates="10 days", **entries)).results
    assert found["typical_errors"][0] == 0
    assert found["replayed_errors"][1] == pytest.approx(thinned(statistic, 10), rel=0.1)
    assert found["typical_errors"][1] == pytest.approx(thinned(statistic, 10), rel=0.25)


def test_with_no_goal_each_goal_is_shown_and_a_click_chooses_one(daily):
    shown = ask(daily, replace(MEAN, aim=""))
    goals = shown.results["goals"]
    assert list(goals) == ["mean", "percentile", "limit", "reconstruct", "forecast", "trend"]
    assert len(shown.tables[0]) == 6
    assert (goals["mean"]["typical_errors"] == ask(daily, MEAN).results["typical_errors"]).all()
    click = Click(shown.figures[0].title, 7, 1, ("Yearly mean", 1, 7, 1))
    assert advice.on_click(daily, shown, click).aim == "mean"


def test_a_target_gives_the_slowest_rate_that_meets_it_or_none(daily):
    reach = ask(daily, MEAN, Target("1")).results["target_reach"]
    assert reach[1] < reach[2]  # six days go round the week
    for size, interval in (
        (0.5 * reach[1], "1 day"),
        (1.01 * reach[1], "6 days"),
        (1.01 * reach.max(), "1 month"),
    ):
        assert ask(daily, MEAN, Target(f"{size} mg/l")).results["target_interval"] == interval
    noisy = ask(daily, replace(MEAN, noise="20"), Target("0.1%"))
    assert noisy.results["target_interval"] is None
    assert noisy.lead.startswith("None of these rates gives the yearly mean within ±0.1%, 9 years")


def test_a_target_that_the_data_cannot_settle_gets_a_trial():
    slow = study_of(DAYS[::30], wandering()[::30])
    question = Question("mean", candidates="10 days")
    reach = ask(slow, question, Target("1")).results["target_reach"]
    answer = ask(slow, question, Target(str(0.97 * reach[0])))
    assert answer.results["target_trial_every"] == "2 days"
    assert "cannot yet tell whether sampling every 10 days" in " ".join(
        [answer.lead, *answer.notes]
    )
    assert ask(slow, question, Target(str(20 * reach[1]))).results["target_trial_every"] is None


def test_no_period_goes_without_a_sample_however_dear_samples_are(daily):
    question = replace(MEAN, candidates="1 month, 1 year, 2 years")
    for estimator in ("plain", "fit"):
        found = ask(daily, replace(question, estimator=estimator), CostSettings(1, 1, 1e6)).results
        assert found["best_interval"] == "1 year"
        assert found["typical_errors"][-1] == np.inf


def test_periods_that_the_present_rate_misses_get_the_own_estimate(daily):
    question = Question("mean", due="1 week", current="1 month")
    found = ask(daily, question, CostSettings(1, 1, 0.01)).results
    assert (found["estimator"], found["intervals"][0]) == ("fit", "1 day")
    assert found["plain_errors"][-1] == np.inf > found["typical_errors"][-1] > 0
    assert found["best_interval"] == "1 day"


def test_prices_rest_on_the_same_errors_as_a_target_and_count_calendar_samples(daily):
    answer = ask(daily, MEAN, CostSettings(1, 100, 2))
    errors, costs = answer.results["typical_errors"], answer.tables[0].columns[3].values
    samples = 365.2425 / np.array([1, 6, 7, 365.2425 / 12])
    assert costs[:4] == pytest.approx(10 * (100 * errors**2 + 2 * samples), rel=1e-4)


def test_a_cheap_logger_sets_the_break_even_price_of_visits(daily):
    costs = CostSettings(1, 1, 40, by_rate="1 day: 1")
    found = ask(daily, Question("reconstruct", candidates="2 days"), costs).results
    assert found["action"] == "keep"
    tie = found["break_even"][1]
    assert (tie.of, tie.under) == ("own sample", True)
    assert tie.price == pytest.approx(2 * (1 - found["typical_errors"][1] ** 2))


def test_a_target_does_not_trade_a_cheap_logger_for_dearer_visits(daily):
    logger = CostSettings(sample=40, by_rate="1 day: 1")
    assert ask(daily, MEAN, Target("50%"), logger).lead.startswith("Keep daily sampling")
    dear = replace(logger, by_rate="1 day: 2")
    assert ask(daily, MEAN, Target("50%"), dear).lead.startswith("Switch to monthly sampling")


def test_an_allowance_gives_the_chances_of_a_wrong_pass_or_fail(daily):
    limit = float(np.quantile(VALUES, 0.9))
    question = replace(MEAN, aim="limit", limit=limit, allowance="35 days")
    found = ask(daily, question).results
    wrong = found["wrong_pass"] + found["wrong_fail"]
    assert wrong[0] == 0 and 0.2 < wrong[-1] < 0.6
    assert found["target_interval"] == "1 day"
    assert (
        ask(daily, replace(question, allowance="200 days")).results["target_interval"] == "1 month"
    )


def test_a_limit_that_was_never_passed_is_not_called_exact_between_samples(daily):
    answer = ask(daily, replace(MEAN, aim="limit", limit=1000.0), Target("2"))
    assert "within ±0 days, 9 years in 10" in answer.lead


def test_a_locked_weekday_is_pointed_out_and_rotation_is_scored(daily):
    answer = ask(daily, MEAN)
    assert any("always falls on the same weekday" in note for note in answer.caveats)
    fixed = answer.results["typical_errors"][2]
    moved = ask(daily, replace(MEAN, rotating=True)).results["typical_errors"][2]
    assert moved < 0.5 * fixed


@pytest.mark.parametrize(("rotating", "weekdays"), [(False, 1), (True, 7)])
def test_the_schedule_lists_dates(daily, rotating, weekdays):
    chosen = ScheduleSettings("1 week", "2031-03-03", "20 weeks")
    study = daily.with_settings(replace(MEAN, rotating=rotating), chosen)
    _, dates, names = finish(schedule.answer(study)).tables[0].columns
    assert (len(dates.values), len(set(names.values))) == (20, weekdays)
    assert (dates.exported()[0], names.values[0]) == ("2031-03-03", "Monday")


def test_the_schedule_follows_the_advice(daily):
    study = daily.with_settings(MEAN, Target("50%"))
    assert finish(schedule.answer(study)).lead.startswith("Monthly sampling takes 12 samples")


def test_a_trend_is_stated_by_the_year(daily):
    question = Question("trend", candidates="1 month", trend_within="4 years")
    smallest = ask(daily, question).results["smallest_trends"]
    found = ask(daily, replace(question, trend=str(1.01 * smallest[0]))).results
    slope, span = 1.01 * smallest[0] / 365.2425, 4 * 365.2425
    power = engine.trend_power(daily.fit, slope, span, [1, 365.2425 / 12])
    assert found["powers"] == pytest.approx(power, abs=0.01)
    assert (found["target_interval"], found["years_needed"][0]) == ("1 day", pytest.approx(4, 0.03))
    share = f"{100 * 1.01 * smallest[0] / VALUES.mean()}%"
    assert ask(daily, replace(question, trend=share)).results["powers"] == pytest.approx(
        power, 0.02
    )


@pytest.mark.parametrize("aim", ["mean", "percentile", "reconstruct"])
def test_a_rates_error_depends_on_neither_the_other_candidates_nor_the_base_step(aim):
    values = wandering(1)[::14]
    record = Record.from_arrays(np.arange(len(values)), values, grid=Grid("day", 14.0))
    errors = []
    for own, candidates in ((record, "1 month"), (record.regrid("1 week"), "3 days, 1 month")):
        study = Study(own, fitted=engine.fit(own, "linear-bayes"))
        found = ask(study, Question(aim, candidates=candidates)).results
        errors.append(found["typical_errors"][-2:])
    assert errors[0] == pytest.approx(errors[1]) and errors[0].min() > 0


def test_the_headline_says_when_a_shock_that_came_again_would_reverse_the_advice():
    values = 100 + np.convolve(np.random.default_rng(2).standard_normal(190), 0.6 ** np.arange(30))
    values = values[30:190] - 25 * np.isin(np.arange(160), (100, 101, 102, 103))
    record = Record.from_arrays(np.arange(160), values, grid=Grid("month"))
    study = Study(record, fitted=engine.fit(record, scale="linear", shocks=(Shock(100, 103),)))
    question = Question("forecast", current="3 months", due="3 months", candidates="1 month")
    ratio = ask(study, question).results["break_even_sample_cost_per_error_cost"][0]
    answer = ask(study, question, CostSettings(1, 1, 2.5 * ratio))
    assert answer.lead.startswith("Keep quarterly")
    assert "monthly sampling would be best" in answer.lead
    assert "if shocks like those in the record came again" in answer.lead


def test_an_indicator_makes_fewer_samples_enough():
    rng, days, driver = np.random.default_rng(3), DAYS, wandering(4)
    values = driver + 0.3 * rng.standard_normal(len(days))
    record = Record.from_arrays(days[::7], values[::7], grid=Grid("day"))
    logger = Record.from_arrays(days, driver, grid=Grid("day"), name="Logger")
    study = Study(record, fitted=engine.fit(record, scale="linear", indicators=(logger,)))
    answer = ask(study, Question("reconstruct", candidates="2 weeks, 1 month"))
    assert answer.results["share_spared_by_indicators"][0] > 0.7
    assert any(
        note.startswith("With Logger, ") and "fewer samples" in note for note in answer.notes
    )


def test_a_record_of_one_weekday_does_not_vouch_for_that_weekday():
    study = study_of(DAYS[::14], VALUES[::14]).with_settings(Question("mean"))
    assert "cannot show whether that matters" in finish(schedule.answer(study)).lead
