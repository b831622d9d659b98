"""The value `lead` steps ahead."""

from dataclasses import dataclass, replace
from typing import Self

from engine.arrays import Floats
from engine.sampling.goals.goal import Cases, Goal, steps_and_phases
from engine.sampling.plans import Schedule, checked_length


@dataclass(frozen=True)
class Forecast(Goal):
    """By the latest sample. Forecasts are made at every step, so that sample may be old."""

    lead: float = 1

    def __post_init__(self) -> None:
        if self.lead != 0:
            checked_length(self.lead, "lead")

    @property
    def ahead(self) -> float:
        return self.lead

    def stretched(self, ratio: float) -> Self:
        return replace(self, lead=self.lead * ratio)

    def cases(self, values: Floats, schedule: Schedule, samples: Floats) -> Cases:
        steps, phases = steps_and_phases(values, schedule)
        # The first sample lies before the axis, and is NaN.
        latest = (schedule.before(phases, steps - round(self.lead) + 1) - 1).clip(min=0)
        flat = samples.reshape(len(samples), -1)
        estimates = flat.take(latest + phases * samples.shape[2], axis=1)
        return Cases(values.take(steps, axis=1), estimates, steps)
