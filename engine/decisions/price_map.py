"""The best action at every pair of prices."""

from dataclasses import astuple, dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.decisions.break_even import sample_break_even
from engine.decisions.costs import Costs
from engine.decisions.outlook import Outlook
from engine.decisions.valuation import Valuation
from engine.work import Progress, Work

TRIAL = -1
_PER_DECADE = 24
_FURTHEST = 8  # powers of ten; a break-even price further from the user's is of no interest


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
    rounded, rates = replace(costs, error_cost=10.0**error), range(len(outlook.intervals))
    found = [sample_break_even(outlook, rounded, rate, general_known=False) for rate in rates]
    ties = np.log10([tie.price for tie in found if tie.possible])
    own = [round(np.log10(costs.sample_cost))] if costs.sample_cost else []
    middle = own[0] if own else np.median(ties) if len(ties) else error
    nearest = sorted(ties, key=lambda tie: abs(tie - middle))[:1]
    held = own + [round(np.clip(tie, middle - _FURTHEST, middle + _FURTHEST)) for tie in nearest]
    return PriceRange((min(held or [error]) - 2, max(held or [error]) + 2), (error - 2, error + 2))


def rate_map(outlook: Outlook, costs: Costs, extent: PriceRange) -> PriceMap:
    """The best rates on present knowledge. The two prices in `costs` are ignored."""
    samples, errors = (
        np.logspace(low, high, _PER_DECADE * (high - low) + 1) for low, high in astuple(extent)
    )
    free, unit = (Valuation(outlook, replace(costs, error_cost=1, sample_cost=c)) for c in (0, 1))
    totals = (
        errors[:, None, None] * unit.per_variance * outlook.mean_variances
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
    seen, (rows, columns) = set(waiting), actions.shape
    # With no other cost only the ratio of the prices matters, which a diagonal keeps.
    by_ratio = not (costs.switch_cost or costs.trial_cost or costs.rate_costs)
    pays: dict[object, bool] = {}
    while waiting:
        row, column = waiting.pop()
        if (key := row - column if by_ratio else (row, column)) not in pays:
            error, sample = rates.error_costs[row], rates.sample_costs[column]
            prices = replace(costs, error_cost=error, sample_cost=sample)
            pays[key] = Valuation(outlook, prices).trial_pays()
        if pays[key]:
            actions[row, column] = TRIAL
            beside = {(row, column - 1), (row, column + 1), (row - 1, column), (row + 1, column)}
            beside = {(r, c) for r, c in beside - seen if 0 <= r < rows and 0 <= c < columns}
            waiting |= beside
            seen |= beside
        yield Progress(1 - len(waiting) / len(seen), "Mapping the advice over prices")
    return replace(rates, actions=actions)
