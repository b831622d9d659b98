"""The multiple-choice knapsack problem: one option in each row, the least loss within a budget.

Arrays are (rows, options). An option with an infinite loss or cost is not allowed.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints

_ROUNDING = 1e-9  # a budget that is the sum of some costs pays for them, in any order of adding
_MOST_STATES = 1_500_000  # over all rows together


@dataclass(frozen=True)
class Frontier:
    """The lower convex hull of (cost, loss) over all choices: each vertex is an optimal choice.

    It starts at the cheapest choice, and step i changes `rows[i]` to `options[i]`.
    """

    cheapest: Ints
    rows: Ints
    options: Ints
    costs: Floats
    losses: Floats

    def choice(self, steps: int) -> Ints:
        chosen = self.cheapest.copy()
        for row, option in zip(self.rows[:steps], self.options[:steps], strict=True):
            chosen[row] = option
        return chosen

    def steps_within(self, budget: float) -> int:
        """-1 if even the cheapest choice costs more."""
        return int(np.searchsorted(self.costs, budget * (1 + _ROUNDING), "right")) - 1

    def price(self, budget: float) -> float:
        """The loss saved by the next unit of budget: its Lagrange multiplier."""
        at = max(self.steps_within(budget), 0)
        if at == len(self.rows):
            return 0.0
        gained = self.losses[at] - self.losses[at + 1]
        return float(gained / max(self.costs[at + 1] - self.costs[at], np.finfo(float).tiny))


def total(table: Floats, chosen: Ints) -> float:
    return float(table[np.arange(len(table)), chosen].sum())


def frontier(costs: Floats, losses: Floats) -> Frontier:
    allowed, rows = np.isfinite(costs) & np.isfinite(losses), np.arange(len(costs))
    costs, losses = np.where(allowed, costs, 0), np.where(allowed, losses, 0)
    cheapest = at = np.lexsort((losses, costs, ~allowed))[:, 0]
    slopes, steps = np.full(len(rows), np.inf), []
    for _ in range(costs.shape[1]):
        dearer, gained = costs - costs[rows, at, None], losses[rows, at, None] - losses
        useful = allowed & (dearer > 0) & (gained > 0)
        ratios = np.divide(gained, dearer, out=np.zeros_like(costs), where=useful)
        moving = useful.any(axis=1)
        at = np.where(moving, ratios.argmax(axis=1), at)
        slopes = np.minimum(slopes, ratios[rows, at])  # so rounding cannot reorder a row's steps
        steps.append(np.stack([slopes, rows, at, dearer[rows, at], gained[rows, at]])[:, moving])
    table = np.hstack(steps)
    _, moved, options, dearer, gained = table[:, np.argsort(-table[0], kind="stable")]
    return Frontier(
        cheapest,
        moved.astype(np.int64),
        options.astype(np.int64),
        total(costs, cheapest) + np.r_[0, np.cumsum(dearer)],
        total(losses, at) + np.r_[np.cumsum(gained[::-1])[::-1], 0],
    )


def least_loss(costs: Floats, losses: Floats, budget: float) -> Ints | None:
    """The option of each row, or None if nothing is within the budget.

    With the multiplier λ, a choice's loss is the Lagrangian bound, plus its options' reduced
    losses, plus λ times the unspent budget. So whatever beats a known choice has reduced losses
    that add up to less than that choice's gap. Dynamic programming over the rows keeps the
    undominated partial choices that do, which is exact. Should there be more than memory allows,
    those with the least reduced loss are kept.
    """
    hull = frontier(costs, losses)
    if (steps := hull.steps_within(budget)) < 0:
        return None
    if steps == len(hull.rows):
        return hull.choice(steps)
    price, room = hull.price(budget), budget * (1 + _ROUNDING)
    allowed = np.isfinite(costs) & np.isfinite(losses)
    costs, losses = np.where(allowed, costs, 0), np.where(allowed, losses, np.inf)
    known = _topped_up(costs, losses, hull.choice(steps), room)
    reduced = losses + price * costs
    bound = reduced.min(axis=1).sum() - price * room
    reduced -= reduced.min(axis=1, keepdims=True)
    gap = total(losses, known) - bound + _ROUNDING * (total(losses, known) + price * room)
    open_ = reduced <= gap
    chosen, free = reduced.argmin(axis=1), np.flatnonzero(open_.sum(axis=1) > 1)
    settled = total(costs, chosen) - total(costs[free], chosen[free])
    tables = costs[free], losses[free], np.where(open_, reduced, np.inf)[free]
    if (found := _search(*tables, room - settled, gap)) is None:
        return known
    chosen[free] = found
    return chosen if total(losses, chosen) < total(losses, known) else known


def _topped_up(costs: Floats, losses: Floats, chosen: Ints, room: float) -> Ints:
    """The choice after spending what is left, each time on the greatest gain."""
    rows = np.arange(len(costs))
    while True:
        fits = costs - costs[rows, chosen, None] <= room - total(costs, chosen)
        gains = np.where(fits, losses[rows, chosen, None] - losses, 0)
        row, option = np.unravel_index(gains.argmax(), gains.shape)
        if gains[row, option] <= 0:
            return chosen
        chosen[row] = option


def _search(costs: Floats, losses: Floats, reduced: Floats, room: float, gap: float) -> Ints | None:
    least = np.where(np.isfinite(reduced), costs, np.inf).min(axis=1)
    still_to_pay = least.sum() - np.cumsum(least)
    most = max(_MOST_STATES // max(len(costs), 1), 1000)
    states, trail = np.zeros((3, 1)), []
    for row, table in enumerate(np.stack([costs, losses, reduced], axis=1)):
        options = np.flatnonzero(np.isfinite(table[2]))
        grown = (table[:, options, None] + states[:, None]).reshape(3, -1)
        keep = np.flatnonzero((grown[2] <= gap) & (grown[0] + still_to_pay[row] <= room))
        if not keep.size:
            return None
        # Costs that differ only by rounding are one cost, or equal sites would multiply the states.
        spent = np.round(grown[0, keep] / (room * _ROUNDING * 1e-3 or 1))
        keep = keep[np.lexsort((grown[1, keep], spent))]
        best = np.minimum.accumulate(grown[1, keep])
        keep = keep[np.r_[True, best[1:] < best[:-1] * (1 - 1e-13)]]
        if len(keep) > most:
            keep = keep[np.argpartition(grown[2, keep], most)[:most]]
        trail.append((options[keep // states.shape[1]], keep % states.shape[1]))
        states = grown[:, keep]
    state, found = states[1].argmin(), []
    for options, parents in reversed(trail):
        found.append(options[state])
        state = parents[state]
    return np.array(found[::-1], np.int64)
