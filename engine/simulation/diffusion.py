"""Drift diffusion: evidence that wanders from `start` until it reaches ±`boundary`.

As a series it is the evidence in one trial after another, each begun as the last one ends.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from engine.arrays import Bools, Floats, compiled
from engine.simulation.processes import require
from engine.work import Progress, Work, finish

_FINENESS = 16  # the boundary over the largest spread or drift of one sub-step
_SUBSTEPS_PER_YIELD = 1_000_000
_MOST_SUBSTEPS = 1e9
_STATES = 120


@dataclass(frozen=True, eq=False)
class Trials:
    times: Floats  # reaction times, in steps
    upper: Bools  # whether each ended at the upper boundary
    paths: tuple[tuple[Floats, Floats], ...]  # the times and evidence of the first few


@dataclass(frozen=True)
class Diffusion:
    drift: float = 0.02  # per step
    sd: float = 0.2  # per root step
    boundary: float = 1.0
    start: float = 0.0
    delay: float = 0.0  # steps of each reaction time that are not spent deciding
    name = "drift diffusion"

    def __post_init__(self) -> None:
        require(self.sd > 0 and self.boundary > 0, "The noise and the boundary are more than zero.")
        require(abs(self.start) < self.boundary, "The start lies between the boundaries.")
        require(self.delay >= 0, "The delay is zero or more.")
        require(abs(self._pull) <= 50, "The drift is too strong for this noise: raise the noise.")

    @property
    def _pull(self) -> float:
        return 2 * self.drift * self.boundary / self.sd**2

    @property
    def upper_probability(self) -> float:
        place = 1 + self.start / self.boundary
        if abs(self._pull) < 1e-6:
            return place / 2
        return math.expm1(-self._pull * place) / math.expm1(-2 * self._pull)

    @property
    def mean_time(self) -> float:
        """The mean reaction time, by Wald's identities."""
        if abs(self._pull) < 1e-6:
            return self.delay + (self.boundary**2 - self.start**2) / self.sd**2
        mean_end = self.boundary * (2 * self.upper_probability - 1)
        return self.delay + (mean_end - self.start) / self.drift

    @property
    def _substeps_per_step(self) -> float:
        spread, drift = (_FINENESS * value / self.boundary for value in (self.sd, self.drift))
        return max(spread**2, 4 * abs(drift))

    def draw(self, length: int, rng: np.random.Generator) -> Floats:
        return finish(self.draw_work(length, rng))

    def draw_work(self, length: int, rng: np.random.Generator) -> Work[Floats]:
        each = math.ceil(self._substeps_per_step)
        # Ten trials on, it no longer shows that the series began with a fresh one.
        skipped = min(math.ceil(10 * (self.mean_time - self.delay)), 10**6)
        total, steps = skipped + length, max(1, _SUBSTEPS_PER_YIELD // each)
        require(total * each <= _MOST_SUBSTEPS, "Trials this short need a shorter series.")
        parts, evidence = [], self.start
        for done in range(0, total, steps):
            yield Progress(done / total, "Simulating trials")
            path, _ = self._wander(evidence, min(steps, total - done) * each, 1 / each, rng)
            evidence = path[-1]
            parts.append(path[each - 1 :: each].copy())
        return np.concatenate(parts)[skipped:]

    def trials(self, count: int, rng: np.random.Generator, paths: int = 12) -> Work[Trials]:
        tick = min(1 / self._substeps_per_step, (self.mean_time - self.delay) / 100)
        chunk = int(min(_SUBSTEPS_PER_YIELD, (count + 20) * (self.mean_time - self.delay) / tick))
        ends, sides = [np.array([-1])], list[Bools]()
        first, evidence, done = np.empty(0), self.start, 0
        while (found := sum(map(len, sides))) < count:
            yield Progress(found / count, "Simulating trials")
            path, exits = self._wander(evidence, chunk, tick, rng)
            first, evidence = (first if done else path), path[-1]
            ends.append(done + np.flatnonzero(exits))
            sides.append(exits[exits != 0] > 0)
            done += chunk
        bounds, upper = np.concatenate(ends)[: count + 1], np.concatenate(sides)[:count]
        shown = []
        for i in np.flatnonzero(bounds[1 : paths + 1] < chunk):
            end = self.boundary if upper[i] else -self.boundary
            values = np.r_[self.start, first[bounds[i] + 1 : bounds[i + 1]], end]
            shown.append((self.delay + tick * np.arange(len(values)), values))
        return Trials(self.delay + tick * (np.diff(bounds) - 0.5), upper, tuple(shown))

    def log_density(self, frequencies: Floats) -> Floats:
        """From the generator of a fine birth-and-death chain that restarts at the boundaries."""
        levels, gap = np.linspace(-1, 1, _STATES + 1, retstep=True)
        rate = (self.sd / self.boundary / gap) ** 2 / 2
        up, down = rate * (1 + self._pull * gap / 2), rate * (1 - self._pull * gap / 2)
        size, levels = _STATES - 1, levels[1:-1]
        generator = up * np.eye(size, k=1) + down * np.eye(size, k=-1) - (up + down) * np.eye(size)
        restart = (1 - np.abs(levels - self.start / self.boundary) / gap).clip(min=0)
        occupancy = np.linalg.solve(-generator.T, restart)
        occupancy /= occupancy.sum()
        generator[[0, -1]] += np.outer([down, up], restart / restart.sum())
        centred = self.boundary * (levels - occupancy @ levels)
        density = _sampled_density(generator, occupancy, centred, frequencies)
        return np.log(density)

    def _wander(
        self, evidence: float, count: int, tick: float, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        moves = rng.normal(self.drift * tick, self.sd * tick**0.5, count)
        reaches = self.sd**2 * tick / 2 * rng.standard_exponential(count)
        exits = _walk(float(evidence), float(self.start), float(self.boundary), moves, reaches)
        return moves, exits


def _sampled_density(
    generator: Floats, occupancy: Floats, right: Floats, frequencies: Floats
) -> Floats:
    """The spectrum of γ(τ) = left · exp(τ generator) · right at whole lags, where
    left = occupancy · right.

    With P = exp(generator) it is Re left (I + zP)(I - zP)⁻¹ right at z = exp(-2πiω). In Schur's
    basis P is triangular, so one back substitution serves every frequency.
    """
    # Taking the equilibrium out of P leaves nothing singular at frequency zero.
    triangle, basis = linalg.schur(linalg.expm(generator) - occupancy, output="complex")
    left = occupancy * right
    z, target = np.exp(-2j * np.pi * frequencies), basis.conj().T @ right
    solved = np.zeros((len(left), len(z)), dtype=complex)
    for i in reversed(range(len(left))):
        solved[i] = (target[i] + z * (triangle[i, i + 1 :] @ solved[i + 1 :])) / (
            1 - z * triangle[i, i]
        )
    return np.asarray(2 * (left @ basis @ solved).real - left @ right)


@compiled
def _walk(evidence: float, start: float, boundary: float, moves: Floats, reaches: Floats) -> Floats:
    """Turns `moves` into the path, and gives ±1 where a trial ends.

    Between two points at distances a and b from a boundary, a Brownian bridge touches it with
    probability exp(-2ab / σ²dt), so crossings between sub-steps are not missed.
    """
    exits = np.zeros(len(moves))
    for i in range(len(moves)):
        after = evidence + moves[i]
        side = 1.0 if after + evidence > 0 else -1.0
        if (boundary - side * evidence) * (boundary - side * after) < reaches[i]:
            exits[i], after = side, start
        moves[i] = evidence = after
    return exits
