"""What every goal has, and the two shapes of goal: a figure for each step, or for each period."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import MultirateError
from engine.sampling.axis import Axis
from engine.sampling.plans import Schedule, checked_length, gather

LEAST_SEEN = 0.8  # of a period's values, for it to have a true figure
_CASES = 120_000  # pairs of a step and a phase that are tried, over all paths


class Cases(NamedTuple):
    """(paths, cases) true figures and their estimates, and the step at which each case starts."""

    truths: Floats
    estimates: Floats
    steps: Ints


@dataclass(frozen=True)
class Goal(ABC):
    @property
    def span(self) -> float | None:
        """The steps that one figure covers; None for a single step."""
        return None

    @property
    def ahead(self) -> float | None:
        """Steps from the last sample that a figure may use to that figure; None for no limit."""
        return None

    @property
    def factor(self) -> float:
        """Multiplies the figures."""
        return 1.0

    @property
    def unscaled(self) -> Goal:
        """The goal whose figures those are before the `factor`."""
        return self

    def least_square(self, interval: float, steps: int) -> float:
        """A squared error that could go unnoticed in so many steps."""
        return 0.0

    def stretched(self, ratio: float) -> Self:
        """The goal with its lengths multiplied, as on a finer grid."""
        return self

    def figures(self, values: Floats, axis: Axis) -> tuple[Floats, Ints]:
        """(paths, figures) of whole paths, and the step at which each starts."""
        return values, np.arange(axis.length)

    @abstractmethod
    def cases(self, values: Floats, schedule: Schedule, samples: Floats) -> Cases:
        """The plain estimates from (paths, phases, samples), beside the truth."""


def steps_and_phases(values: Floats, schedule: Schedule) -> tuple[Ints, Ints]:
    """Every step at every phase or, where those are too many, at an even spread of phases."""
    count, length = len(schedule.times), values.shape[1]
    each = int(np.clip(_CASES // values.size, 1, count))
    firsts = np.random.default_rng(0).random((length, 1))
    phases = ((firsts + np.arange(each)) * count / each).astype(np.int64)
    return np.repeat(np.arange(length), each), phases.ravel()


@dataclass(frozen=True)
class Periodic(Goal):
    """The plain estimate is the same statistic of the period's samples."""

    period: float | None = None

    def __post_init__(self) -> None:
        if self.period is None:
            raise MultirateError("This goal needs a period: the steps that each figure covers.")
        object.__setattr__(self, "period", checked_length(self.period, "period"))

    @abstractmethod
    def statistic(self, values: Floats, counts: Ints) -> Floats:
        """Along the last axis, where all but `counts` of the values are NaN."""

    @property
    def span(self) -> float:
        return self.period or 1.0

    def stretched(self, ratio: float) -> Self:
        return replace(self, period=self.span * ratio)

    def figures(self, values: Floats, axis: Axis) -> tuple[Floats, Ints]:
        edges = axis.periods(self.span, 1 - LEAST_SEEN)
        figures, counts = self._between(values, edges[:-1], edges[1:])
        return np.where(counts >= LEAST_SEEN * np.diff(edges), figures, np.nan), edges[:-1]

    def cases(self, values: Floats, schedule: Schedule, samples: Floats) -> Cases:
        truths, starts = self.figures(values, schedule.axis)
        phases = np.arange(len(schedule.times))
        # A total belongs to the period that holds its middle.
        half = int(np.median(schedule.times[0] - schedule.firsts[0])) // 2
        edges = schedule.axis.periods(self.span, 1 - LEAST_SEEN)[:, None] + half
        places = schedule.before(phases, edges) + phases * samples.shape[2]
        flat = samples.reshape(len(samples), -1)
        estimates = self._between(flat, places[:-1].ravel(), places[1:].ravel())[0]
        if schedule.pooled:  # a total with a gap is missing, and so would be its period's figure
            steps = edges[:, 0] - half
            whole = self._between(values[:1], steps[:-1], steps[1:])[1] == np.diff(steps)
            truths = np.where(whole, truths, np.nan)
        each = len(phases)
        return Cases(np.repeat(truths, each, axis=1), estimates, np.repeat(starts, each))

    def _between(self, values: Floats, firsts: Ints, afters: Ints) -> tuple[Floats, Ints]:
        places = firsts[:, None] + np.arange((afters - firsts).max(initial=1))
        taken = gather(values, np.where(places < afters[:, None], places, -1))
        counts = taken.shape[-1] - np.count_nonzero(np.isnan(taken[:1]), axis=-1)
        return np.where(counts > 0, self.statistic(taken, counts.clip(min=1)), np.nan), counts
