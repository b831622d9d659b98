import numpy as np
import pytest

from engine.decisions.defaults import name_of
from engine.decisions.goal import Goal
from engine.decisions.question import Problem, Question, before_trial, pose
from engine.errors import MultirateError
from engine.records.record import Grid, Record


def record_of(times, widths=1, kind="point", clock="month", step=1.0):
    values = np.random.default_rng(0).random(len(times))
    return Record.from_arrays(times, values, widths, kind, grid=Grid(clock, step))


def names(record, problem):
    lengths = (problem.goal.interval, problem.goal.lead, problem.current, *problem.candidates)
    return [name_of(record, steps, problem.refinement) for steps in lengths]


QUARTERS_THEN_MONTHS = record_of(
    np.r_[2:84:3, 84:108], np.r_[np.full(28, 3), np.ones(24, int)], "sum"
)
FORTNIGHTS_THEN_DAYS = record_of(np.r_[0:1400:14, 1400:2000], clock="day")


def test_a_short_fast_stretch_is_a_trial_and_the_slow_rate_is_current():
    problem = pose(QUARTERS_THEN_MONTHS, Question())
    assert problem == Problem(1, Goal(3, "sum", 1), 3, (1, 6, 12), "sum")
    assert [source.interval for source in before_trial(QUARTERS_THEN_MONTHS).active] == [3]


def test_a_long_fast_stretch_is_the_routine_and_slower_rates_are_offered():
    problem = pose(FORTNIGHTS_THEN_DAYS, Question())
    assert (problem.current, problem.candidates) == (1, (2, 7, 14, 30, 90))


def test_slow_data_alone_are_compared_with_a_rate_finer_than_their_grid():
    record = record_of(np.arange(60), kind="sum", step=3.0)
    problem = pose(record, Question())
    assert problem.refinement == 3
    assert names(record, problem)[:4] == ["3 months", "1 month", "3 months", "1 month"]
    assert before_trial(record) is None


@pytest.mark.parametrize("record", [QUARTERS_THEN_MONTHS, FORTNIGHTS_THEN_DAYS])
def test_a_finer_grid_asks_the_same_question(record):
    finer = record.regrid(0.5)
    assert names(finer, pose(finer, Question())) == names(record, pose(record, Question()))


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
        {"candidates": ", ".join(f"{days} days" for days in range(2, 30))},
    ],
)
def test_impossible_questions_are_refused(entries):
    with pytest.raises(MultirateError):
        pose(FORTNIGHTS_THEN_DAYS, Question(**entries))
