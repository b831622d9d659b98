"""Marginal calibration of a series that often lies on a bound (Gneiting and others, 2007).

Rain starts and stops more abruptly than a Gaussian series crosses zero. The likelihood explains
that by a larger variance, which would make the downpours, and so every total, several times too
large. Steps that are seen only in totals gain likewise, when their law is cut off at the bound. So
the remainder is shifted and narrowed until, over the record, the draws give the series its mean,
and the bound about its share of the values.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from engine.arrays import Floats, Ints
from engine.inference.model import priors
from engine.inference.model.observations import open_sides
from engine.inference.model.rows import Rows
from engine.inference.model.transforms import Scaling
from engine.inference.posterior import kriging
from engine.inference.posterior.ensemble import Member, Shared
from engine.inference.posterior.smearing import smearing
from engine.work import finish

_STEPS, _POINTS = 128, 600  # of the record, and of all the members' laws at those
# None is above 1: a wider law would spoil every band for the sake of a few zeros.
_STRETCHES = np.geomspace(1, 0.25, 8)
_FEWEST_VALUES = 12
_FURTHEST, _HALVINGS = 3.0, 10  # for the shift, in standard deviations


def calibrated(members: list[Member]) -> list[Member]:
    """The members of each transform, with one shift and stretch or else one smearing."""
    whole = members[0].data.rows
    if whole.censored.any() or not whole.even.all():  # the record's mean is not known
        return members
    changed: dict[Member, Member] = {}
    for data in {member.data for member in members}:
        own = [member for member in members if member.data is data]
        typical = sorted(own, key=lambda member: member.remainder)[len(own) // 2]
        if len(rows := _like_the_latest(typical)) < _FEWEST_VALUES:
            continue
        if data.censored or _cut_off(typical, rows):
            shift, stretch = _matching(own, rows)
            changed |= {m: replace(m, shift=shift, stretch=stretch) for m in own}
        elif any(factors := smearing(typical, rows)):
            changed |= {m: replace(m, smearing=factors) for m in own}
    return [changed.get(member, member) for member in members]


def _like_the_latest(member: Member) -> Rows:
    """The rows that no shock sets apart from the last one."""
    rows = member.data.rows
    if not any(block.role == "shock" for block in member.data.design.blocks):
        return rows
    effect = member.coefficients.effect(rows.ends, lambda block: block.role == "shock")
    return rows.take(np.flatnonzero((effect - effect[-1]) ** 2 <= member.remainder))


def _cut_off(member: Member, rows: Rows) -> bool:
    """Whether the steps within totals would often lie beyond a bound."""
    if rows.widths.max() == 1:
        return False
    scaling = member.data.scaling
    means, sd = scaling.forward(rows.per_step[rows.widths > 1]), np.sqrt(member.remainder)
    return bool(_on_bounds(scaling, means, sd) > priors.FEW_BOUNDS)


def _on_bounds(scaling: Scaling, means: Floats, sds: Floats) -> Floats:
    """The share of normal laws of z that is seen on a bound, over the last axis."""
    support = scaling.support
    low, high = scaling.forward(np.array([support.lower + support.count / 2, support.upper]))
    chances = special.ndtr((low - means) / sds) + special.ndtr((means - high) / sds)
    return np.asarray(chances.mean(axis=-1))


def _matching(members: list[Member], rows: Rows) -> tuple[float, float]:
    """Of the shifts and stretches that give the mean, the pair nearest to the bounds' share."""
    (rows, wanted), scaling = _latest_kind(rows), members[0].data.scaling
    steps = _some_steps(rows)
    means, sds = _climate(members, steps)
    scales = replace(members[0].errors.scale, drifts=())(steps, np.zeros(len(steps)))
    some = slice(None, None, means.size // _POINTS | 1)  # an odd stride visits every step
    means = means.ravel()[some]
    sds = (sds * np.minimum(scales, priors.LARGEST_MEAN_SCALE)).ravel()[some]
    unit, single = float(sds.mean()), rows.widths == 1
    stretches = _STRETCHES if single.any() else _STRETCHES[:1]
    # The mean rises with the shift, so all stretches are bisected side by side.
    shifts, reach, sds = np.zeros(len(stretches)), _FURTHEST * unit, np.outer(stretches, sds)
    for _ in range(_HALVINGS):
        moments = scaling.moments((means + shifts[:, None]).ravel(), sds.ravel())
        shifts -= np.sign(moments.mean.reshape(sds.shape).mean(axis=1) - wanted) * (
            reach := reach / 2
        )
    share = np.count_nonzero(open_sides(rows, scaling.support)[single]) / max(1, single.sum())
    shares = _on_bounds(scaling, means + shifts[:, None], sds).clip(1e-9, 1 - 1e-9)
    missed = special.rel_entr(share, shares) + special.rel_entr(1 - share, 1 - shares)
    best = np.argmin(priors.BOUND_SHARE_WEIGHT * missed + np.log(stretches) ** 2)
    return float(shifts[best]), float(stretches[best])


def _latest_kind(rows: Rows) -> tuple[Rows, float]:
    """Totals and single steps set the latent level differently, and forecasts go on from the last.

    These are the rows of that kind, with their mean. As far as chance explains its difference from
    the whole record's, it is the record's.
    """
    own = rows.take(np.flatnonzero((rows.widths == 1) == (rows.widths[-1] == 1)))
    whole, mean = (float(np.average(r.per_step, weights=r.widths)) for r in (rows, own))
    wide = rows.take(np.flatnonzero(rows.widths > 1))
    if mean == whole or len(wide) < 2:
        return own, mean
    changes = np.diff(wide.per_step) / (mean - whole)
    chance = np.mean(changes**2) / 2 * wide.widths.mean() / own.widths.sum()
    return own, whole + (mean - whole) * max(0.0, 1 - priors.BEYOND_CHANCE**2 * float(chance))


def _some_steps(rows: Rows) -> Ints:
    """Of those that the values cover. By the golden ratio they fall on all phases of a season."""
    covered = np.cumsum(rows.widths)
    places = np.sort(np.arange(_STEPS) * 0.6180339887 % 1 * covered[-1]).astype(np.int64)
    at = np.searchsorted(covered, places, side="right")
    return np.asarray(rows.ends[at] - (covered[at] - 1 - places))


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
