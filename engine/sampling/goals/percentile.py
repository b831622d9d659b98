"""A quantile of each period's values."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import MultirateError
from engine.sampling.goals.goal import Periodic


@dataclass(frozen=True)
class Percentile(Periodic):
    """Interpolated between the ordered values, as by numpy and spreadsheets."""

    quantile: float = 0.9

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.quantile, Real) or not 0 <= self.quantile <= 1:
            raise MultirateError(
                f"A quantile lies from 0 to 1, such as 0.9; {self.quantile} does not."
            )

    def statistic(self, values: Floats, counts: Ints) -> Floats:
        ordered, rank = np.sort(values, axis=-1), self.quantile * (counts[0] - 1)
        rows, lower = np.arange(len(rank)), rank.astype(np.int64)
        low, high = ordered[:, rows, lower], ordered[:, rows, np.ceil(rank).astype(np.int64)]
        return np.asarray(low + (rank - lower) * (high - low))
