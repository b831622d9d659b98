"""The law of totals and means over several steps.

Its mean is the sum of the steps' means. Its variance is that of each step's regression on z, by
kriging, plus what the regressions leave. A law of the transform's own kind is matched to the two.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from engine.arrays import Floats, Ints
from engine.inference.model.rows import Rows
from engine.inference.model.sums import Sums
from engine.inference.model.support import Support
from engine.inference.model.transforms import LINEAR, Power, Scaling
from engine.inference.posterior import kriging
from engine.inference.posterior.ensemble import Member
from engine.inference.posterior.prediction import Steps, reconciled, steps_given, with_totals
from engine.inference.posterior.predictive import Predictive
from engine.work import Progress, Work, portion


def totals_given(members: list[Member], ends: Ints, width: int, weight: float) -> Work[Predictive]:
    """Of `weight` times the sum of the `width` steps up to each end."""
    rows, support = members[0].data.rows, members[0].data.scaling.support
    known = weight * rows.implied(ends, width)
    starts = ends[np.isnan(known)] - width + 1
    totals, steps = with_totals(rows, _covered(starts, width))
    given = yield from portion(steps_given(members, steps), 0, 0.6)
    unknown, first = given.unknown, np.searchsorted(steps, starts)

    def summed(values: Floats) -> Floats:
        """Over each target's steps, of values at the unknown steps or at all."""
        every = np.zeros(len(steps) + 1)
        every[:-1][unknown if len(values) < len(steps) else slice(None)] = values
        return np.add.reduceat(every, np.column_stack([first, first + width]).ravel())[::2]

    # Steps are taken less their lower bound, and in a unit that keeps squares finite.
    floor = support.lower if np.isfinite(support.lower) else 0.0
    unit = max(float(np.abs(given.expected - floor).max(initial=0)), 1e-300)
    slopes = np.array([moments.slope / unit for moments in given.moments])
    linear = yield from portion(_variances(given, starts, width, slopes * given.scales), 0.6, 1)
    seen = summed(np.where(unknown, floor, given.known))
    centre = summed(reconciled(given.expected, given, totals))
    # The draws' laws move together, to where the reconciled hindcast puts their mean.
    moved = (centre - summed(np.where(unknown, 0, given.known)) - summed(given.mean)) / unit
    scalings, means, sds = [], np.empty(linear.shape), np.empty(linear.shape)
    for k, (member, moments) in enumerate(zip(given.members, given.moments, strict=True)):
        explained = (slopes[k] * given.sds[k]) ** 2
        left = summed(((moments.sd * given.excess[k] / unit) ** 2 - explained).clip(min=0))
        # What is left is correlated as the square of z's correlation, so about half as far.
        reach = np.maximum(1, linear[k] / np.maximum(summed(explained), 1e-300) / 2)
        mean = summed((moments.mean - floor) / unit) + moved
        transform, means[k], sds[k] = _matched(member, mean, linear[k] + left * reach)
        size = transform.forward(np.array([unit * weight]))[0]
        logged = transform.power == 0
        scalings.append(Scaling(transform, centre=size * logged, spread=1.0 if logged else size))
    expected = known.copy()
    expected[np.isnan(known)] = weight * centre
    lower, upper = (
        weight * (summed(np.where(unknown, 0, given.known)) + summed(bound))
        for bound in (given.lower, given.upper)
    )
    scale = given.members[len(given.members) // 2].errors.scale
    bends = scale.tails.bends(summed(np.ones(unknown.sum())), np.zeros(len(starts), bool))
    whole = Support(0.0, reached=support.reached, count=support.count * weight)
    return Predictive(
        known, expected, np.zeros(len(ends), bool), scalings, means, sds, weight * seen, lower,
        upper, bends, whole,
    )  # fmt: skip


def _covered(starts: Ints, width: int) -> Ints:
    """Each step of the targets once, however much they overlap."""
    starts = np.unique(starts)
    lengths = np.diff(starts, append=starts[-1:] + width).clip(max=width)
    offsets = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    return np.asarray(np.arange(lengths.sum()) + offsets)


def _matched(member: Member, mean: Floats, variance: Floats) -> tuple[Power, Floats, Floats]:
    """A transform, and the mean and sd of the normal law under it that has these two moments."""
    scaling = member.data.scaling
    variance = variance.clip(min=1e-30)
    if not scaling.support.reached and scaling.transform.power in (1, None):
        return LINEAR, mean, np.sqrt(variance)
    mean = mean.clip(min=1e-12)
    if not scaling.support.reached and scaling.transform.power == 0:
        spread = np.log1p(variance / mean**2)
        return Power(0.0), np.log(mean) - spread / 2, np.sqrt(spread)
    # The square of a normal law's positive part is much like a gamma law, and has zeros.
    a = np.r_[np.linspace(-4.5, 4, 86), np.geomspace(4.1, 1000, 80)][::-1]
    below, density = special.ndtr(a), np.exp(-(a**2) / 2) / np.sqrt(2 * np.pi)
    second = (1 + a**2) * below + a * density
    fourth = (a**4 + 6 * a**2 + 3) * below + (a**3 + 5 * a) * density
    ratios = variance / mean**2
    at = np.interp(np.log(ratios), np.log(fourth / second**2 - 1), np.arange(len(a)))
    middle = np.interp(at, np.arange(len(a)), a / np.sqrt(second))
    sd = np.exp(np.interp(at, np.arange(len(a)), -np.log(second) / 2))
    return (
        Power(0.5),
        np.sqrt(mean) * middle,
        np.sqrt(mean) * np.where(at > 0, sd, np.sqrt(ratios) / 2),
    )


def _variances(given: Steps, starts: Ints, width: int, slopes: Floats) -> Work[Floats]:
    """(members, targets) variances of Σ slope · z over each target's unknown steps.

    A target is cut where the neighbourhood changes, which is at a value. The pieces share only
    their doubt about β.
    """
    members, steps = given.members, given.steps[given.unknown]
    pieces, owners = _pieces(members[0].data.rows, steps, starts, width)
    at = np.searchsorted(steps, pieces.steps).clip(max=max(len(steps) - 1, 0))
    pieces = replace(pieces, weights=pieces.weights * (steps[at] == pieces.steps))
    variances, extras = np.zeros((len(members), len(starts))), dict[int, Floats]()
    for done, part in enumerate(kriging.conditioned(members, pieces, (slopes, at))):
        own = owners[part.index]
        np.add.at(variances[part.member], own, part.variance)
        extra = extras.setdefault(part.member, np.zeros((len(starts), part.extra.shape[1])))
        np.add.at(extra, own, part.extra)
        yield Progress(1 - 0.99**done, "Predicting")
    for member, extra in extras.items():
        variances[member] += (extra**2).sum(axis=1)
    return variances


def _pieces(rows: Rows, steps: Ints, starts: Ints, width: int) -> tuple[Sums, Ints]:
    """Each target's stretches of unknown steps within one neighbourhood, and their owners."""
    cuts = np.flatnonzero(np.diff(kriging.neighbourhood_of(rows, steps), axis=0).any(axis=1)) + 1
    cuts = np.r_[0, cuts, len(steps)]
    low, high = np.searchsorted(steps, starts), np.searchsorted(steps, starts + width)
    first = np.searchsorted(cuts, low, side="right") - 1
    counts = (np.searchsorted(cuts, high) - first) * (high > low)
    owners = np.repeat(np.arange(len(starts)), counts)
    which = np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)
    begins = steps[np.maximum(cuts[which], low[owners])]
    widths = steps[np.minimum(cuts[which + 1], high[owners]) - 1] - begins + 1
    return Sums(begins, np.r_[0, np.cumsum(widths)], np.ones(widths.sum())), owners
