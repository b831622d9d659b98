"""Shrinkage brings errors nearer the truth, and keeps plans from chasing noise."""

from types import SimpleNamespace

import numpy as np
import pytest

from engine.networks.knapsack import least_loss, total
from engine.networks.shrinkage import doubt_of, shrunk

INTERVALS = np.array([7.0, 14, 21, 30, 42, 61, 91])


def drawn(rng, real, doubt, sites=12):
    truth = rng.lognormal(0, real, (sites, 1)) * INTERVALS**0.5
    return truth, truth * rng.lognormal(0, doubt, (sites, 1)), np.full(sites, doubt**2)


@pytest.mark.parametrize(("real", "at_most"), [(0.05, 0.93), (1.0, 1.005)])
def test_plans_gain_where_sites_are_alike_and_lose_nothing_where_they_differ(real, at_most):
    rng, costs, losses = np.random.default_rng(0), np.tile(1 / INTERVALS, (12, 1)), []
    for _ in range(100):
        truth, seen, doubts = drawn(rng, real, 0.4)
        plans = (least_loss(costs, e**2, 12 / 30) for e in (seen, shrunk(INTERVALS, seen, doubts)))
        losses.append([total(truth**2, plan) / (truth[:, 3] ** 2).sum() for plan in plans])
    before, after = np.mean(losses, axis=0)
    assert after <= at_most * before


def test_sure_zero_and_unknown_errors_stay_and_units_do_not_matter():
    _, seen, doubts = drawn(np.random.default_rng(0), 0.3, 0.3)
    doubts[0], seen[:, 0], seen[1, 3], seen[2, 6] = 0, 0, np.nan, np.inf
    found = shrunk(INTERVALS, seen, doubts)
    assert found[0] == pytest.approx(seen[0])
    assert (found[:, 0] == 0).all() and np.isnan(found[1, 3]) and found[2, 6] == np.inf
    assert np.log(found[:, 4]).std() < 0.9 * np.log(seen[:, 4]).std()
    assert shrunk(INTERVALS, 1e3 * seen, doubts) == pytest.approx(1e3 * found, nan_ok=True)
    assert (shrunk(INTERVALS, seen[3:8], doubts[3:8]) == seen[3:8]).all()


def test_the_doubt_is_the_variance_of_the_log():
    squares = np.random.default_rng(0).lognormal(0, 0.3, 10_000) ** 2
    promises = [SimpleNamespace(error=size, squares=size * squares) for size in (0, 2, np.inf)]
    assert doubt_of(promises) == pytest.approx(0.09, rel=0.05)
