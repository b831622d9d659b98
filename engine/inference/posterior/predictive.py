"""What the fit says about unseen values: a mixture of one normal or log-normal law per draw."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import special

from engine.arrays import Bools, Floats, compiled
from engine.band import Band, tails

Sign = Literal["any", "not negative", "positive"]


@dataclass(frozen=True, eq=False)
class Predictive:
    """`means` and `sds` are (draws, unseen targets), of log(value + shift) where `logged`.

    A target that was observed keeps its value, and has only the error of its rounding. A positive
    series is conditioned on staying positive; one that reaches zero is cut off there.
    """

    means: Floats
    sds: Floats
    logged: Bools
    shifts: Floats
    observed: Floats  # NaN where unseen
    observed_sds: Floats
    sign: Sign = "any"

    @cached_property
    def _unseen(self) -> Bools:
        return np.isnan(self.observed)

    def _below(self, value: float) -> Floats:
        shifted = value + self.shifts
        logs = np.log(shifted, where=shifted > 0, out=np.full(len(shifted), -np.inf))
        thresholds = np.where(self.logged, logs, value)[:, None]
        return np.asarray(special.ndtr((thresholds - self.means) / self.sds).mean(axis=0))

    @cached_property
    def _excluded(self) -> Floats:
        if self.sign != "positive":
            return np.zeros(self.means.shape[1])
        return self._below(0).clip(max=1 - 1e-9)

    def quantile(self, probability: float) -> Floats:
        values: Floats = self.observed + special.ndtri(probability) * self.observed_sds
        wanted = self._excluded + probability * (1 - self._excluded)
        means, sds = np.ascontiguousarray(self.means.T), np.ascontiguousarray(self.sds.T)
        values[self._unseen] = _quantiles(
            means, sds, self.logged, self.shifts, wanted, special.ndtri(wanted)
        )
        return values if self.sign == "any" else values.clip(min=0)

    @cached_property
    def median(self) -> Floats:
        return self.quantile(0.5)

    def band(self, level: float = 0.9) -> Band:
        return Band(self.median, *(self.quantile(tail) for tail in tails(level)))

    def probability_above(self, threshold: float) -> Floats:
        chances = (self.observed > threshold).astype(float)
        above = (1 - self._below(threshold)) / (1 - self._excluded)
        chances[self._unseen] = 1 if self.sign != "any" and threshold < 0 else above.clip(max=1)
        return chances


@compiled
def _quantiles(
    means: Floats, sds: Floats, logged: Bools, shifts: Floats, wanted: Floats, scores: Floats
) -> Floats:
    """Newton's method, kept between the smallest and the largest of the draws' own quantiles."""
    result, draws = np.empty(len(means)), len(logged)
    for target in range(len(means)):
        mean, sd = means[target], sds[target]
        low, high, x = np.inf, -np.inf, 0.0
        for k in range(draws):
            own = mean[k] + scores[target] * sd[k]
            own = math.exp(min(own, 700.0)) - shifts[k] if logged[k] else own
            low, high, x = min(low, own), max(high, own), x + own / draws
        for _ in range(200):
            if high - low <= 1e-15 * abs(x):
                break
            excess, slope = -wanted[target] * draws, 0.0
            for k in range(draws):
                if x + shifts[k] > 0 or not logged[k]:
                    z = ((math.log(x + shifts[k]) if logged[k] else x) - mean[k]) / sd[k]
                    excess += math.erfc(-z / math.sqrt(2)) / 2
                    slope += math.exp(-z * z / 2) / sd[k] / (x + shifts[k] if logged[k] else 1.0)
            if abs(excess) < 1e-9 * draws:
                break
            low, high = (low, x) if excess > 0 else (x, high)
            x -= excess * math.sqrt(2 * math.pi) / slope
            if not low < x < high:
                x = math.sqrt(low) * math.sqrt(high) if low > 0 else (low + high) / 2
        result[target] = x
    return result
