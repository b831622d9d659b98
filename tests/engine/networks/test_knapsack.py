"""The knapsack against exhaustive search and a mixed-integer solver."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from engine.networks.knapsack import frontier, least_loss, total


def tables(rng, rows, options):
    intervals = np.sort(rng.choice([1, 7, 14, 30, 61, 91, 182, 365], options, replace=False))
    prices = rng.choice([np.ones(rows), rng.lognormal(0, 1, rows), rng.integers(0, 3, rows)])
    losses = rng.lognormal(0, 1, (rows, 1)) * intervals ** rng.uniform(0, 2, (rows, 1))
    losses *= rng.lognormal(0, rng.choice([0, 1]), losses.shape)
    losses[:, 1:][rng.random((rows, options - 1)) < 0.15] = np.inf
    if rng.random() < 0.2:
        losses[:] = losses[0]
    return prices[:, None] * 365 / intervals, losses * 10.0 ** rng.integers(-12, 12)


@pytest.mark.parametrize("swapped", [False, True])
def test_it_equals_exhaustive_search(swapped):
    rng = np.random.default_rng(0)
    for _ in range(400):
        rows, options = rng.integers(1, 7), rng.integers(1, 6)
        costs, losses = tables(rng, rows, options)[:: -1 if swapped else 1]
        choices = np.array(list(product(range(options), repeat=rows)))
        spent, lost = (table[np.arange(rows), choices].sum(axis=1) for table in (costs, losses))
        budget = rng.choice(spent[np.isfinite(spent)]) * rng.choice([1, 0.9, 1.1])
        best = lost[spent <= budget * (1 + 1e-9)].min(initial=np.inf)
        if (chosen := least_loss(costs, losses, budget)) is None:
            assert best == np.inf
        else:
            assert total(costs, chosen) <= budget * (1 + 2e-9)
            assert total(losses, chosen) == pytest.approx(best, rel=1e-9, abs=0)


@pytest.mark.parametrize("seed", range(4))
def test_it_equals_a_mixed_integer_solver_on_larger_networks(seed):
    costs, losses = tables(np.random.default_rng(seed), 60, 6)
    budget, allowed = 1.7 * frontier(costs, losses).costs[0], np.isfinite(losses)
    losses /= np.median(losses[allowed])
    solved = milp(
        np.where(allowed, losses, 0).ravel(),
        constraints=[
            LinearConstraint(np.kron(np.eye(60), np.ones(6)), 1, 1),
            LinearConstraint(costs.ravel(), 0, budget),
        ],
        integrality=1,
        bounds=Bounds(0, allowed.ravel()),
        options={"mip_rel_gap": 0},
    )
    assert total(losses, least_loss(costs, losses, budget)) == pytest.approx(solved.fun, rel=1e-7)


def test_each_vertex_of_the_frontier_is_the_best_for_its_cost():
    costs, losses = tables(np.random.default_rng(1), 8, 5)
    hull = frontier(costs, losses)
    assert len(hull.rows) > 5
    for steps, (cost, loss) in enumerate(zip(hull.costs, hull.losses, strict=True)):
        for chosen in hull.choice(steps), least_loss(costs, losses, cost):
            assert (total(costs, chosen), total(losses, chosen)) == pytest.approx((cost, loss))
