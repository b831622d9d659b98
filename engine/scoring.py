"""Fisher scoring: Newton's method with the information in place of the second derivatives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from engine.arrays import Floats

_SHORTEST_CUT = 0.15  # of a step that failed: the least that is tried next


class Iterate(Protocol):
    """A point on the way to the maximum of a log density or log-likelihood."""

    @property
    def theta(self) -> Floats: ...

    @property
    def log_density(self) -> float: ...

    @property
    def step(self) -> Floats: ...

    @property
    def gain(self) -> float:
        """The rise that the step promises: half its product with the gradient."""


@dataclass(frozen=True, eq=False)
class Scored:
    """An iterate whose `derivatives`, the gradient and the information, wait until they are used.

    So a point that turns out to lie downhill costs only its density.
    """

    theta: Floats
    log_density: float
    derivatives: Callable[[], tuple[Floats, Floats]]

    @cached_property
    def score(self) -> tuple[Floats, Floats]:
        return self.derivatives()

    @cached_property
    def step(self) -> Floats:
        gradient, information = self.score
        return np.asarray(np.linalg.solve(information, gradient), float)

    @property
    def gain(self) -> float:
        return float(self.step @ self.score[0]) / 2


def step_uphill[Point: Iterate](
    at: Callable[[Floats], Point | None], here: Point, longest: float = np.inf, tries: int = 8
) -> Point | None:
    """One step, shortened until it rises, or None. No parameter moves further than `longest`.

    `at` gives the iterate at any parameters, or None where they are impossible.
    """
    length = min(1.0, longest / max(float(np.abs(here.step).max()), 1e-300))
    for _ in range(tries if here.gain > 0 else 0):
        ahead = at(here.theta + length * here.step)
        if ahead and ahead.log_density > here.log_density:
            return ahead
        # The top of the parabola through both densities with the slope here.
        fall = here.log_density - ahead.log_density if ahead else np.inf
        length *= max(_SHORTEST_CUT, here.gain * length / (2 * here.gain * length + fall))
    return None


def iterates[Point: Iterate](
    at: Callable[[Floats], Point | None],
    start: Point,
    tolerance: float,
    most_steps: int = 100,
    longest: float = np.inf,
) -> Iterator[Point]:
    """The start, then each point uphill of it, until a step rises by less than the tolerance."""
    yield (here := start)
    for _ in range(most_steps):
        if (ahead := step_uphill(at, here, longest)) is None:
            return
        yield ahead
        if ahead.log_density - here.log_density < tolerance:
            return
        here = ahead
