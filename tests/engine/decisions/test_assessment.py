import numpy as np
import pytest

import engine
from engine.decisions.amounts import Amount
from engine.decisions.assessment import outlook_for, promises_for
from engine.decisions.due_values import DueValues
from engine.decisions.goal import Goal
from engine.decisions.problem import Problem
from engine.decisions.target import within_target
from engine.records.record import Grid
from engine.sampling.axis import Axis
from engine.sampling.plans import Plan, Schedule
from engine.sampling.results import DRAWS, Promise, Promises
from engine.work import finish


@pytest.mark.parametrize(
    ("goal", "interval", "pooled", "variance"),
    [
        (DueValues(3, 1, 1), 1, False, 1),  # the last value
        (DueValues(3, 1, 1), 3, False, 3),  # the last due value
        (DueValues(3, 1, 4), 3, False, 6),
        (DueValues(3, 3, 1), 1, True, 1 / 9),  # two of the three steps are known
        (DueValues(3, 3, 1), 3, True, 19 / 9),  # the change in the mean of three
        (DueValues(2, 1, None), 4, False, 1 / 2),  # a bridge, at every second due date
        (DueValues(6, 6, None), 3, True, 0),
    ],
)
def test_plain_due_values_of_a_random_walk(goal, interval, pooled, variance):
    walks = np.random.default_rng(0).standard_normal((100, 600)).cumsum(axis=1)
    schedule = Schedule.of(Plan(interval, pooled=pooled), Axis(Grid(), 0, 600, 0))
    truths, estimates, _ = goal.cases(walks, schedule, schedule.take(walks))
    assert np.nanmean((estimates - truths) ** 2) == pytest.approx(variance, rel=0.04, abs=1e-12)


@pytest.mark.parametrize("lead", [None, 1])
def test_due_dates_may_be_further_apart_than_the_record_is_long(slow_fit, lead):
    aim = "forecast" if lead else "reconstruct"
    problem = Problem(Grid(), Goal(300, "mean", lead), 2, (4,), "point", aim, "plain")
    fast, slow = finish(promises_for(slow_fit, problem)).errors
    assert 0 < fast < slow < 0.2


def test_prices_and_trials_rest_on_the_promised_errors(slow_fit):
    problem = Problem(Grid(), Goal(8, "mean", 0), 2, (1, 4, 16), "point", "mean", "plain")
    errors = finish(promises_for(slow_fit, problem)).errors
    outlook = finish(outlook_for(slow_fit, problem, trials=True))
    assert outlook.intervals == (1, 2, 4) and errors[3] == np.inf
    assert outlook.errors() == pytest.approx(errors[:3])
    # A long burst tells the draws apart, so beliefs follow the errors of the draw behind each run.
    beliefs, draws = outlook.trials[0].beliefs[:, -1], len(outlook.variances)
    gains = outlook.variances[:, 1] - outlook.variances[:, 0]
    assert np.corrcoef((beliefs[1] - beliefs[0])[:draws], gains)[0, 1] > 0.5


def test_a_trials_chance_of_settling_a_target_matches_simulation():
    rng, doubt, spread, horizon = np.random.default_rng(0), 0.5, 0.1, 1000.0
    squares = np.exp(2 * doubt * rng.standard_normal(DRAWS))
    misses, error = rng.standard_normal(4000) * squares.mean() ** 0.5, squares.mean() ** 0.5
    promise = Promise(Plan(8), error, squares, squares**0.5, spread, horizon, misses + 50, misses)
    problem = Problem(Grid(), Goal(1, "point", None), 8, (), "point", "reconstruct", "plain")
    verdict = within_target(problem, Promises((promise,)), Amount(1.645), 0.9)
    assert (verdict.rate, verdict.safe) == (None, None)
    assert verdict.chances[0] == pytest.approx(0.5, abs=0.06)

    noise = spread * (horizon / verdict.trial.length) ** 0.5
    seen = rng.normal(0, np.hypot(doubt, noise), 100_000)
    sd = (doubt**-2 + noise**-2) ** -0.5
    settled = np.mean(np.abs(seen * sd**2 / noise**2) > 0.8416 * sd)
    assert verdict.trial.chance == pytest.approx(settled, abs=0.04)
    assert verdict.trial.likely


def test_own_forecasts_of_a_skewed_series_are_promised_what_they_realise(autoregression):
    rng = np.random.default_rng(1)
    series = np.exp(0.35 * autoregression(0.8, 800, rng))
    fit = engine.fit(engine.Record.from_arrays(np.arange(800), series), scale="log", trend="no")
    problem = Problem(Grid(), Goal(4, "point", 1), 4, (1,), "point")
    errors = finish(promises_for(fit, problem)).errors
    assert finish(outlook_for(fit, problem)).errors() == pytest.approx(errors)
    logs = 0.35 * autoregression(0.8, 200_000, rng)
    for error, age in zip(errors, (1, 4), strict=True):
        doubt = 0.35**2 * (1 - 0.8 ** (2 * age)) / (1 - 0.8**2)
        misses = np.exp(logs[age:]) - np.exp(0.8**age * logs[:-age] + doubt / 2)
        assert error == pytest.approx(np.sqrt(np.mean(misses**2)), rel=0.2)
