"""Marginal calibration of a series that often lies on a bound (Gneiting and others, 2007).

Rain starts and stops more abruptly than a Gaussian series crosses zero. The likelihood explains
that by a larger variance, which would make the downpours, and so every total, several times too
large. So the remainder is shifted and rescaled until, over the record, the draws give the bound
its share of the values, and the series its mean.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from engine.arrays import Floats, Ints
from engine.inference.model import priors
from engine.inference.posterior import kriging
from engine.inference.posterior.ensemble import Member, Shared
from engine.work import finish

_POINTS = 2400  # members times steps
_STRETCHES = np.geomspace(0.2, 2.5, 12)


def calibrated(members: list[Member]) -> list[Member]:
    """The members, with one shift and stretch for all those of a transform."""
    data = members[0].data
    if not (data.censored and data.scaling.support.reached):
        return members
    if data.rows.censored.any() or data.rows.widths.max() > 1:  # the steps' values are not seen
        return members
    found = {
        data: _matching([member for member in members if member.data is data])
        for data in {member.data for member in members}
    }
    return [replace(m, shift=found[m.data][0], stretch=found[m.data][1]) for m in members]


def _matching(members: list[Member]) -> tuple[float, float]:
    """The stretch that comes nearest to giving both, and the shift that then gives the mean."""
    data = members[0].data
    rows, scaling, seen = data.rows, data.scaling, data.observations
    # Golden-ratio steps fall on all phases of every season.
    places = np.arange(min(_POINTS // len(members), 128)) * 0.6180339887 % 1 * len(rows)
    steps = rows.ends[np.sort(places.astype(np.int64))]
    means, sds = _climate(members, steps)
    scales = replace(members[0].errors.scale, drifts=())(steps, np.zeros(len(steps)))
    side = 1 if seen.sides.sum() > 0 else -1
    bound = scaling.support.upper if side > 0 else scaling.support.lower
    limit, share = seen.limits[seen.sides == side][0], np.sum(seen.sides == side) / len(rows)
    reach = 4 * _STRETCHES[-1] * (scales * sds).max() + np.abs(means - limit).max()

    def on_bound(shift: float, stretch: float) -> float:
        scores = side * (means + shift - limit) / (stretch * scales * sds)
        return float(side * (special.ndtr(scores).mean() - share))

    def miss(shift: float, stretch: float) -> float:
        sizes = stretch * np.minimum(scales, priors.LARGEST_MEAN_SCALE) * sds
        mean = scaling.moments((means + shift).ravel(), sizes.ravel()).mean.mean()
        return float(-side * np.log(max((mean - bound) / (rows.per_step.mean() - bound), 1e-9)))

    misses = [miss(_root(partial(on_bound, stretch=k), reach), k) for k in _STRETCHES]
    # Where nearly all counts are 0 or 1 any stretch gives their mean, and none is called for.
    logs = np.linspace(*np.log(_STRETCHES[[0, -1]]), 500)
    missed = np.interp(logs, np.log(_STRETCHES), misses)
    stretch = float(np.exp(logs[np.argmin((missed / priors.MEAN_TOLERANCE) ** 2 + logs**2)]))
    return _root(partial(miss, stretch=stretch), reach), stretch


def _climate(members: list[Member], steps: Ints) -> tuple[Floats, Floats]:
    """(members, steps) means and sds of z, given all but the remainder."""
    slow: dict[Shared, Floats] = {}
    means, variances = np.empty((2, len(members), len(steps)))
    for k, member in enumerate(members):
        beta, structure = member.coefficients, member.model.structure
        if member.shared not in slow:
            terms = finish(kriging.random_terms([member], steps, ("trend", "season")))
            slow[member.shared] = terms.sum(axis=(0, 1))
        means[k], variances[k] = beta.effect(steps) + slow[member.shared], member.remainder
        if not structure.has("trend"):  # beside a walk the level is in doubt, but not their sum
            variances[k] += ((beta.design.columns(steps) @ beta.root) ** 2).sum(axis=1)
    return means, np.sqrt(variances)


def _root(rising: Callable[[float], float], reach: float) -> float:
    """By bisection, within that distance of zero."""
    middle = 0.0
    for _ in range(14):
        middle -= np.sign(rising(middle)) * (reach := reach / 2)
    return float(middle)
