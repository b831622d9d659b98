"""Each period's mean, and its total."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.sampling.goals.goal import Periodic


@dataclass(frozen=True)
class Mean(Periodic):
    def statistic(self, values: Floats, counts: Ints) -> Floats:
        return np.asarray(np.sum(values, axis=-1, where=~np.isnan(values[:1])) / counts)


@dataclass(frozen=True)
class Total(Mean):
    """The mean times the base steps in a period."""

    @property
    def factor(self) -> float:
        return self.span
