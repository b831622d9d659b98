"""Duan's (1983) smearing: means and spreads of a skewed series from its own residuals.

No power makes a quiet baseline with rare spikes normal. Its quantiles come out well enough, but the
mean of the transformed normal law may be half the series' own. So what the remainder adds is scaled
by the ratio of the values' sum to that of their means under the model, and its spread likewise.
"""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.inference.model import priors
from engine.inference.model.rows import Rows
from engine.inference.model.transforms import Moments
from engine.inference.posterior import kriging
from engine.inference.posterior.ensemble import Member
from engine.work import finish

_MOST_ROWS = 3000  # the latest
_LEAST_VARIATION = 0.3  # sd over mean: with less, no shape of law moves the mean by much


def smearing(member: Member, rows: Rows) -> tuple[float, float]:
    """The logs of the factors on the mean's height above the lower bound, and on the sd."""
    scaling, floor = member.data.scaling, member.data.scaling.support.lower
    own = np.flatnonzero(rows.widths == 1)[-_MOST_ROWS:]
    one_sided = np.isfinite(floor) and not np.isfinite(scaling.support.upper)
    if not one_sided or 2 * len(own) < min(len(rows), _MOST_ROWS):
        return 0.0, 0.0
    steps, heights = rows.ends[own], rows.per_step[own] - floor
    if not (unit := heights.mean()) or (seen := heights / unit).std() < _LEAST_VARIATION:
        return 0.0, 0.0
    slow = finish(kriging.random_terms([member], steps, ("trend", "season"))).sum(axis=(0, 1))
    usual = slow + member.coefficients.effect(steps, lambda block: block.role != "one-off")
    moments = scaling.moments(usual, np.full(len(own), np.sqrt(member.remainder)))
    means, sds = (moments.mean - floor) / unit, moments.sd / unit
    mean = float(np.log(seen.sum() / means.sum()))
    sd = float(np.log(np.sum((seen - means) ** 2) / np.sum(sds**2))) / 2
    # James and Stein: as much of the miss as a right model would make is no miss.
    noise = priors.SMEARING_NOISE**2 + float(sds @ sds / means.sum() ** 2)
    share = 1 - noise / max(mean**2, noise)
    return share * mean, share * max(sd, 0.0)


def smeared(member: Member, moments: Moments, variances: Floats) -> Moments:
    """Of steps with these variances of z. The factors count by those, over the remainder's."""
    if not any(member.smearing):
        return moments
    floor, unknown = member.data.scaling.support.lower, np.minimum(1, variances / member.remainder)
    mean, sd = np.exp(np.outer(member.smearing, unknown))
    return replace(moments, mean=floor + (moments.mean - floor) * mean, sd=moments.sd * sd)
