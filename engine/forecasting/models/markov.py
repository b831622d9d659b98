"""A Gaussian hidden Markov chain: what follows from its parameters, and its compiled recursions."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from engine.arrays import Floats, Ints, compiled
from engine.band import Band, tails

# Keeps every state reachable, so that the equilibrium is unique and no value is impossible.
RAREST_MOVE = 1e-12


@dataclass(frozen=True)
class Chain:
    """In state i a value is N(means[i], sds[i]²), and state j follows with transition[i, j]."""

    transition: Floats
    means: Floats
    sds: Floats

    @property
    def states(self) -> int:
        return len(self.means)

    @property
    def equilibrium(self) -> Floats:
        """π with πP = π, from π(I - P + 11ᵀ) = 1ᵀ."""
        system = np.eye(self.states) - self.transition + 1
        shares: Floats = np.maximum(np.linalg.solve(system.T, np.ones(self.states)), 0)
        return shares

    @property
    def durations(self) -> Floats:
        """The mean stay in each state, 1 / (1 - Pᵢᵢ), in values."""
        stays: Floats = 1 / np.maximum(1 - np.diag(self.transition), RAREST_MOVE)
        return stays

    @property
    def mean(self) -> float:
        return float(self.equilibrium @ self.means)

    @property
    def variance(self) -> float:
        return float(self.moments(self.equilibrium)[1])

    def renumbered(self, order: Ints) -> Chain:
        return Chain(self.transition[np.ix_(order, order)], self.means[order], self.sds[order])

    def moments(self, shares: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of the mixture with each row's shares."""
        means = np.asarray(shares @ self.means)
        return means, (shares * (self.sds**2 + (self.means - means[..., None]) ** 2)).sum(axis=-1)

    def ahead(self, now: Floats, horizon: int) -> Floats:
        """(horizon, states) probabilities at 1, 2, ... values after the probabilities `now`."""
        shares = np.empty((horizon, self.states))
        for h in range(horizon):
            now = shares[h] = now @ self.transition
        return shares

    def gap(self, now: Floats, horizon: int) -> Floats:
        """The forecast from `now` less the equilibrium forecast, at each horizon."""
        return self.ahead(now, horizon) @ self.means - self.mean

    def band(self, shares: Floats, level: float) -> Band:
        """The mean and central interval of the mixture with each row's shares."""
        lower, upper = (self.quantiles(shares, np.array(tail)) for tail in tails(level))
        return Band(shares @ self.means, lower, upper)

    def densities(self, values: Floats) -> Floats:
        """(states, values): each state's part of the equilibrium density."""
        z = (values - self.means[:, None]) / self.sds[:, None]
        heights = self.equilibrium / (self.sds * np.sqrt(2 * np.pi))
        parts: Floats = heights[:, None] * np.exp(-0.5 * z**2)
        return parts

    def quantiles(self, shares: Floats, probabilities: Floats) -> Floats:
        """Of mixtures, by bisection. Rows of `shares` broadcast against `probabilities`."""
        low, high = (self.means - 9 * self.sds).min(), (self.means + 9 * self.sds).max()
        reach = (high - low) / 2
        point: Floats = np.asarray(low + reach)
        for _ in range(52):
            reach /= 2
            below = (shares * ndtr((point[..., None] - self.means) / self.sds)).sum(axis=-1)
            point = point + np.where(below < probabilities, reach, -reach)
        return point

    def log_densities(self, values: Floats) -> Floats:
        """(states, values) of log N(value; mean, sd²) + log √(2π), and 0 in a gap."""
        logs: Floats = values - self.means[:, None]
        logs *= logs
        logs *= -0.5 / self.sds[:, None] ** 2
        logs -= np.log(self.sds)[:, None]
        logs[:, np.isnan(values)] = 0
        return logs


@dataclass(frozen=True)
class Expectation:
    """What the values say about the states."""

    log_likelihood: float
    probabilities: Floats  # (states, values), given all the values
    moves: Floats  # (states, states) expected counts
    moments: Floats  # (3, states) weighted sums of 1, y - mean and (y - mean)²


def rows_to_one(counts: Floats) -> Floats:
    counts = np.maximum(counts, RAREST_MOVE * counts.sum(axis=1, keepdims=True) + 1e-300)
    rows: Floats = counts / counts.sum(axis=1, keepdims=True)
    return rows


def expect(chain: Chain, values: Floats) -> Expectation:
    """The forward-backward pass from equilibrium, over values with NaN in gaps."""
    likelihoods = chain.log_densities(values)
    peaks = likelihoods.max(axis=0)
    likelihoods -= peaks
    # Far tails would underflow to subnormal numbers, whose arithmetic is very slow.
    np.exp(np.maximum(likelihoods, -200, out=likelihoods), out=likelihoods)
    probabilities = np.empty_like(likelihoods)
    moves, moments = np.zeros((chain.states, chain.states)), np.zeros((3, chain.states))
    total = _forward_backward(
        (0,) * chain.states,
        chain.transition,
        chain.equilibrium,
        chain.means,
        values,
        likelihoods,
        probabilities,
        moves,
        moments,
    )
    total += peaks.sum() - 0.5 * np.log(2 * np.pi) * moments[0].sum()
    return Expectation(float(total), probabilities, moves * chain.transition, moments)


def likeliest_path(chain: Chain, values: Floats) -> Ints:
    """Viterbi's path."""
    with np.errstate(divide="ignore"):
        moves, first = np.log(chain.transition), np.log(chain.equilibrium)
    path = np.empty(len(values), dtype=np.int64)
    _viterbi(moves, first, chain.log_densities(values), path)
    return path


@compiled
def _forward_backward(
    shape: tuple[int, ...],
    transition: Floats,
    first: Floats,
    means: Floats,
    values: Floats,
    likelihoods: Floats,
    probabilities: Floats,
    moves: Floats,
    moments: Floats,
) -> float:
    """Fill the last three arguments. `shape` is as long as there are states, to unroll the loops.

    The backward pass needs only the filtered probabilities α and their predictions αP:
    γ(t, i) = α(t, i) Σⱼ Pᵢⱼ γ(t + 1, j) / (αP)ⱼ. The predictions overwrite `likelihoods`.
    """
    k, n = len(shape), len(values)
    prior, ratio = first.copy(), np.empty(k)
    logarithm, product = 0.0, 1.0
    for t in range(n):
        total = 0.0
        for i in range(k):
            ratio[i] = prior[i] * likelihoods[i, t]
            likelihoods[i, t] = 1 / max(prior[i], 1e-300)
            total += ratio[i]
        scale = 1 / total
        for j in range(k):
            probabilities[j, t] = ratio[j] * scale
            ahead = 0.0
            for i in range(k):
                ahead += ratio[i] * transition[i, j]
            prior[j] = ahead * scale
        product *= total
        if product < 1e-150:
            logarithm, product = logarithm + np.log(product), 1.0
    for t in range(n - 1, -1, -1):
        if t < n - 1:
            for j in range(k):
                ratio[j] = probabilities[j, t + 1] * likelihoods[j, t + 1]
            for i in range(k):
                filtered, total = probabilities[i, t], 0.0
                for j in range(k):
                    moves[i, j] += filtered * ratio[j]
                    total += transition[i, j] * ratio[j]
                probabilities[i, t] = filtered * total
        if not np.isnan(values[t]):
            for i in range(k):
                share, away = probabilities[i, t], values[t] - means[i]
                moments[0, i] += share
                moments[1, i] += share * away
                moments[2, i] += share * away * away
    return float(logarithm + np.log(product))


@compiled
def _viterbi(moves: Floats, first: Floats, logs: Floats, path: Ints) -> None:
    k, n = logs.shape
    best, prior, came_from = np.empty(k), first.copy(), np.zeros((n, k), np.int8)
    for t in range(n):
        for i in range(k):
            best[i] = prior[i] + logs[i, t]
        for j in range(k):
            prior[j] = -np.inf
            for i in range(k):
                if best[i] + moves[i, j] > prior[j]:
                    prior[j], came_from[t, j] = best[i] + moves[i, j], i
    state = 0
    for i in range(k):
        if best[i] > best[state]:
            state = i
    for t in range(n - 1, -1, -1):
        path[t] = state
        state = came_from[t - 1, state]
