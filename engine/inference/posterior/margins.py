"""Marginal calibration of a series that often lies on a bound (Gneiting and others, 2007).

Rain starts and stops more abruptly than a Gaussian series crosses zero. The likelihood explains
that by a larger variance, which would make the downpours, and so every total, several times too
large. So the remainder is shifted and narrowed until, over the record, the draws give the series
its mean, and the bound about its share of the values.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from engine.arrays import Floats, Ints
from engine.inference.model import priors
from engine.inference.posterior import kriging
from engine.inference.posterior.ensemble import Member, Shared
from engine.work import finish

_STEPS, _POINTS = 128, 600  # of the record, and of all the members' laws at those
_STRETCHES = np.geomspace(
    1, 0.25, 8
)  # a wider law would spoil every band for the sake of a few zeros
_FURTHEST, _HALVINGS = 3.0, 10  # for the shift, in standard deviations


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
    """Of the shifts and stretches that give the mean, the pair nearest to the bound's share."""
    rows, scaling = members[0].data.rows, members[0].data.scaling
    # Golden-ratio steps fall on all phases of every season.
    places = np.arange(_STEPS) * 0.6180339887 % 1 * len(rows)
    steps = rows.ends[np.sort(places.astype(np.int64))]
    means, sds = _climate(members, steps)
    scales = replace(members[0].errors.scale, drifts=())(steps, np.zeros(len(steps)))
    some = slice(None, None, means.size // _POINTS | 1)  # an odd stride visits every step
    means = means.ravel()[some]
    sds = (sds * np.minimum(scales, priors.LARGEST_MEAN_SCALE)).ravel()[some]
    unit = float(sds.mean())
    # The mean rises with the shift, so all stretches are bisected side by side.
    stretches, shifts, reach = _STRETCHES, np.zeros(len(_STRETCHES)), _FURTHEST
    for _ in range(_HALVINGS):
        moved = (means + unit * shifts[:, None]).ravel(), np.outer(stretches, sds).ravel()
        reached = scaling.moments(*moved).mean.reshape(len(shifts), -1).mean(axis=1)
        shifts -= np.sign(reached - rows.per_step.mean()) * (reach := reach / 2)
    seen = members[0].data.observations
    side = 1 if seen.sides.sum() > 0 else -1
    limit, share = seen.limits[seen.sides == side][0], np.sum(seen.sides == side) / len(rows)
    scores = side * (means + unit * shifts[:, None] - limit) / np.outer(stretches, sds)
    shares = special.ndtr(scores).mean(axis=1).clip(1e-9, 1 - 1e-9)
    missed = special.rel_entr(share, shares) + special.rel_entr(1 - share, 1 - shares)
    best = np.argmin(priors.BOUND_SHARE_WEIGHT * missed + np.log(stretches) ** 2)
    return unit * float(shifts[best]), float(stretches[best])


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
