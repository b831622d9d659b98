"""Plans against exhaustive search, with and without neighbours."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from engine.networks import planning
from engine.networks.network import NOBODY, Allocation, Neighbours, Network
from engine.networks.planning import least_cost, least_cost_at_each, least_error, uniform_plans

INTERVALS = np.array([7.0, 30, 61, 182])


def network_of(seed, sites=4, linked=True):
    rng = np.random.default_rng(seed)
    errors = rng.lognormal(0, 0.5, (sites, 1)) * (INTERVALS / 30) ** rng.uniform(0.3, 1, (sites, 1))
    others = (np.arange(sites)[:, None] + [1, 2]) % sites
    others[rng.random(others.shape) < 0.2] = NOBODY
    shares = rng.uniform(0.3, 0.98, (sites, 2, 1)) * np.ones(4)
    allowed = rng.random(errors.shape) > 0.1
    allowed[:, 1] = True
    return Network(
        INTERVALS,
        rng.uniform(1, 3, (sites, 1)) * 365 / INTERVALS,
        errors,
        rng.uniform(0.5, 2, sites),
        allowed,
        np.ones(sites, np.int64),
        Neighbours(others, shares) if linked else None,
    )


def every_plan(network):
    options = [np.flatnonzero(row) for row in network.usable]
    return [Allocation.of(network, np.array(chosen)) for chosen in product(*options)]


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_each_way_of_asking_equals_exhaustive_search(seed, linked):
    network = network_of(seed, linked=linked)
    plans, now = every_plan(network), Allocation.of(network, network.current, alone=True)
    best = min(plan.loss for plan in plans if plan.cost <= now.cost)
    assert least_error(network, now.cost).loss == pytest.approx(best)
    best = min(plan.cost for plan in plans if plan.error <= now.error * (1 + 1e-12))
    assert least_cost(network, now.error).cost == pytest.approx(best)
    targets = np.full(4, now.errors.max() * 1.01)
    best = min(plan.cost for plan in plans if (plan.errors <= targets).all())
    assert least_cost_at_each(network, targets).cost == pytest.approx(best)


def test_choosing_neighbours_one_at_a_time_comes_close_to_trying_all(monkeypatch):
    networks = [network_of(seed) for seed in range(12)]
    budgets = [0.8 * network.costs[:, 1].sum() for network in networks]
    exact = [plan.loss for plan in map(least_error, networks, budgets, strict=True)]
    monkeypatch.setattr(planning, "_ALL_TRIED", 1)
    ratios = np.divide(
        [plan.loss for plan in map(least_error, networks, budgets, strict=True)], exact
    )
    assert ratios.mean() < 1.02
    assert ratios.max() < 1.1


@pytest.mark.parametrize("seed", range(3))
def test_no_site_counts_on_a_neighbour_that_the_plan_thins(seed):
    network = network_of(seed, sites=30)
    alone = replace(network, neighbours=None)
    budget = 0.7 * network.costs[:, 1].sum()
    plan = least_error(network, budget)
    helpers = plan.leans_on[plan.leans_on != NOBODY]
    assert len(helpers) > 3
    assert (plan.chosen[helpers] <= network.current[helpers]).all()
    assert plan.cost <= budget
    assert plan.loss < 0.95 * least_error(alone, budget).loss


def test_a_site_that_cannot_meet_its_target_comes_near_it_without_waste():
    errors = np.array([[1, 2, 3, 4], [1, 1.01, 1.05, 2], [0.1, 0.2, 0.3, 0.4], [0.4, 0.5, 0.52, 1]])
    network = replace(network_of(0, linked=False), errors=errors, allowed=errors > 0)
    assert least_cost_at_each(network, np.full(4, 0.5)).intervals.tolist() == [7, 61, 182, 30]


def test_a_uniform_plan_keeps_to_each_sites_limits():
    allowed = np.ones((4, 4), bool)
    allowed[0, 2:] = False
    plans = uniform_plans(replace(network_of(0), allowed=allowed))
    assert plans[-1].intervals.tolist() == [30, 182, 182, 182]


def test_a_budget_below_the_cheapest_plan_is_refused_with_its_cost():
    network = replace(network_of(0), allowed=np.ones((4, 4), bool))
    with pytest.raises(planning.OutOfReachError) as refused:
        least_error(network, 1)
    assert refused.value.nearest == pytest.approx(network.costs[:, -1].sum())
