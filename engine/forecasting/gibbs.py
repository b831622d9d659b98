"""Gibbs sampling for regression with independent or autoregressive errors, and chain checks.

The sampler sees the data only through sums of lagged products, so a draw costs the same for any
number of values.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, compiled
from engine.forecasting.correlation import autocorrelation

CHAINS = 4
_BURN_IN = 200
_LAG_PRECISION = 1.0  # each autoregressive coefficient is N(0, 1) beforehand


@dataclass(frozen=True)
class Conjugates:
    """β ~ N(means, 1 / precisions), σ² ~ inverse-gamma(count / 2, count · variance / 2).

    An infinite `count` makes σ² known.
    """

    means: Floats
    precisions: Floats
    variance: float
    count: float


@dataclass(frozen=True)
class Draws:
    """Chains lie one after another."""

    coefficients: Floats  # (draws, k)
    variances: Floats  # (draws,), of the errors' innovations
    lags: Floats  # (draws, order)


def lagged_products(columns: Floats, order: int) -> Floats:
    """G[i, j, a, b] = Σₜ columns[a, t - i] · columns[b, t - j], over t from `order` on."""
    k, n = columns.shape
    products = np.empty((order + 1, order + 1, k, k))
    for j in range(order + 1):
        block = columns[:, order:] @ columns[:, order - j : n - j].T
        for i in range(order + 1 - j):
            if i:  # the window slides back one value
                block = block + np.outer(columns[:, order - i], columns[:, order - i - j])
                block -= np.outer(columns[:, n - i], columns[:, n - i - j])
            products[i, i + j], products[i + j, i] = block, block.T
    return products


def sample(products: Floats, count: int, prior: Conjugates, draws: int, seed: int) -> Draws:
    """`products` are those of (y, regressors) over `count` values. Chains start far apart."""
    order, k = len(products) - 1, len(prior.means)
    rng, shape = np.random.default_rng(seed), (CHAINS, _BURN_IN + -(-draws // CHAINS))
    known = np.isinf(prior.count)
    normals = rng.standard_normal((*shape, k + order))
    gammas = np.zeros(shape) if known else 2 * rng.standard_gamma((count + prior.count) / 2, shape)
    uniforms, chains = rng.random(shape), np.empty((*shape, k + 1 + order))
    for chain, spread in enumerate(np.geomspace(0.03, 30, CHAINS)):
        variance = prior.variance if known else spread * products[0, 0, 0, 0] / count
        _run(
            products, prior.means, prior.precisions, 0.0 if known else prior.count * prior.variance,
            variance, normals[chain], gammas[chain], uniforms[chain], chains[chain],
        )  # fmt: skip
    kept = chains[:, _BURN_IN:].reshape(-1, k + 1 + order)
    return Draws(kept[:, :k], kept[:, k], kept[:, k + 1 :])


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
    products: Floats,
    means: Floats,
    precisions: Floats,
    prior_squares: float,
    variance: float,
    normals: Floats,
    gammas: Floats,
    uniforms: Floats,
    chain: Floats,
) -> None:
    """β, then the lags φ, then σ², each given the others (Chib, 1993). A zero gamma keeps σ²."""
    order, k = len(products) - 1, len(means)
    filter_, contrast = np.zeros(order + 1), np.ones(k + 1)  # (1, -φ) and (1, -β)
    filter_[0] = 1.0
    size = max(k, order) + 1
    gram, lagged = np.empty((size, size)), np.empty((order + 1, order + 1))
    drawn, slack = np.empty(size), 1.0
    for draw in range(len(chain)):
        for a in range(k + 1):
            for b in range(a + 1):
                total = 0.0
                for i in range(order + 1):
                    for j in range(order + 1):
                        total += filter_[i] * filter_[j] * products[i, j, a, b]
                gram[a, b] = total / variance
        for a in range(k):
            gram[a + 1, a + 1] += precisions[a]
            gram[a + 1, 0] += precisions[a] * means[a]
        _draw_normal(gram, k, normals[draw, :k], drawn)
        for a in range(k):
            contrast[a + 1], chain[draw, a] = -drawn[a], drawn[a]
        for i in range(order + 1):
            for j in range(i + 1):
                total = 0.0
                for a in range(k + 1):
                    for b in range(k + 1):
                        total += contrast[a] * contrast[b] * products[i, j, a, b]
                lagged[i, j] = lagged[j, i] = total
                gram[i, j] = total / variance + (_LAG_PRECISION if i == j else 0.0)
        if order:
            _draw_normal(gram, order, normals[draw, k:], drawn)
            proposed = 1.0
            for i in range(order):
                proposed -= drawn[i]
            # The factor √(1 - Σφ) stands for the first values, on which the sums condition.
            # Without it the chain can stick at a unit root, where there is no mean.
            if proposed > slack * uniforms[draw] ** 2 or (draw == 0 and proposed > 0):
                slack = proposed
                for i in range(order):
                    filter_[i + 1] = -drawn[i]
        squares = 0.0
        for i in range(order + 1):
            chain[draw, k + i] = -filter_[i]
            for j in range(order + 1):
                squares += filter_[i] * filter_[j] * lagged[i, j]
        if gammas[draw] > 0:
            variance = (prior_squares + max(squares, 0.0)) / gammas[draw]
        chain[draw, k] = variance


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
