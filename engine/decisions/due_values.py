"""Due values by their plain estimate: fill in between the samples, and carry the latest forward."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.arrays import Floats
from engine.sampling.goals.fill import filled
from engine.sampling.goals.goal import Cases, Goal
from engine.sampling.plans import Schedule, gather

_PHASES = 8


@dataclass(frozen=True)
class DueValues(Goal):
    """The mean of the `width` steps that end at each due date, one of which has a sample.

    Samples count up to `lead` steps before that date, or all of them if it is None.
    """

    interval: float
    width: float
    lead: float | None

    @property
    def ahead(self) -> float:
        """From the middle of the due interval, so that paths are drawn long enough for several."""
        return (self.lead or 0) + self.interval / 2

    def stretched(self, ratio: float) -> Self:
        lead = self.lead and self.lead * ratio
        return replace(self, interval=self.interval * ratio, width=self.width * ratio, lead=lead)

    def cases(self, values: Floats, schedule: Schedule, samples: Floats) -> Cases:
        times, length = schedule.times, values.shape[1]
        interval, width = (max(1, round(steps)) for steps in (self.interval, self.width))
        phases = np.unique(np.arange(_PHASES) * len(times) // _PHASES)[None, :, None]
        first = times[phases, schedule.before(phases, np.zeros_like(phases))] % interval
        ends = first + interval * np.arange(-(-length // interval))[:, None, None]
        steps = ends - np.arange(width)
        truths = gather(values, steps).mean(axis=-1)
        seen = steps.clip(0, length - 1)
        if self.lead is not None:
            latest = schedule.before(phases, ends.clip(max=length) - round(self.lead) + 1) - 1
            # The first samples lie before the axis, and are NaN.
            seen = np.minimum(seen, times[phases, latest.clip(min=1)])
        everywhere = np.broadcast_to(phases, seen.shape).ravel()
        estimates = filled(schedule, samples, seen.ravel(), everywhere)
        estimates = estimates.reshape(len(values), -1, width).mean(axis=-1)
        return Cases(truths.reshape(len(values), -1), estimates, steps[..., -1].ravel())
