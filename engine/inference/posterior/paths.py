"""Joint sample paths, at any steps and of any length.

A path is the kriging mean, plus its doubt about β, plus a deviation that is drawn a stretch at a
time, given the values nearby and the stretches before. Stretches with one pattern share their
factorisation. The deviation's steps have the record's own tails, and its size follows the scale.
"""

from collections.abc import Iterator

import numpy as np
from scipy import linalg

from engine.arrays import Floats, Ints
from engine.errors import MultirateError
from engine.inference.likelihood.gaussian import evenly
from engine.inference.model.priors import HIDDEN_CHANCE, LONG_RECORD
from engine.inference.model.rows import Rows
from engine.inference.model.sums import Sums
from engine.inference.posterior import kriging
from engine.inference.posterior.ensemble import Member
from engine.inference.posterior.factors import cholesky
from engine.inference.posterior.prediction import Steps, observed
from engine.work import Progress, Work

MOST_NUMBERS = 200_000_000
_STRETCH = 192
# How far back a stretch looks among the steps already drawn: at every one, then ever more sparsely.
_BACK = np.unique(np.r_[1:96, np.geomspace(96, 768, 64).round()]).astype(np.int64)[::-1]
_NEAREST_ROWS = 192
_STEPS_DRAWN = 16_000  # over all the members, which limits their number


def paths(members: list[Member], times: Ints, count: int, seed: int) -> Work[Floats]:
    """(count, times)."""
    if count < 1 or not 0 < len(times) * count <= MOST_NUMBERS:
        raise MultirateError(f"Sample paths hold from 1 to {MOST_NUMBERS:,} values in all.")
    data, random = members[0].data, np.random.default_rng(seed)
    steps, places = np.unique(times, return_inverse=True)
    known, lower, upper = observed(data.rows, data.scaling.support, steps)
    unknown = steps[np.isnan(known)]
    result = np.tile(known, (count, 1))
    if not len(unknown):
        return result[:, places]
    most = min(count, max(4 if len(data.rows) >= LONG_RECORD else 10, _STEPS_DRAWN // len(unknown)))
    members = kriging.affordable([members[k] for k in evenly(len(members), most)], unknown)
    shares = [len(range(k, count, len(members))) for k in range(len(members))]
    means, variances = np.empty((2, len(members), len(unknown)))
    doubts = [np.empty((len(unknown), share)) for share in shares]
    normals: dict[int, Floats] = {}
    for part in kriging.conditioned(members, Sums.even(unknown)):
        k = part.member
        if k not in normals:
            normals[k] = _normals(members[k], (part.extra.shape[1], shares[k]), random)
        means[k, part.index], doubts[k][part.index] = part.mean, part.extra @ normals[k]
        variances[k, part.index] = part.variance + (part.extra**2).sum(axis=1)
        yield Progress(0.0, "Drawing sample paths")
    scales = Steps(members, steps, known, lower, upper, means, variances).scales
    stretches = list(_stretches(data.rows, unknown))
    for k, member in enumerate(members):
        deviations = yield from _deviations(member, unknown, stretches, shares[k], random)
        z = means[k, :, None] + scales[k, :, None] * (member.stretch * deviations + doubts[k])
        result[k :: len(members), np.isnan(known)] = member.data.scaling.restore(z.T).clip(
            lower, upper
        )
        yield Progress((k + 1) / len(members), "Drawing sample paths")
    return result if np.array_equal(steps, times) else result[:, places]


def _normals(member: Member, shape: tuple[int, int], random: np.random.Generator) -> Floats:
    """Scores for the doubt about Xβ. Most paths have no hidden season, and a few a large one."""
    design = member.coefficients.design
    normals = random.standard_normal(shape)
    hidden = np.isin(design.used, design.only(lambda block: block.role == "hidden season").used)
    normals[np.flatnonzero(hidden)] *= (random.random(shape[1]) < HIDDEN_CHANCE) / np.sqrt(
        HIDDEN_CHANCE
    )
    return normals


def _stretches(rows: Rows, steps: Ints) -> Iterator[tuple[Ints, Ints, slice]]:
    """For each stretch the rows and the earlier steps that it is given, and its own steps."""
    ranges = kriging.neighbourhood_of(rows, steps)
    cuts = np.r_[0, np.flatnonzero(np.diff(ranges, axis=0).any(axis=1)) + 1, len(steps)]
    for begin, end in zip(cuts[:-1].tolist(), cuts[1:].tolist(), strict=True):
        near = np.arange(*ranges[begin])
        for first in range(begin, end, _STRETCH):
            own = slice(first, min(first + _STRETCH, end))
            earlier = first - _BACK[first >= _BACK]
            earlier = earlier[steps[first] - steps[earlier] <= kriging.FURTHEST]
            # Beyond the record, the values stop mattering once the steps drawn reach as far back.
            apart = np.maximum(steps[first] - rows.ends[near], rows.starts[near] - steps[own][-1])
            past = len(earlier) == len(_BACK) and steps[earlier[0]] > rows.ends[near[-1]]
            most = 0 if past else max(_NEAREST_ROWS, int(np.sum(apart <= 0)) + 32)
            most = len(near) if first == begin else most
            given = np.sort(near[np.argsort(apart, kind="stable")[:most]])
            yield given[apart[given - near[0]] <= 2 * kriging.FURTHEST], earlier, own


def _deviations(
    member: Member,
    steps: Ints,
    stretches: list[tuple[Ints, Ints, slice]],
    count: int,
    random: np.random.Generator,
) -> Work[Floats]:
    """(steps, count) draws of the random part less its kriging mean."""
    data, result = member.data, np.empty((len(steps), count))
    every = [
        data.tangent[0].take(near).joined(Sums.even(np.r_[steps[earlier], steps[own]]))
        for near, earlier, own in stretches
    ]
    gamma = member.autocovariance(max(int(np.ptp(sums.steps)) + 1 for sums in every))
    last: tuple[bytes, Floats, Floats] | None = None
    for sums, (near, earlier, own) in zip(every, stretches, strict=True):
        given, size = len(near) + len(earlier), own.stop - own.start
        noise = np.r_[data.noise[near], np.full(len(earlier) + size, 1e-10)]
        pattern = b"".join(x.tobytes() for x in (sums.starts - sums.starts[0], sums.weights, noise))
        if not last or last[0] != pattern or last[2].shape[0] != size:
            root = cholesky(sums.covariance(sums, gamma), noise + 1e-12 * gamma[0])
            drawn = slice(len(near), given)
            gains = linalg.solve_triangular(
                root[drawn, drawn], root[given:, drawn].T, lower=True, trans="T", check_finite=False
            )
            last = pattern, gains.T, root[given:, given:]
        surprises = member.errors.scale.tails.steps(random, (size, count))
        result[own] = last[1] @ result[earlier] + last[2] @ surprises
        yield Progress(0.0, "Drawing sample paths")
    return result
