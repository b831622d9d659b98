"""The price at which a rate costs just what the current one does, with all else as entered."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.decisions.costs import Costs
from engine.decisions.outlook import Outlook
from engine.decisions.valuation import Valuation

Price = Literal["error", "sample", "own sample", "present sample"]


@dataclass(frozen=True)
class BreakEven:
    """The rate pays where the price is `under` this one, or else over it.

    That price is `of` a squared error, of a sample at either rate, or of one at just one of them.
    A price of zero or less says that the rate never pays or always does.
    """

    of: Price
    price: float
    under: bool

    @property
    def possible(self) -> bool:
        return self.price > 0


def sample_break_even(
    outlook: Outlook, costs: Costs, rate: int, *, general_known: bool = True
) -> BreakEven:
    """Unless `general_known`, `costs.sample_cost` is sought wherever it counts."""
    interval, own = outlook.intervals[rate], dict(costs.rate_costs)
    if interval in own and (general_known or outlook.current in own):
        at = [replace(costs, rate_costs=tuple((own | {interval: c}).items())) for c in (0, 1)]
        return _solved("own sample", outlook, rate, at)
    of: Price = "own sample" if outlook.current in own else "sample"
    at = [replace(costs, sample_cost=cost) for cost in (0, 1)]
    return _solved("present sample" if interval in own else of, outlook, rate, at)


def error_break_even(outlook: Outlook, costs: Costs, rate: int) -> BreakEven:
    return _solved("error", outlook, rate, [replace(costs, error_cost=cost) for cost in (0, 1)])


def _solved(of: Price, outlook: Outlook, rate: int, at: list[Costs]) -> BreakEven:
    """The rate's extra cost is a straight line in any one price, known `at` 0 and 1."""
    free, unit = (Valuation(outlook, costs).extra_costs(rate) for costs in at)
    slope = sum(one - zero for zero, one in zip(free, unit, strict=True))
    if not slope:
        return BreakEven(of, 0.0, sum(free) >= 0)
    return BreakEven(of, -sum(free) / slope, slope > 0)


def break_even_ratios(outlook: Outlook) -> Floats:
    """Each rate's break-even cost of a sample over that of a squared error, one-off costs aside."""
    unit = Costs(error_cost=1, sample_cost=0)
    ties = np.array(
        [sample_break_even(outlook, unit, r).price for r in range(len(outlook.intervals))]
    )
    ties[outlook.now] = np.nan
    return ties.clip(min=0)
