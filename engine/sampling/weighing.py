"""Weigh the fit's paths against replay, each by how much it knows.

On the log scale the true error is the paths' plus an unknown discrepancy. A replay measures that
discrepancy, with the scatter that the same replay shows from path to path.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.arrays import Floats
from engine.sampling.goals.goal import Cases
from engine.sampling.plans import Plan
from engine.sampling.replay import Replay
from engine.sampling.results import DRAWS, Promise

# Standard deviations of the log of an error.
_DISCREPANCY = 0.5  # between a fit and its series
_DRIFT = 0.15  # of a real series from one span of years to the next, beyond what a fit shows
_KEPT_CASES = 4_000


@dataclass(frozen=True)
class Correction:
    """The mean and standard deviation of the discrepancy."""

    shift: float
    sd: float
    replay: Replay | None


def correction(replays: list[tuple[Replay, Floats]]) -> Correction:
    precision, total = _DISCREPANCY**-2, 0.0
    for replay, squares in replays:
        if not (floor := 0.02 * squares.mean()):
            continue
        logs = np.log(squares + floor) / 2
        variance = logs.var() + 0.05**2
        precision += 1 / variance
        total += (np.log(replay.error**2 + floor) / 2 - logs.mean()) / variance
    return Correction(total / precision, precision**-0.5, replays[0][0] if replays else None)


def promised(
    plan: Plan, exact: Cases, noisy: Cases | None, found: Correction, floor: float, horizon: float
) -> Promise:
    known = ~np.isnan(exact.estimates[0] - exact.truths[0])
    truths, steps = exact.truths[:, known], exact.steps[known]
    misses = exact.estimates[:, known] - truths
    picks = np.random.default_rng(3).integers(truths.size, size=_KEPT_CASES)
    if np.abs(misses).max() <= 1e-11 * np.abs(truths).max():
        misses[:] = 0
        if noisy is None and not floor:
            return Promise.certain(plan, 0.0, horizon, truths.flat[picks])
    added = 0.0 * misses if noisy is None else (noisy.estimates - exact.estimates)[:, known]
    scale = np.exp(found.shift)
    sampling = scale**2 * np.mean(misses**2)
    misses = scale * misses + added
    squared = misses**2
    floor += 0.02 * float(np.median(squared.mean(axis=1)))
    logs = np.log(squared.mean(axis=1) + floor + 1e-300) / 2
    early = steps < (steps[0] + steps[-1]) / 2
    chance = logs.var() / 2
    if early.any():
        halves = [
            np.log(squared.mean(axis=1, where=half) + floor + 1e-300) / 2
            for half in (early, ~early)
        ]
        chance = min(np.var(halves[0] - halves[1]) / 4, logs.var())
    means = squared.mean(axis=1)
    error = max(float(np.minimum(means, np.quantile(means, 0.9)).mean()), 1e-300) ** 0.5
    share = min(1.0, sampling / squared.mean()) if squared.any() else 1.0
    normal = special.ndtri((np.random.default_rng(4).permutation(DRAWS) + 0.5) / DRAWS)
    paths = np.resize(logs - logs.mean(), DRAWS)
    lasting = (1 - chance / logs.var()) ** 0.5 if logs.var() else 0.0
    squares = np.exp(2 * (lasting * paths + share * found.sd * normal))
    realised = np.exp(logs.mean() + paths + share * np.hypot(found.sd, _DRIFT) * normal)
    return Promise(
        plan,
        error,
        squares * error**2 / squares.mean(),
        realised,
        float(chance**0.5),
        horizon,
        truths.flat[picks],
        misses.flat[picks],
        found.replay,
        1 - (found.sd / _DISCREPANCY) ** 2,
    )
