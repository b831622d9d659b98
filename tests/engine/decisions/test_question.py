from dataclasses import replace

import numpy as np
import pytest

from engine.decisions.amounts import Amount
from engine.decisions.goal import Goal
from engine.decisions.lengths import name_of
from engine.decisions.problem import Problem
from engine.decisions.question import Question, allowance_for, before_trial, pose
from engine.errors import MultirateError
from engine.records.record import Grid, Record


def record_of(times, widths=1, kind="point", clock="month", step=1.0):
    values = np.random.default_rng(0).random(len(times))
    return Record.from_arrays(times, values, widths, kind, grid=Grid(clock, step))


def names(problem):
    lengths = (problem.goal.interval, problem.goal.lead, problem.current, *problem.candidates)
    return [name_of(problem.grid, steps) for steps in lengths]


QUARTERS_THEN_MONTHS = record_of(
    np.r_[2:84:3, 84:108], np.r_[np.full(28, 3), np.ones(24, int)], "sum"
)
FORTNIGHTS_THEN_DAYS = record_of(np.r_[0:1400:14, 1400:2000], clock="day")


def test_a_short_fast_stretch_is_a_trial_and_the_slow_rate_is_current():
    problem = pose(QUARTERS_THEN_MONTHS, Question())
    assert problem == Problem(Grid("month"), Goal(3, "sum", 1), 3, (1, 6, 12), "sum")
    assert [source.interval for source in before_trial(QUARTERS_THEN_MONTHS).active] == [3]


def test_a_long_fast_stretch_is_the_routine_and_slower_rates_are_offered():
    problem = pose(FORTNIGHTS_THEN_DAYS, Question())
    assert (problem.current, problem.candidates) == (1, (2, 7, 14, 30, 90))
    assert problem.goal == Goal(1, "point", 1)


def test_slow_data_alone_are_compared_with_a_rate_finer_than_their_grid():
    record = record_of(np.arange(60), kind="sum", step=3.0)
    problem = pose(record, Question())
    assert problem.grid.step_text == "1 month"
    assert names(problem)[:4] == ["3 months", "1 month", "3 months", "1 month"]
    assert before_trial(record) is None


@pytest.mark.parametrize("record", [QUARTERS_THEN_MONTHS, FORTNIGHTS_THEN_DAYS])
@pytest.mark.parametrize("step", [0.5, 0.1, "6 hours"])
@pytest.mark.parametrize("aim", ["forecast", "reconstruct", "mean"])
def test_a_finer_grid_asks_the_same_question(record, step, aim):
    one, two = (pose(each, Question(aim)) for each in (record, record.regrid(step)))
    assert one.grid.step_text == two.grid.step_text
    assert one == replace(two, grid=one.grid)


def test_a_grid_finer_than_undated_readings_offers_its_own_step():
    problem = pose(record_of(np.arange(0, 150, 3), clock="number"), Question())
    assert (problem.grid.step, problem.current, problem.candidates) == (1, 3, (1, 6, 9, 12))


def test_totals_and_means_keep_their_size_on_a_finer_grid():
    halves = Question(due="1 week", kind="sum", candidates="12 hours")
    assert pose(FORTNIGHTS_THEN_DAYS, halves).goal == Goal(14, "sum", 2, scale=0.5)
    quarters = record_of(np.arange(60), kind="sum", step=3.0)
    assert pose(quarters, Question("mean")).goal == Goal(12, "mean", 0, scale=3)
    with pytest.raises(MultirateError, match="holds totals"):
        pose(quarters, Question(kind="point"))


def test_months_stay_in_line_on_a_daily_grid():
    question = Question(due="1 year", candidates="1 month, 3 months")
    problem = pose(FORTNIGHTS_THEN_DAYS, question)
    assert [problem.goal.interval / rate for rate in problem.candidates] == [12, 4]


def test_each_aim_has_its_own_goal():
    assert pose(FORTNIGHTS_THEN_DAYS, Question("reconstruct")).goal == Goal(1, "point", None)
    assert pose(FORTNIGHTS_THEN_DAYS, Question("mean")).goal == Goal(360, "mean", 0)


@pytest.mark.parametrize(
    "entries",
    [
        {"due": "0 days"},
        {"candidates": "1 week, soon"},
        {"candidates": "1 second"},
        {"current": "1e999"},
        {"lead": "1e999"},
        {"lead": "500 years"},
        {"aim": "mean", "due": "1 week", "current": "1 month", "estimator": "plain"},
        {"aim": "percentile", "percentile": 100},
        {"noise": "-1"},
        {"noise": "5 days: 2%"},
        {"noise": "nan"},
        {"delay": "1e999"},
        {"due": "150 years"},
        {"candidates": ", ".join(f"{days} days" for days in range(2, 30))},
    ],
)
def test_impossible_questions_are_refused(entries):
    with pytest.raises(MultirateError):
        pose(FORTNIGHTS_THEN_DAYS, Question(**entries))


def intervals(record, **entries):
    problem = pose(record, Question(**entries))
    return [name_of(problem.grid, steps) for steps in problem.intervals]


def test_the_usual_intervals_lie_around_the_present_one_and_never_under_a_day():
    fortnights, days = record_of(np.arange(200), clock="day", step=14.0), FORTNIGHTS_THEN_DAYS
    assert intervals(fortnights, aim="mean") == [
        "1 week", "2 weeks", "1 month", "3 months", "6 months",
    ]  # fmt: skip
    assert intervals(days, aim="reconstruct")[0] == "1 day"
    assert intervals(record_of(np.arange(90), kind="sum"))[0] == "1 month"


def test_one_day_in_six_is_offered_only_where_weekdays_differ():
    days = np.arange(700)
    noise = np.random.default_rng(0).standard_normal(700)
    for weekend, offered in ((0, False), (2, True)):
        record = Record.from_arrays(days, noise + weekend * (days % 7 > 4), grid=Grid("day"))
        assert ("6 days" in intervals(record, aim="mean")) == offered


def test_the_grid_does_not_depend_on_the_candidates():
    record = record_of(np.arange(200), clock="day", step=14.0)
    grids = {pose(record, Question("mean", candidates=c)).grid for c in ("", "1 month", "3 days")}
    assert [grid.step_text for grid in grids] == ["1 day"]


def test_the_lead_is_among_the_rates_asked_about():
    months = record_of(np.arange(90), kind="sum")
    for candidates, lead in (("1 month", 1), ("6 months", 3)):
        question = Question(current="3 months", due="3 months", candidates=candidates)
        assert pose(months, question).goal.lead == lead


def test_a_survey_split_over_more_periods_has_larger_errors():
    question = Question(candidates="1 month, 1 year", noise="2%, 1 year: 5", split=True)
    noises = dict(pose(QUARTERS_THEN_MONTHS, question).noises)
    assert noises[1].size == pytest.approx(0.02 * 3**0.5)
    assert (noises[3], noises[12]) == (Amount(0.02, True), Amount(5))
    totals = dict(pose(QUARTERS_THEN_MONTHS, replace(question, noise="6")).noises)
    assert 3 * totals[1].size ** 2 == pytest.approx(totals[3].size ** 2)


def test_a_delay_counts_whole_steps_and_may_differ_by_rate():
    question = Question(candidates="1 month", delay="1 week, 3 months: 2 months")
    assert pose(QUARTERS_THEN_MONTHS, question).delays == ((1, 1), (3, 2))


@pytest.mark.parametrize("text", ["35", "35 days", "5 weeks", "35 days a year", "9.5827%"])
def test_an_allowance_is_a_time_or_a_share(text):
    question = Question("limit", allowance=text)
    problem = pose(FORTNIGHTS_THEN_DAYS, question)
    assert allowance_for(FORTNIGHTS_THEN_DAYS, question, problem) == pytest.approx(35, rel=1e-4)
