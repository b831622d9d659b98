"""What errors, samples and changes cost, in any one currency."""

from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats
from engine.errors import MultirateError


@dataclass(frozen=True)
class Costs:
    """An error e in one due value costs `error_cost` · e², for each of `periods` due dates.

    `rate_costs` are (interval, cost per sample) pairs that replace `sample_cost` at those rates.
    `switch_cost` and `trial_cost` are paid once. `discount` is the rate for one due interval.
    """

    error_cost: float
    sample_cost: float
    switch_cost: float = 0.0
    periods: float = 1
    trial_cost: float = 0.0
    discount: float = 0.0
    rate_costs: tuple[tuple[int, float], ...] = ()

    def __post_init__(self) -> None:
        for name, value in (
            ("cost of an error", self.error_cost),
            ("cost of a sample", self.sample_cost),
            ("cost of switching", self.switch_cost),
            ("cost of setting up a trial", self.trial_cost),
            ("discount rate", self.discount),
            *(("cost of a sample", cost) for _, cost in self.rate_costs),
        ):
            if not 0 <= value < inf:
                raise MultirateError(f"The {name} is a number, zero or more; {value} is not.")
        if not 1 <= self.periods < inf:
            raise MultirateError(
                f"The horizon is finite and holds at least one due date; {self.periods} does not."
            )

    def per_sample(self, interval: int) -> float:
        return dict(self.rate_costs).get(interval, self.sample_cost)

    def present_periods(self, periods: ArrayLike) -> Floats:
        """The worth today of 1 paid at each of the next due dates: Σ (1 + discount)^-i."""
        if not self.discount:
            return np.asarray(periods, float)
        return np.asarray(-np.expm1(-np.log1p(self.discount) * np.asarray(periods)) / self.discount)
