"""The share of each period that the series spends above, or below, a threshold."""

from dataclasses import dataclass
from math import isfinite
from numbers import Real

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import MultirateError
from engine.sampling.goals.goal import Periodic


@dataclass(frozen=True)
class Exceedance(Periodic):
    threshold: float | None = None
    below: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.threshold, Real) or not isfinite(self.threshold):
            raise MultirateError("The time beyond a limit needs a threshold, in the data's units.")

    def statistic(self, values: Floats, counts: Ints) -> Floats:
        beyond = (np.less if self.below else np.greater)(values, self.threshold or 0.0)
        return np.asarray(np.count_nonzero(beyond, axis=-1) / counts)

    def least_square(self, interval: float, steps: int) -> float:
        """That of crossings so rare that half of one is expected in all the steps."""
        return 0.5 / steps * (interval - 1) / self.span
