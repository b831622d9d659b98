"""The Gaussian law of any sums of the process given the record, under each draw of the model.

This is universal kriging, with β integrated out. A short record is used whole. In a long one each
target is conditioned on the rows around it, so the cost is linear; forecasts get a longer look
back. All is in the scaled units z, at the usual scale.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from engine.arrays import Floats, Ints, distinct
from engine.inference.likelihood.gaussian import evenly
from engine.inference.model.blocks import Role
from engine.inference.model.rows import OUTAGE, Rows
from engine.inference.model.sums import Sums
from engine.inference.posterior.ensemble import Member, Shared
from engine.inference.posterior.factors import whitened
from engine.work import Progress, Work

MOST_ROWS = 720  # in one neighbourhood
FURTHEST = 2_000_000  # steps from the nearest value
_ROOTS_KEPT = 16  # members whose factor is kept for further targets of the same rows
_TARGETS_AT_ONCE = 768
_BUDGET = 2e10  # multiplications for one prediction


@dataclass(frozen=True)
class Conditioned:
    """Some of the targets under one member. Their doubt about Xβ is extra @ extra.T."""

    member: int
    index: Ints
    mean: Floats
    variance: Floats  # of the random part
    extra: Floats


def neighbourhood_of(rows: Rows, steps: Ints) -> Ints:
    """(steps, 2): the first row of each step's neighbourhood, and the row after its last."""
    count, block = len(rows), 96 if len(rows) < 20_000 else 48
    bounds = np.r_[0, rows.outages(OUTAGE), count]
    middles = (rows.ends[bounds[1:-1] - 1] + rows.starts[bounds[1:-1]]) // 2
    stretch = np.searchsorted(middles, steps)
    low, high = bounds[stretch], bounds[stretch + 1]
    first = np.searchsorted(rows.ends, steps) // block * block - block // 2
    after = (steps > rows.ends[high - 1]) | (high - low <= MOST_ROWS // 2)
    outside = after | (steps < rows.starts[low])
    first = np.where(after, high - MOST_ROWS, np.where(outside, low, first))
    last = first + np.where(outside, MOST_ROWS, 2 * block)
    return np.column_stack([np.maximum(first, low), np.minimum(last, high)])


def neighbourhoods(rows: Rows, ends: Ints) -> list[tuple[Ints, Ints]]:
    """Pairs of (rows, targets). A target's rows do not depend on what else is asked for."""
    ranges = neighbourhood_of(rows, ends)
    labels = ranges @ [len(rows) + 1, 1]
    order = np.argsort(labels, kind="stable")
    return [
        (np.arange(*ranges[targets[0]]), part)
        for targets in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
        if len(targets)
        for part in np.array_split(targets, -(-len(targets) // _TARGETS_AT_ONCE))
    ]


def affordable(members: list[Member], steps: Ints) -> list[Member]:
    """As many of the members as the work for these steps allows."""
    rows, cost = members[0].data.rows, 1.0
    for near, index in neighbourhoods(rows, steps):
        cost += 5e6 + len(near) ** 2 * (len(near) / 3 + len(index)) + 3000 * len(index)
        cost += 100 * min(abs(int(steps[index[-1]] - rows.ends[near[0]])), FURTHEST)
    return [members[k] for k in evenly(len(members), max(1, int(_BUDGET / cost)))]


def within_reach(targets: Sums, rows: Rows, near: Ints) -> Sums:
    """Deep in an outage, the random part is as unknown as at the furthest that is predicted."""
    low, high = rows.starts[near[0]] - FURTHEST, rows.ends[near[-1]] + FURTHEST
    return replace(targets, starts=targets.starts.clip(low, high))


def _lags(targets: Sums, rows: Rows, parts: list[tuple[Ints, Ints]]) -> int:
    """Enough for any neighbourhood and its targets."""
    lags = 1
    for near, index in parts:
        own = within_reach(targets.take(index), rows, near)
        first = min(rows.starts[near].min(), own.starts.min())
        lags = max(lags, int(max(rows.ends[near[-1]] + 1, (own.starts + own.widths).max()) - first))
    return lags


def conditioned(
    members: list[Member], targets: Sums, loads: tuple[Floats, Ints] | None = None
) -> Iterator[Conditioned]:
    """`loads` multiply the targets' weights: a row for each member, and each weight's place."""
    rows = members[0].data.rows
    parts = neighbourhoods(rows, targets.starts + targets.widths - 1)
    lags = _lags(targets, rows, parts)
    furthest = int((targets.starts + targets.widths).max(initial=1)) - 1
    gammas = [member.autocovariance(lags) for member in members]
    roots: dict[int, Floats] = {}
    for following, (near, index) in enumerate(parts, 1):
        again = following < len(parts) and np.array_equal(near, parts[following][0])
        own, places = targets.take(index), targets.places(index)
        steps = distinct(own.steps)
        taken = {data: data.tangent[0].take(near) for data in {m.data for m in members}}
        columns: dict[Shared, tuple[Floats, Floats]] = {}
        effects: dict[object, tuple[Floats, Floats]] = {}
        for k, (member, gamma) in enumerate(zip(members, gammas, strict=True)):
            shared, beta = member.shared, member.coefficients
            sums, values = taken[member.data], member.data.tangent[1][near]
            if shared not in columns:
                columns[shared] = shared.uncertain.of_sums(sums), shared.uncertain.columns(steps)
            known = beta.only(shared.design.without(shared.uncertain))
            if (key := member.shared if known.mean.any() else None) not in effects:
                effects[key] = sums.total(known.effect(sums.steps)), known.effect(steps)
            mean = beta.mean[shared.uncertain.used]
            (design, at_steps), (effect, effect_at_steps) = columns[shared], effects[key]
            weighted = (
                own
                if loads is None
                else replace(own, weights=own.weights * loads[0][k, loads[1][places]])
            )
            reached = within_reach(weighted, rows, near)
            left = (values - effect - design @ mean)[:, None]
            root = roots.pop(k) if k in roots else member.root(near, sums, gamma)
            if again and k < _ROOTS_KEPT:
                roots[k] = root
            white = whitened(root, left, design, sums.covariance(reached, gamma))
            errors, design, gains = np.split(white, [1, 1 + len(mean)], axis=1)
            ahead = weighted.of(steps, at_steps)
            fixed = ahead @ mean + weighted.of(steps, effect_at_steps[:, None])[:, 0]
            variance = weighted.variances(gamma) - np.einsum("ij,ij->j", gains, gains)
            extra = (ahead - gains.T @ design) @ beta.rows_of(shared.uncertain)
            if (forecast := member.errors.of_indicators(furthest)).size:
                at = (steps - rows.ends[-1]).clip(0, len(forecast) - 1)
                extra = np.hstack([extra, weighted.of(steps, forecast[at])])
            variance, stretch = variance.clip(min=0), member.stretch
            if member.shift:  # as far as the remainder is unknown
                fixed += member.shift * np.minimum(1, variance / member.remainder)
            yield Conditioned(
                k, index, errors[:, 0] @ gains + fixed, stretch**2 * variance, stretch * extra
            )


def random_terms(members: list[Member], steps: Ints, roles: tuple[Role, ...]) -> Work[Floats]:
    """The (roles, members, steps) means of the random terms of each role."""
    rows, targets = members[0].data.rows, Sums.even(steps)
    parts = neighbourhoods(rows, steps)
    lags, means = _lags(targets, rows, parts), np.zeros((len(roles), len(members), len(steps)))
    for k, member in enumerate(members):
        terms, beta = member.model.structure.terms, member.coefficients
        picks = [np.array([False] + [term.role == role for term in terms], float) for role in roles]
        gamma, *own = (member.autocovariance(lags, keep) for keep in (None, *picks))
        for near, index in parts if np.any(own) else ():
            sums, values = member.data.tangent[0].take(near), member.data.tangent[1][near]
            left = values - beta.design.of_sums(sums) @ beta.mean[beta.design.used]
            root = member.root(near, sums, gamma)
            weights = linalg.cho_solve((root, True), left, check_finite=False)
            reached = within_reach(targets.take(index), rows, near)
            means[:, k, index] = [weights @ sums.covariance(reached, part) for part in own]
            yield Progress(k / len(members), "Predicting")
    return means


def krige(members: list[Member], steps: Ints) -> Work[tuple[Floats, Floats]]:
    """The (members, steps) means and variances."""
    means, variances = np.empty((2, len(members), len(steps)))
    done = 0
    for part in conditioned(members, Sums.even(steps)):
        means[part.member, part.index] = part.mean
        variances[part.member, part.index] = part.variance + (part.extra**2).sum(axis=1)
        yield Progress((done := done + len(part.index)) / means.size, "Predicting")
    return means, variances


def at_wide_rows(members: list[Member]) -> Work[tuple[Floats, Floats]]:
    """The mean and sd at each of the rows' steps, where a row has more than one; else zero."""
    rows = members[0].data.rows
    wide = np.repeat(rows.widths > 1, rows.widths)
    steps, places = np.unique(rows.sums.steps[wide], return_inverse=True)
    means, variances = yield from krige(members, steps)
    hindcast = np.zeros((2, len(wide)))
    hindcast[:, wide] = means.mean(axis=0)[places], np.sqrt(variances.mean(axis=0))[places]
    # An overshoot would steepen the next linearisation, and so feed on itself.
    scaling, seen = members[0].data.scaling, rows.per_step
    most = seen.max() + (rows.widths.max() - 1) * max(np.ptp(seen), seen.max())
    low, high = scaling.forward(np.array([seen.min(), most]))
    return hindcast[0].clip(2 * low - high, high), hindcast[1]
