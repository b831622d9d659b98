"""The power to find a trend.

The test is that of the least-squares slope of the samples, with the seasonal pattern taken out.
Its standard error allows for the whole autocovariance, so it keeps its false-alarm rate.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, special

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.inference.posterior.fit import Fit
from engine.sampling.futures import Paths, pasts_of, steps_per_base_step, underlying
from engine.sampling.plans import LONGEST, Plan, checked_length
from engine.sampling.promises import settle
from engine.sampling.scoring import REACH
from engine.work import Progress, Work, finish, portion

_CELLS = 3_000_000
_HARMONICS = 2


@dataclass(frozen=True, eq=False)
class Trends:
    """(plans, spans, draws) standard errors of the slope per step, after each of `spans` steps."""

    spans: Floats
    errors: Floats
    horizon: float

    def power(self, slope: float, alpha: float = 0.05) -> Floats:
        """The chance of finding that slope within the horizon."""
        return _power(slope, self._at_horizon, alpha)

    def smallest(self, power: float = 0.8, alpha: float = 0.05) -> Floats:
        """The least slope that is found within the horizon with that chance."""
        _check_power(power, alpha)
        errors = self._at_horizon
        finite = np.isfinite(errors.max(axis=1))
        errors = np.where(finite[:, None], errors, 1.0)
        low, high = np.zeros(len(errors)), 20 * errors.max(axis=1)
        for _ in range(50):
            middle = (low + high) / 2
            enough = _power(middle[:, None], errors, alpha) >= power
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)
        return np.where(finite, high, np.inf)

    def needed(self, slope: float, power: float = 0.8, alpha: float = 0.05) -> Floats:
        """The steps until that slope is found with that chance; infinite past the longest span."""
        _check_power(power, alpha)
        chances = np.maximum.accumulate(_power(slope, self.errors, alpha), axis=1)
        scores = special.ndtri(chances.clip(max=1 - 1e-12))
        logs = [
            np.interp(special.ndtri(power), s, np.log(self.spans), right=np.inf) for s in scores
        ]
        return np.exp(logs)

    @property
    def _at_horizon(self) -> Floats:
        return self.errors[:, int(np.searchsorted(self.spans, self.horizon))]


def trend_power(
    fit: Fit, slope: float, horizon: float, intervals: ArrayLike, alpha: float = 0.05
) -> Floats:
    """The chance that a two-sided test, true to its level, finds a change of `slope` per step."""
    plans = np.array(intervals, object, ndmin=1).tolist()
    return finish(trends_work(fit, horizon, plans, others=False)).power(slope, alpha)


def trends_work(
    fit: Fit, horizon: float, plans: Iterable[Plan | float], *, others: bool = True
) -> Work[Trends]:
    """With `others`, for spans from a sixteenth of the horizon to eight times it as well."""
    ratio = steps_per_base_step(fit.record)
    checked_length(checked_length(horizon, "horizon") * ratio, "horizon")
    asked = [settle(p if isinstance(p, Plan) else Plan(p), fit.record, ratio) for p in plans]
    spans = horizon * (2.0 ** np.arange(-4, 3.01, 0.25) if others else np.ones(1))
    spans = spans[spans * ratio <= LONGEST]
    used = yield from portion(underlying(fit, indicators=False), 0, 0.3)
    lags = ceil(spans[-1] * ratio) + 1
    count = int(np.clip(_CELLS // (8 * horizon * ratio), 8, 100))
    pasts = yield from portion(pasts_of(used, REACH), 0.3, 0.5)
    gamma = _autocovariances(used.thinned(count), pasts, lags)
    latest = max(used.record.active, key=lambda source: source.times[-1])
    recent = (latest.values / (latest.widths if latest.kind == "sum" else 1))[-1000:]
    errors = np.empty((len(asked), len(spans), len(gamma)))
    seasons = used.seasons if used.shares.season >= 0.5 else ()
    for index, plan in enumerate(asked):
        yield Progress(0.5 + 0.5 * index / len(asked), "Testing for trends")
        noise = (plan.noise or 0.0) ** 2 + plan.relative_noise**2 * float(np.mean(recent**2))
        sampled = _sampled(gamma, plan)
        sampled[:, 0] += noise
        for place, span in enumerate(spans):
            # A total counts only once it is complete.
            count = int(span * ratio / plan.interval + (0.02 if plan.pooled else 0.5))
            errors[index, place] = ratio * _slope_errors(sampled[:, :count], plan.interval, seasons)
    return Trends(spans, errors, horizon)


def _autocovariances(fit: Fit, pasts: Paths, lags: int) -> Floats:
    """(draws, lags), scaled to vary as the record does, since a spectrum knows no skew or zeros."""
    length = pasts.axis.length
    # Changes over whole seasons are free of the seasonal pattern.
    longest = max((season for season in fit.seasons if season < 0.9 * length), default=1.0)
    whole = max((cycle for cycle in pasts.cycles if cycle <= longest), default=1)
    lag = whole * max(1, round(longest * ceil(length / 32 / longest) / whole))
    gamma = fit.autocovariance_draws(max(lags, lag + 1))
    changes = pasts.values[:, lag:] - pasts.values[:, :-lag]
    changes = changes[:, ~np.isnan(changes[0])]
    if changes.shape[1] > 1 and (seen := np.median(changes.var(axis=1))):
        gamma *= seen / np.median(2 * (gamma[:, 0] - gamma[:, lag]))
    # A record cannot rule out swings slower than itself, so the fit keeps many draws that have
    # them. Each counts for less by the factor that its spectrum rises across those frequencies.
    span = fit.record.length - min(int(source.times[0]) for source in fit.record.active)
    low, high = fit.log_spectrum_draws([0.25 / (span + 8), 2 / (span + 8)]).T
    weights = np.cumsum(np.exp((high - low).clip(max=0)))
    picks = np.searchsorted(weights, (np.arange(len(gamma)) + 0.5) / len(gamma) * weights[-1])
    return gamma[picks, :lags]


def _sampled(gamma: Floats, plan: Plan) -> Floats:
    """The autocovariance of the plan's samples, each per step."""
    lags = np.rint(np.arange(0, gamma.shape[1] - 0.6, plan.interval)).astype(np.int64)
    width = round(plan.interval)
    if not plan.pooled or width == 1 or width >= gamma.shape[1]:
        return gamma[:, lags]
    both = np.pad(gamma, ((0, 0), (width - 1, 0)), mode="reflect")
    both = np.pad(both, ((0, 0), (0, width - 1)), mode="edge")
    for _ in range(2):
        running = np.pad(both.cumsum(axis=1), ((0, 0), (1, 0)))
        both = (running[:, width:] - running[:, :-width]) / width
    return both[:, lags]


def _slope_errors(gamma: Floats, interval: float, seasons: tuple[float, ...]) -> Floats:
    """√(wᵀΓw), where w are the slope's weights beside a level and seasonal harmonics."""
    count = gamma.shape[1]
    times = interval * np.arange(count)
    turns = [j / s for s in seasons for j in range(1, _HARMONICS + 1) if s >= 2 * j * interval]
    angles = 2 * np.pi * np.outer(turns, times)
    design = np.vstack([np.ones(count), np.cos(angles), np.sin(angles)])
    if count < 3:
        return np.full(len(gamma), np.inf)
    # The normal equations take a fraction of the time, where there are years of hourly samples.
    rest = times - np.linalg.lstsq(design @ design.T, design @ times, rcond=1e-14)[0] @ design
    if rest @ rest < 1e-6 * count * times.var():
        return np.full(len(gamma), np.inf)
    size = fft.next_fast_len(2 * count, real=True)
    products = fft.irfft(np.abs(fft.rfft(rest / (rest @ rest), size)) ** 2, size)[:count]
    products[1:] *= 2
    return np.asarray(np.sqrt((gamma @ products).clip(min=np.finfo(float).tiny)))


def _power(slope: float | Floats, errors: Floats, alpha: float) -> Floats:
    if not 0 < alpha < 1:
        raise MultirateError(f"A false-alarm rate lies between 0 and 1; {alpha} does not.")
    if not np.isfinite(slope).all():
        raise MultirateError("The slope is a number, in the data's units per base step.")
    critical, score = special.ndtri(alpha / 2), np.abs(slope) / errors
    return np.asarray((special.ndtr(critical + score) + special.ndtr(critical - score)).mean(-1))


def _check_power(power: float, alpha: float) -> None:
    if not alpha < power < 1:
        raise MultirateError(
            f"The power lies between the false-alarm rate and 1; {power} does not."
        )
