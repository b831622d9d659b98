"""`allocate` on fits, and the neighbours that it finds."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.signal import lfilter

import engine
from engine import MultirateError, Record
from engine.networks.neighbours import Anomalies, explained, find_neighbours
from engine.work import finish

INTERVALS = [2, 5, 10, 20]


def wander(seed, length=600, memory=0.95):
    return lfilter([1], [1, -memory], np.random.default_rng(seed).standard_normal(length))


def record_of(values, times=None, **options):
    times = np.arange(len(values)) if times is None else times
    return Record.from_arrays(times, values[times], **options)


@pytest.fixture(scope="module")
def fits():
    series = wander(0), wander(0) + 0.15 * wander(1), 3 * wander(2)
    return [engine.fit(record_of(values)) for values in series]


@pytest.mark.parametrize("goal", ["fill", "mean"])
def test_it_equals_exhaustive_search_over_the_errors_of_precision(fits, goal):
    costs, weights, budget = np.array([1, 3, 2]), np.array([5, 1, 1]), 75
    errors = np.array([engine.precision(fit, goal, INTERVALS, period=100).centre for fit in fits])
    choices = np.array(list(product(range(4), repeat=3)))
    choices = choices[(100 * costs / np.take(INTERVALS, choices)).sum(axis=1) <= budget]
    best = choices[(errors[range(3), choices] ** 2 @ weights).argmin()]
    plan = engine.allocate(
        fits, goal, INTERVALS[::-1], budget, sample_costs=costs, weights=weights, period=100
    )
    assert plan.intervals.tolist() == np.take(INTERVALS, best).tolist()
    assert plan.errors == pytest.approx(errors[range(3), best])


@pytest.mark.parametrize("goal", ["fill", "total", "percentile", "exceedance", "forecast"])
def test_quick_errors_are_near_the_simulated_ones_and_need_no_paths(fits, goal):
    options = {"period": 50, "threshold": 0.0, "delay": 2}
    intervals, fresh = [1, *INTERVALS, 60], [replace(fit) for fit in fits]
    for fit in fresh:
        fit.__dict__["paths_work"] = None
    quick = engine.allocate(fresh * 10, goal, intervals, 500, **options).network.errors[:3]
    slow = engine.allocate(fits, goal, intervals, 50, **options).network.errors
    assert quick == pytest.approx(slow, rel=0.3)


def test_quick_errors_allow_for_gaps_and_leave_slow_records_to_the_fit(fits):
    steps = np.arange(600)
    gappy, slow = (engine.fit(record_of(wander(0), t)) for t in (steps[steps % 50 > 3], steps[::5]))
    errors = engine.allocate(
        [fits[0], gappy, slow], "fill", INTERVALS, 1, quick=True
    ).network.errors
    assert errors[1] == pytest.approx(errors[0], rel=0.1)
    assert errors[2] == pytest.approx(engine.precision(slow, "fill", INTERVALS).centre)


def test_targets_limits_and_relative_errors(fits):
    plan = engine.allocate(fits, "fill", INTERVALS, target=0.35, relative="spread")
    assert (plan.errors <= 0.35).all()
    assert np.ptp(np.searchsorted(INTERVALS, plan.intervals)) <= 1
    plan = engine.allocate(fits, "fill", INTERVALS, 0.5, longest=[5, 20, 20], shortest=5)
    assert plan.intervals.tolist() == [5, 10, 5]


def test_the_error_promised_with_a_neighbour_comes_true(fits):
    plan = engine.allocate(fits[:2], "fill", INTERVALS, 0.55, neighbours=True, current=2)
    helper, site = np.argsort(plan.intervals)
    assert (plan.intervals[[helper, site]].tolist(), plan.leans_on[site]) == ([2, 20], helper)
    steps = np.arange(20_001)
    shared = wander(5, len(steps))
    series = shared, shared + 0.15 * wander(6, len(steps))

    def filled(values, interval):
        return np.interp(steps, steps[::interval], values[::interval])

    indicator = filled(series[helper], 2)
    estimate = indicator + filled(series[site] - indicator, 20)
    assert plan.errors[site] == pytest.approx(np.std(estimate - series[site]), rel=0.25)


def test_a_shared_season_or_trend_makes_no_neighbours():
    steps = np.arange(1500)
    shared = 20 * np.sin(2 * np.pi * steps / 100) + 0.1 * steps
    sites = [Anomalies.of(record_of(shared + wander(s, 1500), period=100)) for s in range(12)]
    assert (finish(find_neighbours(sites, np.array([4.0, 16, 50]))).sites == -1).all()


def test_a_lone_site_has_no_neighbours():
    site = Anomalies.of(record_of(wander(0)))
    assert (finish(find_neighbours([site], np.array([4.0, 16]))).sites == -1).all()


def test_the_share_explained_is_the_squared_correlation_and_needs_visits_to_show_it():
    first, second = wander(0, 8000), wander(0, 8000) + wander(1, 8000)
    site = Anomalies.of(record_of(first, np.arange(0, 8000, 4)))
    shares = explained(site, Anomalies.of(record_of(second)), np.array([4.0, 8, 16]))
    assert shares == pytest.approx([0, 0.5, 0.5], abs=0.06)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"budget": 0.01}, "cheapest plan costs 0.15"),
        ({"budget": None}, "either a budget or a target"),
        ({"budget": 1, "weights": [1, 2]}, "one for each site"),
        ({"budget": 1, "sample_costs": -1}, "zero or more"),
        ({"budget": 1, "longest": 1}, "outside its limits"),
    ],
)
def test_what_cannot_be_planned_is_refused_with_the_cause(fits, options, words):
    with pytest.raises(MultirateError, match=words):
        engine.allocate(fits, "fill", INTERVALS, **options)
