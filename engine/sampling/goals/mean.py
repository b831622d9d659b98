"""Each period's mean, and its total."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.sampling.goals.goal import Cases, Periodic
from engine.sampling.plans import Schedule


@dataclass(frozen=True)
class Mean(Periodic):
    def statistic(self, values: Floats, counts: Ints) -> Floats:
        return np.asarray(np.sum(values, axis=-1, where=~np.isnan(values[:1])) / counts)

    def cases(self, values: Floats, schedule: Schedule, samples: Floats) -> Cases:
        """Totals count by their lengths, so that twelve months make up the year exactly."""
        widths = schedule.times + 1 - schedule.firsts
        if not schedule.pooled or not np.ptp(widths):
            return super().cases(values, schedule, samples)
        weighted = super().cases(values, schedule, samples * widths)
        lengths = super().cases(values[:1], schedule, 0 * samples[:1] + widths).estimates
        return weighted._replace(estimates=weighted.estimates / lengths)


@dataclass(frozen=True)
class Total(Mean):
    """The mean times the base steps in a period."""

    @property
    def factor(self) -> float:
        return self.span

    @property
    def unscaled(self) -> Mean:
        return Mean(self.period)
