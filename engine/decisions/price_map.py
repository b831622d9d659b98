"""The best action at every pair of prices."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.decisions.costs import Costs
from engine.decisions.outlook import Outlook
from engine.decisions.valuation import Valuation, break_even_ratios
from engine.work import Progress, Work

TRIAL = -1
_COLUMNS, _ROWS = 96, 64


@dataclass(frozen=True)
class PriceRange:
    """Powers of ten at the map's edges. Whole powers stay put while a price is being adjusted."""

    sample: tuple[int, int]
    error: tuple[int, int]


@dataclass(frozen=True, eq=False)
class PriceMap:
    """`actions[row, column]` is the index of the best rate, or TRIAL."""

    sample_costs: Floats
    error_costs: Floats
    actions: Ints


def price_range(outlook: Outlook, costs: Costs) -> PriceRange:
    """A range that holds the user's prices and the nearest break-even price."""
    error = round(np.log10(costs.error_cost))
    ties = break_even_ratios(outlook)
    ties = np.log10(ties[ties > 0]) + error
    own = [round(np.log10(costs.sample_cost))] if costs.sample_cost else []
    middle = own[0] if own else np.median(ties) if len(ties) else error
    held = own + [round(tie) for tie in sorted(ties, key=lambda tie: abs(tie - middle))[:1]]
    return PriceRange((min(held or [error]) - 2, max(held or [error]) + 2), (error - 2, error + 2))


def rate_map(outlook: Outlook, costs: Costs, extent: PriceRange) -> PriceMap:
    """The best rates on present knowledge. The two prices in `costs` are ignored."""
    samples, errors = np.logspace(*extent.sample, _COLUMNS), np.logspace(*extent.error, _ROWS)
    free, unit = (Valuation(outlook, replace(costs, error_cost=1, sample_cost=c)) for c in (0, 1))
    totals = (
        errors[:, None, None] * unit.per_variance * outlook.variances.mean(axis=0)
        + samples[:, None] * (unit.sampling - free.sampling)
        + (free.sampling + free.switching)
    )
    return PriceMap(samples, errors, totals.argmin(axis=-1))


def price_map(outlook: Outlook, costs: Costs, extent: PriceRange) -> Work[PriceMap]:
    """The same with trials, which are sought outwards from each change of the best rate."""
    rates = rate_map(outlook, costs, extent)
    actions = rates.actions.copy()
    across, down = np.diff(actions, axis=1) != 0, np.diff(actions, axis=0) != 0
    waiting = {(r, c + side) for r, c in np.argwhere(across).tolist() for side in (0, 1)}
    waiting |= {(r + side, c) for r, c in np.argwhere(down).tolist() for side in (0, 1)}
    seen = set(waiting)
    while waiting:
        row, column = waiting.pop()
        prices = replace(
            costs, error_cost=rates.error_costs[row], sample_cost=rates.sample_costs[column]
        )
        if Valuation(outlook, prices).trial_pays():
            actions[row, column] = TRIAL
            beside = {(row, column - 1), (row, column + 1), (row - 1, column), (row + 1, column)}
            beside = {(r, c) for r, c in beside - seen if 0 <= r < _ROWS and 0 <= c < _COLUMNS}
            waiting |= beside
            seen |= beside
        yield Progress(1 - len(waiting) / len(seen), "Mapping the advice over prices")
    return replace(rates, actions=actions)
