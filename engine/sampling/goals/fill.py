"""The value at every step."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.sampling.goals.goal import Cases, Goal, steps_and_phases
from engine.sampling.plans import Schedule


@dataclass(frozen=True)
class Fill(Goal):
    """By straight lines between readings. A total is spread evenly over its steps."""

    def cases(self, values: Floats, schedule: Schedule, samples: Floats) -> Cases:
        steps, phases = steps_and_phases(values, schedule)
        return Cases(values.take(steps, axis=1), filled(schedule, samples, steps, phases), steps)


def filled(schedule: Schedule, samples: Floats, steps: Ints, phases: Ints) -> Floats:
    """(paths, cases) plain estimates of these steps, each at its own phase."""
    after = schedule.before(phases, steps) + phases * samples.shape[2]
    flat, times = samples.reshape(len(samples), -1), schedule.times.ravel()
    estimates = flat.take(after, axis=1)
    if not schedule.pooled:
        share = (times[after] - steps) / (times[after] - times[after - 1])
        earlier = flat.take(np.where(share > 0, after - 1, after), axis=1)
        estimates += share * (earlier - estimates)
    return np.asarray(estimates)
