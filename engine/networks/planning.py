"""The best plan, asked for in any of three ways, and the plans to compare it with."""

from collections.abc import Callable, Iterator
from itertools import product
from math import prod

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import MultirateError
from engine.networks.knapsack import frontier, least_loss
from engine.networks.network import NOBODY, Allocation, Network

_ALL_TRIED = 128  # ways of keeping neighbours; with more, they are chosen one at a time
_PRICES = (0.3, 1.0, 3.0)  # times the multiplier without neighbours, which using them moves
_PASSES = 4
_NEAR = 1.1

# From squared errors (infinite where not allowed) at some sites to what each site would minimise.
Score = Callable[[Floats, Ints], Floats]


class OutOfReachError(MultirateError):
    """No plan is within the budget or the error; `nearest` is the least that one needs."""

    def __init__(self, what: str, nearest: float = np.nan) -> None:
        super().__init__(what)
        self.nearest = nearest


def least_error(network: Network, budget: float) -> Allocation:
    """The least weighted sum of squared errors at a cost within the budget."""
    hull = frontier(network.costs, _losses(network, _alone(network)))
    if hull.steps_within(budget) < 0:
        least = float(hull.costs[0])
        raise OutOfReachError(f"The budget is too small: the cheapest plan costs {least:g}.", least)
    plans = _plans(
        network,
        lambda squares: least_loss(network.costs, _losses(network, squares), budget),
        _priced(network, hull.price(budget)),
    )
    return min(plans, key=lambda plan: plan.loss)


def least_cost(network: Network, error: float) -> Allocation:
    """The least cost at which the weighted root mean square of the errors is at most this."""
    loss = error**2 * network.weights.sum()
    hull = frontier(_losses(network, _alone(network)), network.costs)
    plans = _plans(
        network,
        lambda squares: least_loss(_losses(network, squares), network.costs, loss),
        _priced(network, 1 / price) if (price := hull.price(loss)) else [],
    )
    if (best := min(plans, key=lambda plan: plan.cost, default=None)) is None:
        least = float(network.overall(hull.costs[0]))
        raise OutOfReachError(f"No plan is that precise: the least error is {least:g}.", least)
    return best


def least_cost_at_each(network: Network, targets: Floats) -> Allocation:
    """The least cost with each error within its site's target.

    A site that cannot meet it is kept near its least error, but is not paid for the last of that.
    """
    dear = 1 + float(network.costs.sum())
    nearly = np.maximum(targets**2, _NEAR**2 * _alone(network).min(axis=1))

    def score(squares: Floats, rows: Ints) -> Floats:
        misses = sum(squares > bound[rows, None] for bound in (targets**2, nearly))
        return np.where(np.isfinite(squares), network.costs[rows] + dear * misses, np.inf)

    def total(plan: Allocation) -> float:
        squares = np.broadcast_to(plan.errors[:, None] ** 2, network.costs.shape)
        return float(score(squares, network.rows)[network.rows, plan.chosen].sum())

    plans = _plans(network, lambda squares: score(squares, network.rows).argmin(axis=1), [score])
    return min(plans, key=total)


def uniform_plans(network: Network) -> list[Allocation]:
    """For each interval, all sites at it, or as near as their own limits allow."""
    distances = np.abs(np.log(network.intervals[:, None] / network.intervals))
    nearest = (np.where(network.usable, row, np.inf).argmin(axis=1) for row in distances)
    return [
        Allocation.of(network, chosen, alone=True)
        for interval, chosen in enumerate(nearest)
        if 2 * (chosen == interval).sum() > len(chosen)
    ]


def cost_curve(network: Network, kept: Ints | None = None) -> tuple[Floats, Floats]:
    """Total costs, and the least error that each buys, with these neighbours kept."""
    squares = _alone(network) if kept is None else _squares(network, kept, network.rows)
    hull = frontier(network.costs, _losses(network, squares))
    return hull.costs, network.overall(hull.losses)


def leaned_on(plan: Allocation) -> Ints:
    """The plan's intervals at the sites that others count on, and NOBODY elsewhere."""
    return np.where(np.isin(plan.network.rows, plan.leans_on), plan.chosen, NOBODY)


def _plans(
    network: Network, solve: Callable[[Floats], Ints | None], scores: list[Score]
) -> Iterator[Allocation]:
    """The best plan for each promising choice of the neighbours that keep their rates."""
    for kept in _keepings(network, scores):
        if (chosen := solve(_squares(network, kept, network.rows))) is not None:
            yield (plan := Allocation.of(network, chosen))
            used = leaned_on(plan)
            again = None if (used == kept).all() else solve(_squares(network, used, network.rows))
            if again is not None:
                yield Allocation.of(network, again)


def _keepings(network: Network, scores: list[Score]) -> Iterator[Ints]:
    choices = [np.array([NOBODY])] * len(network.rows)
    if network.neighbours is not None:
        for site in set(network.neighbours.sites.ravel().tolist()) - {NOBODY}:
            unthinned = np.flatnonzero(network.usable[site, : network.current[site] + 1])
            choices[site] = np.r_[NOBODY, unthinned]
    if prod(map(len, choices)) <= _ALL_TRIED:
        yield from map(np.array, product(*choices))
    else:
        yield np.full(len(choices), NOBODY)
        yield from (_worth_keeping(network, choices, score) for score in scores)


def _worth_keeping(network: Network, choices: list[Ints], score: Score) -> Ints:
    """Coordinate descent on the sum of the sites' least scores, the greatest gains first."""
    assert network.neighbours is not None
    kept, sites = np.full(len(choices), NOBODY), network.neighbours.sites
    touched = {
        site: np.r_[site, np.flatnonzero((sites == site).any(axis=1))]
        for site, options in enumerate(choices)
        if len(options) > 1
    }

    def best_move(site: int) -> tuple[float, int]:
        before, totals = kept[site], {}
        for option in choices[site]:
            kept[site], rows = option, touched[site]
            totals[option] = score(_squares(network, kept, rows), rows).min(axis=1).sum()
        kept[site], best = before, min(totals, key=totals.__getitem__)
        return totals[before] - totals[best], best

    for _ in range(_PASSES):
        gains = {site: best_move(site)[0] for site in touched}
        if max(gains.values()) <= 0:
            break
        for site in sorted(gains, key=lambda site: -gains[site]):
            if gains[site] > 0:
                kept[site] = best_move(site)[1]
    return kept


def _priced(network: Network, price: float) -> list[Score]:
    def at(price: float) -> Score:
        return lambda squares, rows: _losses(network, squares, rows) + price * network.costs[rows]

    return [at(factor * price) for factor in _PRICES]


def _alone(network: Network) -> Floats:
    return np.where(network.usable, network.squares, np.inf)


def _squares(network: Network, kept: Ints, rows: Ints) -> Floats:
    """A site that is kept at an interval may have no longer one."""
    limits = kept[rows, None]
    short_enough = (limits == NOBODY) | (np.arange(len(network.intervals)) <= limits)
    return np.where(network.usable[rows] & short_enough, network.helped(kept, rows)[0], np.inf)


def _losses(network: Network, squares: Floats, rows: Ints | slice = slice(None)) -> Floats:
    losses, weights = np.full(squares.shape, np.inf), network.weights[rows, None]
    np.multiply(weights, squares, out=losses, where=np.isfinite(squares))
    return losses
