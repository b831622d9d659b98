"""The least error variance with which due values can be estimated from regular samples.

Wiener-Kolmogorov theory on a frequency grid. With z the samples and T a due value,

    T = Σ a_k z_k + residual        from all samples, past and future: A = f_Tz / f_z
    z_k = Σ ψ_j e_(k-j)             Wold's form, var e = exp(∫ log f_z), by the cepstrum

so a forecast made before sample j0 has error variance
var(residual) + var(e) Σ_(j ≥ j0) (Σ_k a_k ψ_(k-j))². Where T is the next sample this is
Kolmogorov's formula. A is bounded and log f_z is integrable, so unit roots do no harm.

A depends on how power divides among aliases, which the samples never show. Whoever is unsure of
that must use the posterior's A, and errs further by the predictable part of the difference.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import gcd, lcm
from typing import NamedTuple

import numpy as np
from scipy import fft

from engine.arrays import Floats, Ints
from engine.decisions.goal import Goal, Sampling
from engine.work import Progress, Work

LogDensity = Callable[[Floats], Floats]
"""Frequencies to (draws, frequencies) values of log f."""

_LEAST_CIRCLE = 1536
_MEMORY = 64  # the circle is this many sampling intervals or leads long
_MOST_FOR_SEASONS = 36_000
_MOST_PHASES = 31
_FREQUENCIES_AT_ONCE = 1024
_CELLS_AT_ONCE = 200_000
_CLUES = 6
_NEGLIGIBLE = 0.01  # of a forecast's error variance


class Errors(NamedTuple):
    """Variances as (draws, rates): with the spectrum `known`, and what aliasing adds.

    `clues` are (draws, clues, rates) random projections of each draw's A. To learn a share of
    their variance is to remove that share of the addition.
    """

    known: Floats
    aliasing: Floats
    clues: Floats


def circle_length(goal: Goal, interval: int, seasons: Sequence[float]) -> int:
    """Roughly how many frequencies on [0, 1) the calculation takes."""
    # Harmonics that alias onto each other cannot be told apart, so all their variance is error,
    # and the grid must be fine enough to measure their peaks.
    aliased = max((s for s in seasons if interval > 1 and s < 32 * interval), default=0)
    return max(
        _LEAST_CIRCLE,
        _MEMORY * max(interval, goal.lead or 0),
        4 * goal.interval,
        min(int(96 * aliased), _MOST_FOR_SEASONS),
    )


def error_variances(
    log_density: LogDensity,
    goal: Goal,
    samplings: Sequence[Sampling],
    seasons: Sequence[float] = (),
) -> Work[Errors]:
    """Averaged over the ways that due dates fall between samples."""
    common = lcm(*(sampling.interval for sampling in samplings))
    density, columns = np.empty((0, 0)), []
    for index, sampling in enumerate(samplings):
        progress = Progress(index / len(samplings), "Comparing sampling rates")
        late = goal if goal.lead is None else replace(goal, lead=goal.lead + sampling.delay)
        least = circle_length(late, sampling.interval, seasons)
        # Rates share one grid where that leaves enough sizes to choose from.
        unit = common if 32 * common <= least else sampling.interval
        if (circle := unit * _folded_count(least, unit, seasons)) != 2 * len(density):
            density = yield from _on_circle(log_density, circle, progress)
        columns.append((yield from _at_rate(density, late, sampling, progress)))
    return Errors(*(np.stack(part, axis=-1) for part in zip(*columns, strict=True)))


def _on_circle(log_density: LogDensity, circle: int, progress: Progress) -> Work[Floats]:
    """(circle / 2, draws) values of f, at the middles of equal cells of [0, ½]."""
    frequencies, parts = (np.arange(circle // 2) + 0.5) / circle, []
    for start in range(0, len(frequencies), _FREQUENCIES_AT_ONCE):
        part = log_density(frequencies[start : start + _FREQUENCIES_AT_ONCE])
        parts.append(np.exp(part.T, order="C"))
        yield progress
    return np.concatenate(parts)


def _at_rate(density: Floats, goal: Goal, sampling: Sampling, progress: Progress) -> Work[Errors]:
    count, phases = 2 * len(density) // sampling.interval, _phases(goal, sampling.interval)
    aliases, weights = _folding(goal, sampling, phases, count)
    draws = density.shape[1]
    known, aliasing = np.zeros((2, draws))
    clues = np.zeros((draws, _CLUES))
    if _one_sample_short(goal, sampling):
        log_samples = np.log(weights[:, :1] @ density[aliases])[:, 0].T
        share = sampling.interval / goal.interval if goal.kind == "mean" else 1.0
        return Errors(known + (share * _wold(log_samples, 1)[:, 0]) ** 2, aliasing, clues)

    def fold(part: Floats) -> tuple[Floats, Floats, Floats]:
        """f_z, f_T, and the real parts of A at each phase followed by the imaginary ones."""
        folded = np.ascontiguousarray((weights @ part[aliases]).transpose(1, 2, 0))
        samples = folded[0] + sampling.noise
        return samples, folded[1], folded[2:] / samples

    usual_samples, _, usual = fold(density.mean(axis=1, keepdims=True))
    directions = np.random.default_rng(0).standard_normal((len(usual), count // 2, _CLUES))
    directions *= np.sqrt(usual_samples.T)
    spanned = sampling.interval == 1 or replace(goal, lead=0).is_read_off(sampling)
    at_once = max(1, _CELLS_AT_ONCE // max(len(density), count * len(phases)))
    for start in range(0, draws, at_once):
        own = slice(start, start + at_once)
        samples, due, response = fold(density[:, own])
        residual = (due - _power(response, samples)).mean(axis=1)
        # Where samples give the due value exactly, all that is left is rounding.
        rounding = 1e-14 * due.mean(axis=1)
        found = _unpredictable(response, samples, sampling, phases, goal.lead)
        found += np.where(residual > rounding, residual, 0.0)
        known[own] = np.where(found > 1e-6 * rounding, found, 0.0)
        if not spanned:
            response -= usual
            added = _power(response, samples).mean(axis=1)
            if goal.lead is None or added.sum() > _NEGLIGIBLE * found.sum():
                added = added - _unpredictable(response, samples, sampling, phases, goal.lead)
                aliasing[own] = added.clip(min=0)
                clues[own] = (response @ directions).sum(axis=0)
        yield progress
    return Errors(known, aliasing, clues)


def _power(response: Floats, samples: Floats) -> Floats:
    """|A|² f_z, averaged over phases."""
    return np.asarray(2 * samples * (response**2).mean(axis=0))


def _one_sample_short(goal: Goal, sampling: Sampling) -> bool:
    """Whether the due value lacks just the next exact sample, so Kolmogorov's formula suffices."""
    whole = goal.kind == sampling.kind and goal.interval % sampling.interval == 0
    return whole and not sampling.noise and 0 < (goal.lead or 0) <= sampling.interval


def _folded_count(circle: int, interval: int, seasons: Sequence[float]) -> int:
    """An even number of folded frequencies whose grid straddles the seasonal harmonics.

    A harmonic's peak can be far narrower than the grid: a point on it would count for a whole cell.
    """
    least = -(-circle // (2 * interval))
    halves = np.unique(
        [fft.next_fast_len(n) for n in np.linspace(least, 1.5 * least, 64, dtype=int)]
    )
    harmonics = [j / season for season in seasons for j in range(1, min(int(season / 2), 12) + 1)]
    clearance = np.abs(np.cos(2 * np.pi * interval * np.outer(halves, harmonics)))
    score = np.log(clearance + 1e-12).sum(axis=1)
    return 2 * int(halves[np.argmax(score >= score.max() - 0.2)])


def _phases(goal: Goal, interval: int) -> Ints:
    """Steps from a sample to a due date: all that occur, or an even spread of very many."""
    phases = np.arange(0, interval, gcd(goal.interval, interval))
    if len(phases) <= _MOST_PHASES:
        return phases
    # In order of the newest sample's age the error has no jump, so midpoints stand in well.
    phases = phases[np.argsort((phases - (goal.lead or 0)) % interval)]
    return np.take(phases, (2 * np.arange(_MOST_PHASES) + 1) * len(phases) // (2 * _MOST_PHASES))


def _folding(goal: Goal, sampling: Sampling, phases: Ints, count: int) -> tuple[Ints, Floats]:
    """Each folded frequency's aliases, and weights on them for f_z, f_T, Re f_Tz and Im f_Tz.

    Shapes: (count / 2, interval) and (count / 2, 2 + 2 phases, interval).
    """
    circle = count * sampling.interval
    index = np.arange(count // 2)[:, None] + count * np.arange(sampling.interval)
    signed = np.where(index < circle // 2, index + 0.5, index + 0.5 - circle)[:, None, :] / circle
    sample, due = sampling.gain(signed), goal.gain(signed)
    angle = 2 * np.pi * signed * (phases[:, None] - (goal.width - sampling.width) / 2)
    rows = [sample**2, due**2, due * sample * np.cos(angle), due * sample * np.sin(angle)]
    return np.minimum(index, circle - 1 - index), np.concatenate(rows, axis=1) / sampling.interval


def _unpredictable(
    response: Floats, samples: Floats, sampling: Sampling, phases: Ints, lead: int | None
) -> Floats:
    """Each draw's variance of the part of Σ a_k z_k that comes too late to be seen."""
    if lead is None:
        return np.zeros(len(samples))
    real, imaginary = np.split(response, 2)
    unseen = (phases - lead) // sampling.interval + 1
    first = int(unseen.min())
    weights = _smoother(real, imaginary, first)
    reach = weights.shape[-1]
    size = fft.next_fast_len(2 * reach, real=True)
    wold = fft.rfft(_wold(np.log(samples), reach), size)
    surprises = fft.irfft(fft.rfft(weights, size) * wold.conj(), size)[..., :reach] ** 2
    counted = first + np.arange(reach) >= unseen[:, None]
    return np.asarray(np.einsum("pdk,pk->d", surprises, counted / len(phases)))


def _smoother(real: Floats, imaginary: Floats, first: int) -> Floats:
    """(phases, draws, k) weights a_k from k = first on, as far as they matter."""
    half = real.shape[-1]
    even = fft.dct(real) / (2 * half)
    odd = np.zeros_like(even)
    odd[..., 1:] = fft.dst(imaginary)[..., :-1] / (2 * half)
    earlier = np.arange(-first, 0, -1)
    weights = np.concatenate(
        [even[..., earlier] - odd[..., earlier], (even + odd)[..., max(first, 0) :]], axis=-1
    )
    sizes = np.abs(weights).max(axis=(0, 1))
    (matter,) = np.nonzero(sizes > 1e-7 * sizes.max())
    return weights[..., : matter[-1] + 1 if len(matter) else 1]


def _wold(log_density: Floats, count: int) -> Floats:
    """The first `count` of ψ_j · sd(e), from log f at the midpoints of equal cells of [0, ½]."""
    # A trend makes log f ≈ -α log ω, which the midpoint rule misses by α log(2) / 2 cells.
    # These weights on the first three cells give α, and nothing for a smooth a + bω².
    alpha = log_density[:, :3] @ np.array([2, -3, 1]) / np.log(27 / 5)
    log_density[:, 0] += alpha * np.log(2) / 2
    cepstrum = fft.dct(log_density)[:, :count] / (2 * log_density.shape[1])
    cepstrum[:, 0] /= 2
    # ψ need not decay, so it is found inside the unit circle, where nothing wraps round.
    size = fft.next_fast_len(3 * count, real=True)
    damping = 1e-11 ** (np.arange(count) / size)
    transform = np.exp(fft.rfft(cepstrum * damping[: cepstrum.shape[1]], size))
    return np.asarray(fft.irfft(transform, size)[:, :count] / damping)
