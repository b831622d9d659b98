"""Gibbs sampling for regression with independent or autoregressive errors, and chain checks.

The sampler sees the data only through sums of lagged products, so a draw costs the same for any
number of values. The likelihood is exact: the first errors come from the autoregression's
equilibrium, which keeps the mean among the values even when they nearly wander.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from engine.arrays import Floats, compiled
from engine.forecasting.exploring.correlation import autocorrelation
from engine.spectra.levinson import reflect

CHAINS = 4
_BURN_IN = 200


@dataclass(frozen=True)
class Conjugates:
    """β ~ N(means, 1 / precisions), var(error) ~ inverse-gamma(count / 2, count · variance / 2).

    An infinite `count` makes the variance known. Partial autocorrelations are uniform.
    """

    means: Floats
    precisions: Floats
    variance: float
    count: float


@dataclass(frozen=True)
class Chain:
    """Chains lie one after another."""

    coefficients: Floats  # (draws, k)
    variances: Floats  # (draws,), of the errors' innovations
    partials: Floats  # (draws, order), the errors' partial autocorrelations


def lagged_products(columns: Floats, order: int) -> Floats:
    """D[i, j, a, b] = Σₜ columns[a, t + i] · columns[b, t + j], over the first n - i - j times.

    For errors e that follow an autoregression with unit innovations and filter f = (1, -φ),
    eᵀ cov(e)⁻¹ e = Σ fᵢ fⱼ D[i, j] exactly (Box and Jenkins).
    """
    k, n = columns.shape
    products = np.empty((order + 1, order + 1, k, k))
    for lag in range(order + 1):
        block = columns[:, : n - lag] @ columns[:, lag:].T
        for i in range(order + 1 - lag):
            products[i, i + lag], products[i + lag, i] = block, block.T
            block = block - np.outer(columns[:, i], columns[:, i + lag])
            block -= np.outer(columns[:, n - 1 - i - lag], columns[:, n - 1 - i])
    return products


def sample(
    products: Floats, count: int, prior: Conjugates, partials: Floats, draws: int, seed: int
) -> Chain:
    """`products` are those of (y, regressors) over `count` values; `partials` are a first guess.

    The chains start from variances that lie far apart.
    """
    order, k = len(partials), len(prior.means)
    rng, shape = np.random.default_rng(seed), (CHAINS, _BURN_IN + -(-draws // CHAINS))
    known = np.isinf(prior.count)
    strength = 0.0 if known else float(prior.count)
    normals, chains = rng.standard_normal((*shape, k)), np.empty((*shape, k + 1 + order))
    gammas = np.zeros(shape) if known else 2 * rng.standard_gamma((count + strength) / 2, shape)
    # Both pairs of indices are symmetric in every use, so lower triangles are enough.
    triangles = (products + products.swapaxes(2, 3))[np.tril_indices(order + 1)] / 2
    triangles = np.ascontiguousarray(triangles[:, *np.tril_indices(k + 1)])
    typical = products[0, 0, 0, 0] / count * np.prod(1 - partials**2)
    for chain, spread in enumerate(np.geomspace(0.03, 30, CHAINS)):
        _run(
            triangles, prior.means, prior.precisions, strength, strength * prior.variance,
            prior.variance if known else spread * typical, partials.copy(),
            normals[chain], gammas[chain], rng, chains[chain],
        )  # fmt: skip
    kept = chains[:, _BURN_IN:].reshape(-1, k + 1 + order)
    return Chain(kept[:, :k], kept[:, k], kept[:, k + 1 :])


def r_hat(draws: Floats) -> float:
    """Gelman and Rubin's ratio of total to within-chain spread, with each chain split in two."""
    chains = draws.reshape(CHAINS, -1)
    half = chains.shape[1] // 2
    halves = np.vstack([chains[:, :half], chains[:, half : 2 * half]])
    within = halves.var(axis=1, ddof=1).mean()
    return float(np.sqrt((half - 1) / half + halves.mean(axis=1).var(ddof=1) / within))


def effective_size(draws: Floats) -> float:
    """n / (1 + 2 Σ ρ), the sum ending where a pair of lags turns negative (Geyer's rule)."""
    acf = autocorrelation(draws, len(draws) // CHAINS - 1)[0]
    pairs = acf[:-1:2] + acf[1::2]
    pairs = np.minimum.accumulate(pairs)
    return float(len(draws) / max(2 * pairs[pairs > 0].sum() - 1, 1 / np.log10(len(draws))))


@compiled
def _run(
    triangles: Floats,
    means: Floats,
    precisions: Floats,
    strength: float,
    prior_squares: float,
    variance: float,
    partials: Floats,
    normals: Floats,
    gammas: Floats,
    rng: Generator,
    chain: Floats,
) -> None:
    """β, then each partial autocorrelation, then σ², given the others. A zero gamma keeps σ²."""
    order, k, width = len(partials), len(means), triangles.shape[1]
    filter_, contrast = np.zeros(order + 1), np.zeros(k + 1)  # (1, -φ) and (1, -β)
    filter_[0] = contrast[0] = 1.0
    for m in range(order):
        reflect(filter_, m + 2, partials[m])
    gram, lagged = np.empty((k + 1, k + 1)), np.empty((order + 1, order + 1))
    packed, drawn, scratch = np.empty(width), np.empty(k), np.empty((2, order + 1))
    for draw in range(len(chain)):
        for c in range(width):
            packed[c] = 0.0
        for i in range(order + 1):
            for j in range(i + 1):
                weight, row = (1 + (j < i)) * filter_[i] * filter_[j], i * (i + 1) // 2 + j
                for c in range(width):
                    packed[c] += weight * triangles[row, c]
        for a in range(k + 1):
            for b in range(a + 1):
                gram[a, b] = packed[a * (a + 1) // 2 + b] / variance
        for a in range(k):
            gram[a + 1, a + 1] += precisions[a]
            gram[a + 1, 0] += precisions[a] * means[a]
        _draw_normal(gram, k, normals[draw], drawn)
        for a in range(k):
            contrast[a + 1], chain[draw, a] = -drawn[a], drawn[a]
        for a in range(k + 1):
            for b in range(a + 1):
                packed[a * (a + 1) // 2 + b] = (1 + (b < a)) * contrast[a] * contrast[b]
        for i in range(order + 1):
            for j in range(i + 1):
                total, row = 0.0, i * (i + 1) // 2 + j
                for c in range(width):
                    total += packed[c] * triangles[row, c]
                lagged[i, j] = lagged[j, i] = total
        squares = lagged[0, 0] + prior_squares
        if order:
            squares = _draw_partials(
                lagged, strength, prior_squares, variance, rng, partials, filter_,
                scratch[0], scratch[1],
            )  # fmt: skip
        if gammas[draw] > 0:
            variance = max(squares, 1e-15 * lagged[0, 0]) / gammas[draw]
        chain[draw, k] = variance
        for m in range(order):
            chain[draw, k + 1 + m] = partials[m]


@compiled
def _draw_partials(
    lagged: Floats,
    strength: float,
    prior_squares: float,
    variance: float,
    rng: Generator,
    partials: Floats,
    filter_: Floats,
    base: Floats,
    slope: Floats,
) -> float:
    """Renew `partials` and `filter_`, and return the sum of squares that then scales σ².

    The filter is base + r · slope in each partial r, so the sum of squares is a parabola in r.
    The prior is on the errors' own variance σ² / Π(1 - r²), and adds a parabola too.
    """
    order, squares = len(partials), 0.0
    for i in range(1, order + 1):
        filter_[i] = 0.0
    for m in range(1, order + 1):
        for i in range(order + 1):
            base[i], slope[i] = filter_[i], -filter_[m - i] if i <= m else 0.0
        guess = prior_squares
        for later in range(1, order + 1):
            if later > m:
                reflect(base, later + 1, partials[later - 1])
                reflect(slope, later + 1, partials[later - 1])
            if later != m:
                guess *= 1 - partials[later - 1] ** 2
        linear, square = 0.0, -guess
        for i in range(order + 1):
            total = 0.0
            for j in range(order + 1):
                total += lagged[i, j] * slope[j]
            linear, square = linear + base[i] * total, square + slope[i] * total
        partials[m - 1] = _slice(
            partials[m - 1], m + strength, linear / variance, square / variance, rng
        )
        reflect(filter_, m + 1, partials[m - 1])
        squares = guess * (1 - partials[m - 1] ** 2)
    for i in range(order + 1):
        for j in range(order + 1):
            squares += filter_[i] * lagged[i, j] * filter_[j]
    return squares


@compiled
def _slice(now: float, power: float, linear: float, square: float, rng: Generator) -> float:
    """Neal's slice sampler for 2 log p(r) = power · log(1 - r²) - 2 linear · r - square · r²."""
    width = 8 / np.sqrt(max(square + power, 16.0))
    low = now - width * rng.random()
    low, high = max(low, -1.0), min(low + width, 1.0)
    floor = 2 * np.log(rng.random())
    while high - low > 1e-14:
        new = low + (high - low) * rng.random()
        fall = (new - now) * (2 * linear + square * (new + now))
        if power * np.log((1 - new * new) / (1 - now * now)) - fall > floor:
            return float(new)
        low, high = (new, high) if new < now else (low, new)
    return now


@compiled
def _draw_normal(gram: Floats, k: int, normals: Floats, drawn: Floats) -> None:
    """Draw from N(Λ⁻¹b, Λ⁻¹), with b in column 0 of `gram` and Λ's lower triangle beside it."""
    for i in range(1, k + 1):
        for j in range(1, i + 1):
            total = gram[i, j]
            for m in range(1, j):
                total -= gram[i, m] * gram[j, m]
            gram[i, j] = total / gram[j, j] if j < i else np.sqrt(max(total, 1e-15 * gram[i, i]))
        for m in range(1, i):
            gram[i, 0] -= gram[i, m] * gram[m, 0]
        gram[i, 0] /= gram[i, i]
    for i in range(k, 0, -1):
        total = gram[i, 0] + normals[i - 1]
        for m in range(i + 1, k + 1):
            total -= gram[m, i] * drawn[m - 1]
        drawn[i - 1] = total / gram[i, i]
