"""Multirate's own estimate from a plan's samples, without a fit for each path.

With K the kriging weights, y + K(x - y) at the samples is a draw of the path x given its samples,
for any other path y. The posterior mean of a figure has half the squared error of such a draw's.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft, special

from engine.arrays import Floats, Ints
from engine.sampling.axis import Axis
from engine.sampling.goals.goal import Cases, Goal
from engine.sampling.plans import Schedule

_PHASES = 4
_CORE, _MARGIN = 64, 32  # samples whose gaps are filled at once, and their neighbours on each side
_CELLS_AT_ONCE = 1_000_000
_SKEWED = 0.75
_KNOTS = 513


@dataclass(frozen=True, eq=False)
class Smoother:
    """Paths on a scale on which they are nearly normal, and their autocovariance there.

    That holds the doubt about their level, which the record may have all but settled.
    """

    scores: Floats
    gamma: Floats
    knots: tuple[Floats, Floats] | None  # values and their normal scores; None is the identity

    @classmethod
    def of(cls, values: Floats, *, linear: bool) -> Smoother:
        scores, knots = values, None
        centred = values - values.mean()
        if not linear and abs(np.mean(centred * centred**2)) > _SKEWED * centred.std() ** 3:
            # Ties, such as dry days, are broken at random.
            shuffle = np.random.default_rng(0).permutation(values.size)
            order = shuffle[np.argsort(values.ravel()[shuffle])]
            normal = special.ndtri((np.arange(values.size) + 0.5) / values.size)
            scores = np.empty(values.shape)
            scores.flat[order] = normal
            even = np.linspace(normal[0], normal[-1], _KNOTS)
            knots = np.interp(even, normal, values.ravel()[order]), even
        rest = scores - np.roll(scores, 1, axis=0)
        # A few wild paths must not set the weights for all.
        sizes = np.diff(rest).std(axis=1, keepdims=True)
        rest *= np.median(sizes) / sizes.clip(min=np.finfo(float).tiny)
        levels = rest.mean(axis=1, keepdims=True)
        rest -= levels
        place = (np.arange(values.shape[1]) + 0.5) / values.shape[1]
        taper = np.sin(np.pi / 2 * (np.minimum(place, 1 - place) / 0.2).clip(max=1)) ** 2
        size = fft.next_fast_len(2 * values.shape[1], real=True)
        power = np.mean(np.abs(fft.rfft(rest * taper, size)) ** 2, axis=0)
        gamma = fft.irfft(power, size)[: len(taper)] / (taper @ taper) + np.mean(levels**2)
        return cls(scores, gamma / 2, knots)

    @property
    def nbytes(self) -> int:
        return 2 * self.scores.nbytes

    def draws(
        self, values: Floats, schedule: Schedule, noise: Floats | None, ahead: float | None
    ) -> Floats:
        """One of each path, given its samples. Paths share the phases out.

        `noise` is the (paths, phases, samples) measurement error.
        """
        draws, count = np.empty(values.shape), min(_PHASES, len(schedule.times), len(values))
        others = np.roll(self.scores, len(values) // 2, axis=0)
        for turn in range(count):
            own, phase = slice(turn, None, count), turn * len(schedule.times) // count
            firsts, times = schedule.firsts[phase], schedule.times[phase]
            inside = (firsts >= 0) & (times < values.shape[1])
            one = Schedule(
                schedule.axis, firsts[None, inside], times[None, inside], schedule.pooled
            )
            gaps, variance = one.take(self.scores[own] - others[own])[:, 0], 0.0
            if noise is not None:
                exact = one.take(values[own])[:, 0]
                errors = self._scored(exact + noise[own, phase][:, inside]) - self._scored(exact)
                gaps, variance = gaps + errors - errors[::-1, ::-1], float(errors.var())
            draws[own] = others[own] + self._kriged(gaps, one, variance, ahead)
        if self.knots:
            draws = values + self._restored(draws) - self._restored_scores
        if ahead is not None:  # the first forecasts have too little behind them
            warm = min(_MARGIN * len(schedule.times), values.shape[1] // 3)
            draws[:, : warm + round(ahead)] = np.nan
        return draws

    @cached_property
    def _restored_scores(self) -> Floats:
        return self._restored(self.scores)

    def _scored(self, values: Floats) -> Floats:
        return np.interp(values, *self.knots) if self.knots else values

    def _restored(self, scores: Floats) -> Floats:
        """The knots' scores are evenly spaced, so they need no search."""
        if not self.knots:
            return scores
        values, normal = self.knots
        places = (scores.clip(normal[0], normal[-1]) - normal[0]) / (normal[1] - normal[0])
        below = places.astype(np.int64).clip(max=len(values) - 2)
        return np.asarray(values[below] + (places - below) * np.diff(values)[below])

    def _kriged(self, gaps: Floats, one: Schedule, noise: float, ahead: float | None) -> Floats:
        """Every step from the samples around it or, with `ahead`, from those that long before."""
        firsts, times, length = one.firsts[0], one.times[0], len(self.gamma)
        result = np.empty((len(gaps), length))
        lead, gamma = round(ahead or 0), self.gamma / (self.gamma[0] or 1.0)
        both = np.r_[gamma[::-1], gamma[1:]]
        once = np.r_[0, both.cumsum()]

        def covariance(near: slice, steps: Ints) -> Floats:
            low, high = (ends[near, None] - steps + length - 1 for ends in (firsts, times))
            return np.asarray(
                (once[high + 1] - once[low]) / (high + 1 - low) if one.pooled else both[high]
            )

        bounds = np.r_[0, times[_CORE::_CORE] + lead, length].clip(max=length)
        for block, start in enumerate(range(0, len(times), _CORE)):
            before, after = (_MARGIN, _MARGIN) if ahead is None else (2 * _MARGIN, 0)
            near = slice(max(0, start - before), start + _CORE + after)
            if one.pooled:
                spans = zip(firsts[near], times[near] + 1, strict=True)
                among = np.array([covariance(near, np.arange(*s)).mean(axis=1) for s in spans])
            else:
                among = covariance(near, times[near])
            among.flat[:: len(among) + 1] += noise / (self.gamma[0] or 1.0) + 1e-9
            whitener = np.linalg.inv(np.linalg.cholesky(among))
            white, width = gaps[:, near] @ whitener.T, _CELLS_AT_ONCE // len(among)
            for first in range(bounds[block], bounds[block + 1], width):
                steps = np.arange(first, min(first + width, bounds[block + 1]))
                if ahead is None:
                    result[:, steps] = white @ whitener @ covariance(near, steps)
                else:
                    gains = whitener @ covariance(near, steps)
                    result[:, steps] = white @ (gains * (times[near, None] <= steps - lead))
        return result


def paired_cases(goal: Goal, values: Floats, draws: Floats, axis: Axis) -> Cases:
    """The paths' figures, and estimates that err as their posterior means would."""
    truths, steps = goal.figures(values, axis)
    return Cases(truths, truths + (goal.figures(draws, axis)[0] - truths) / 2**0.5, steps)
