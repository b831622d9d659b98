"""Multirate's own estimate from a plan's samples, without a fit for each path.

With K the kriging weights, y + K(x - y) at the samples is a draw of the path x given its samples,
for any other path y. The posterior mean of a figure has half the squared error of such a draw's.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft, special

from engine.arrays import Floats, Ints
from engine.sampling.goals.goal import Cases, Goal
from engine.sampling.plans import Schedule
from engine.work import Progress, Work

_PHASES = 4
_CORE, _MARGIN = 64, 32  # samples whose gaps are filled at once, and their neighbours on each side
_CELLS_AT_ONCE = 1_000_000
_SKEWED = 0.75
_KNOTS = 513


@dataclass(frozen=True, eq=False)
class Smoother:
    """Paths on a scale on which they are nearly normal, and their autocovariance there."""

    scores: Floats
    gamma: Floats
    knots: tuple[Floats, Floats] | None  # values and their normal scores; None is the identity

    @classmethod
    def work(cls, values: Floats, *, linear: bool) -> Work["Smoother"]:
        yield Progress(0.0, "Weighing the samples")
        return cls.of(values, linear=linear)

    @classmethod
    def of(cls, values: Floats, *, linear: bool) -> "Smoother":
        scores, knots = values, None
        centred = values - values.mean()
        if not linear and abs(np.mean(centred * centred**2)) > _SKEWED * centred.std() ** 3:
            # Ties, such as dry days, are broken at random.
            shuffle = np.random.default_rng(0).permutation(values.size)
            order = shuffle[np.argsort(values.ravel()[shuffle])]
            normal = special.ndtri((np.arange(values.size) + 0.5) / values.size)
            scores = np.empty(values.shape)
            scores.flat[order] = normal
            at = np.unique(np.searchsorted(normal, np.linspace(normal[0], normal[-1], _KNOTS)))
            knots = values.ravel()[order[at]], normal[at]
        rest = scores - np.roll(scores, len(scores) // 2, axis=0)
        rest -= rest.mean(axis=1, keepdims=True)
        # A few wild paths must not set the weights for all.
        sizes = np.diff(rest).std(axis=1, keepdims=True)
        rest *= np.median(sizes) / sizes.clip(min=np.finfo(float).tiny)
        place = (np.arange(values.shape[1]) + 0.5) / values.shape[1]
        taper = np.sin(np.pi / 2 * (np.minimum(place, 1 - place) / 0.2).clip(max=1)) ** 2
        size = fft.next_fast_len(2 * values.shape[1], real=True)
        power = np.mean(np.abs(fft.rfft(rest * taper, size)) ** 2, axis=0)
        return cls(scores, fft.irfft(power, size)[: len(taper)] / (2 * taper @ taper), knots)

    @property
    def nbytes(self) -> int:
        return self.scores.nbytes

    def cases(self, goal: Goal, values: Floats, schedule: Schedule, noise: Floats | None) -> Cases:
        """`noise` is the (paths, phases, samples) measurement error. Paths share the phases out."""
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
            draws[own] = others[own] + self._kriged(gaps, one, variance, goal.ahead)
        if self.knots:
            draws = values + self._restored(draws) - self._restored(self.scores)
        if goal.ahead is not None:  # the first forecasts have too little behind them
            warm = min(_MARGIN * len(schedule.times), values.shape[1] // 3)
            draws[:, : warm + round(goal.ahead)] = np.nan
        truths, steps = goal.figures(values, schedule.axis)
        return Cases(
            truths, truths + (goal.figures(draws, schedule.axis)[0] - truths) / 2**0.5, steps
        )

    def _scored(self, values: Floats) -> Floats:
        return np.interp(values, *self.knots) if self.knots else values

    def _restored(self, scores: Floats) -> Floats:
        return np.interp(scores, *self.knots[::-1]) if self.knots else scores

    def _kriged(self, gaps: Floats, one: Schedule, noise: float, ahead: float | None) -> Floats:
        """Every step from the samples around it or, with `ahead`, from those that long before."""
        firsts, times, length = one.firsts[0], one.times[0], len(self.gamma)
        result = np.empty((len(gaps), length))
        lead, gamma = round(ahead or 0), self.gamma / (self.gamma[0] or 1.0)
        both = np.r_[gamma[::-1], gamma[1:]] + 10.0  # the level is free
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
