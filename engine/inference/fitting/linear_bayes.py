"""Linear Bayes for the log-spectrum (Nason, Powell, Elliott and Smith, 2017).

log f = log baseline + Σ βⱼ cos 2πjω, with geometrically falling prior variances. The log of an
ordinate of gamma shape m has mean log(folded f) + ψ(m) - log m and variance ψ'(m). That mean is
linearised about the current estimate, the estimate is adjusted, and this repeats. In information
form each source adds one term to what the sources before it left, so the cost is linear.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
from scipy import special

from engine.arrays import Floats
from engine.band import Band, normal_band
from engine.errors import FitError, MultirateError
from engine.inference.model.rows import Rows
from engine.inference.settings import Baseline, FitSettings
from engine.records.record import Record, Source
from engine.scoring import Scored, iterates
from engine.spectra.cosine import cosine_basis
from engine.spectra.ordinates import Ordinates, Stretch, ordinates, stretches
from engine.spectra.sarma import log_gain, sarma_log_density

_MOST_TERMS = 160
_LAST_TERM = 0.02  # the series stops where a prior sd falls to this share of the prior size
_LEVEL_SD = 10.0  # of β₀ about the data's own level, so that units do not matter
_SETTLED = 0.02  # a step's squared length, in posterior standard deviations
_MOST_PASSES = 40


@dataclass(frozen=True, eq=False)
class LinearBayes:
    """The adjusted expectation of β in data units, and a root R of its variance RᵀR."""

    mean: Floats
    root: Floats
    prior_sds: Floats
    baseline: Baseline | None
    length: int
    evidence: tuple[tuple[str, Ordinates], ...] = field(repr=False)

    def moments(self, frequencies: Floats) -> tuple[Floats, Floats]:
        """The mean and standard deviation of log f."""
        basis = cosine_basis(len(self.mean) - 1, frequencies)
        sd = np.linalg.norm(self.root @ basis, axis=0)
        return self._offset(frequencies) + self.mean @ basis, sd

    def band(self, frequencies: Floats, level: float) -> Band:
        return normal_band(*self.moments(frequencies), level)

    def draws(self, frequencies: Floats, count: int, seed: int = 0) -> Floats:
        """(count, frequencies) draws of log f. A seed gives the same curves at any frequencies."""
        normal = np.random.default_rng(seed).standard_normal(((count + 1) // 2, len(self.mean)))
        # Opposite pairs put the draws' mean on the estimate.
        beta = self.mean + np.vstack([normal, -normal])[:count] @ self.root
        return self._offset(frequencies) + beta @ cosine_basis(len(self.mean) - 1, frequencies)

    def after_each_source(self) -> Iterator[tuple[str, LinearBayes]]:
        """Each source's name, with the estimate from it and from the sources before it."""
        for count, (name, _) in enumerate(self.evidence, 1):
            yield name, _adjusted(self.evidence[:count], self.prior_sds, self.baseline, self.length)

    def _offset(self, frequencies: Floats) -> Floats:
        if self.baseline is None:
            return np.zeros(len(frequencies))
        return _log_baseline(self.baseline, 1 - 1 / self.length, frequencies)


def linear_bayes(record: Record, settings: FitSettings | None = None) -> LinearBayes:
    """Adjust the prior of `settings` by every active source of the record."""
    settings = settings or FitSettings()
    sds, baseline = _prior_sds(settings), settings.baseline
    span = max(512, 8 * len(sds))
    damping = 1 - 1 / max(2, min(record.length, span))
    base = None
    if baseline is not None:
        _check(baseline)
        base = partial(_baseline_density, baseline, damping)
    evidence = []
    for source in counted_once(record):
        found = [
            ordinates(stretch, nodes=_nodes(len(sds)), span=span, base=base, damping=damping)
            for stretch in _prepared(source, baseline)
        ]
        if parts := [part for part in found if part is not None]:
            evidence.append((source.name, Ordinates.joined(parts)))
    if not evidence:
        raise FitError("A spectrum needs at least two values of the same kind in one source.")
    return _adjusted(tuple(evidence), sds, baseline, max(2, record.length))


def counted_once(record: Record) -> tuple[Source, ...]:
    """The active sources, less the values that finer ones determine."""
    sources = record.active
    spans = sorted((s.times[0] - s.widths[0], s.times[-1]) for s in sources)
    if all(start >= end for (_, end), (start, _) in pairwise(spans)):
        return sources
    rows = Rows.of(record)
    kept = (np.isin(s.times, rows.ends[rows.sources == i]) for i, s in enumerate(sources))
    return tuple(
        replace(s, times=s.times[keep], values=s.values[keep], widths=s.widths[keep], stamps=None)
        for s, keep in zip(sources, kept, strict=True)
        if keep.any()
    )


def _prior_sds(settings: FitSettings) -> Floats:
    if not 0 < settings.smoothness < 1:
        raise MultirateError("Smoothness lies between 0 and 1, such as 0.2.")
    if not 0 < settings.prior_size < math.inf:
        raise MultirateError("The prior's size is a positive number, such as 1.")
    decay = math.sqrt(1 - settings.smoothness)
    terms = math.ceil(
        math.log(_LAST_TERM) / min(math.log(decay), math.log(_LAST_TERM) / _MOST_TERMS)
    )
    sds: Floats = settings.prior_size * decay ** np.arange(terms + 1.0)
    sds[0] = _LEVEL_SD
    return sds


def _nodes(size: int) -> int:
    return max(64, 4 * size) + 1


@lru_cache(maxsize=8)
def _basis_at_nodes(size: int) -> Floats:
    return np.ascontiguousarray(cosine_basis(size - 1, np.linspace(0, 0.5, _nodes(size))).T)


def _check(baseline: Baseline) -> None:
    if baseline.period < 1 or min(baseline.differences, baseline.seasonal_differences) < 0:
        raise MultirateError("The baseline needs a period of 1 or more, and no negative order.")
    if not np.isfinite(
        baseline.ar + baseline.ma + baseline.seasonal_ar + baseline.seasonal_ma
    ).all():
        raise MultirateError("The baseline's coefficients must be numbers.")
    for phi in baseline.ar, baseline.seasonal_ar:
        if phi and np.abs(np.roots([1, *np.negative(phi)])).max() >= 1 - 1e-9:
            raise MultirateError(
                "The baseline's AR coefficients are not stationary. Use a difference instead."
            )


def _log_baseline(baseline: Baseline, damping: float, frequencies: Floats) -> Floats:
    """Roots on the unit circle are pulled in to `damping`, which keeps log f finite."""
    period = baseline.period
    ma, seasonal_ma = (
        np.multiply(theta, damping ** (lag * np.arange(1, len(theta) + 1)))
        for theta, lag in ((baseline.ma, 1), (baseline.seasonal_ma, period))
    )
    return (
        sarma_log_density(frequencies, baseline.ar, ma, baseline.seasonal_ar, seasonal_ma, period)
        - baseline.differences * log_gain([-damping], frequencies)
        - baseline.seasonal_differences * log_gain([-(damping**period)], frequencies, period)
    )


def _baseline_density(baseline: Baseline, damping: float, frequencies: Floats) -> Floats:
    return np.exp(_log_baseline(baseline, damping, frequencies))


def _prepared(source: Source, baseline: Baseline | None) -> Iterator[Stretch]:
    """The source's stretches, differenced at their own rate as the baseline asks."""
    for stretch in stretches(source):
        if baseline is not None:
            for _ in range(baseline.differences):
                stretch = stretch.differenced(stretch.interval)
            for _ in range(baseline.seasonal_differences):
                stretch = stretch.differenced(math.lcm(stretch.interval, baseline.period))
        yield stretch


def _adjusted(
    evidence: tuple[tuple[str, Ordinates], ...], sds: Floats, baseline: Baseline | None, length: int
) -> LinearBayes:
    """Earlier sources are linearised afresh with the later ones, so their order does not matter."""
    data = Ordinates.joined(part for _, part in evidence)
    basis, prior = _basis_at_nodes(len(sds)), sds**-2
    # An exact line or constant has ordinates of zero, or of rounding error.
    power = np.maximum(data.power, max(1e-24 * data.power.max(), 1e-200))
    observed = np.log(power) - special.digamma(data.shape) + np.log(data.shape)
    precision = data.worth / special.zeta(2, data.shape)
    level = precision @ (observed - np.log(data.windows.sum(axis=1))) / precision.sum()
    observed, floor = observed - level, data.floor / math.exp(level)

    def at(beta: Floats) -> Scored:
        g = np.exp(np.clip(basis @ beta, -300, 300))
        expected = data.windows @ g + floor
        residual = observed - np.log(expected)

        def derivatives() -> tuple[Floats, Floats]:
            slopes = data.windows @ (g[:, None] * basis) / expected[:, None]
            weighted = slopes.T * precision
            return weighted @ residual - prior * beta, weighted @ slopes + np.diag(prior)

        return Scored(beta, -float(precision @ residual**2 + prior @ beta**2) / 2, derivatives)

    for point in iterates(at, at(np.zeros(len(sds))), 0.0, _MOST_PASSES):
        if 2 * point.gain <= _SETTLED:
            break
    beta = point.theta + point.step * (2 * point.gain <= _SETTLED)
    beta[0] += level
    root = np.linalg.inv(np.linalg.cholesky(point.score[1]))
    return LinearBayes(beta, np.asarray(root, dtype=float), sds, baseline, length, evidence)
