"""Hindcasts and forecasts of single steps, in the data's units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.linalg import splu

from engine.arrays import Bools, Floats, Ints, distinct
from engine.errors import MultirateError
from engine.inference.model.priors import LARGEST_MEAN_SCALE
from engine.inference.model.rows import Rows
from engine.inference.model.support import Support
from engine.inference.model.transforms import Moments
from engine.inference.posterior import kriging
from engine.inference.posterior.ensemble import Errors, Member
from engine.inference.posterior.jumps import with_jumps
from engine.inference.posterior.predictive import Predictive
from engine.inference.posterior.smearing import smeared
from engine.work import Progress, Work


def whole_steps(times: ArrayLike, rows: Rows) -> Ints:
    asked = np.atleast_1d(np.asarray(times, dtype=float))
    if asked.ndim != 1 or not np.isfinite(asked).all() or (asked % 1).any():
        raise MultirateError("Times are a list of whole numbers of base steps.")
    furthest = kriging.FURTHEST
    if np.any((asked > rows.ends[-1] + furthest) | (asked < rows.ends[0] - furthest)):
        raise MultirateError(f"Predictions reach at most {furthest:,} steps outside the record.")
    return asked.astype(np.int64)


def observed(rows: Rows, support: Support, steps: Ints) -> tuple[Floats, Floats, Floats]:
    """Each step's exact value or NaN, and the bounds of those that have none."""
    values = np.full(len(steps), np.nan)
    lower, upper = np.full(len(steps), support.lower), np.full(len(steps), support.upper)
    single = (rows.widths == 1) & rows.even & rows.exact
    for side, result in (0, values), (1, lower), (-1, upper):
        if len(own := np.flatnonzero(single & (rows.censored == side))):
            at = own[np.searchsorted(rows.ends[own], steps).clip(max=len(own) - 1)]
            np.copyto(result, rows.per_step[at], where=rows.ends[at] == steps)
    unknown = np.isnan(values)
    return values, lower[unknown], upper[unknown]


@dataclass(frozen=True, eq=False)
class Steps:
    """Some steps, with the law of z at the unknown ones as (members, unknown steps) arrays."""

    members: list[Member]
    steps: Ints
    known: Floats
    lower: Floats
    upper: Floats
    means: Floats
    variances: Floats  # at the usual scale

    @cached_property
    def unknown(self) -> Bools:
        return np.isnan(self.known)

    @cached_property
    def _gathered(self) -> dict[Errors, Floats]:
        """Roughly the steps over which each target's error builds up."""
        steps, rows = self.steps[self.unknown], self.members[0].data.rows
        after = np.searchsorted(rows.ends, steps).clip(1, len(rows) - 1)
        apart = np.minimum(np.abs(rows.ends[after] - steps), np.abs(steps - rows.ends[after - 1]))
        found = {}
        for errors in dict.fromkeys(member.errors for member in self.members):
            variances = self.variances[[m.errors is errors for m in self.members]].mean(axis=0)
            found[errors] = np.minimum(variances / errors.scale.innovation * rows.interval, apart)
        return found

    @cached_property
    def scales(self) -> Floats:
        """s(t) for each member."""
        steps, interval = self.steps[self.unknown], self.members[0].data.rows.interval
        found = {
            errors: errors.scale(steps, (gathered - interval).clip(min=0) / 2)
            for errors, gathered in self._gathered.items()
        }
        return np.array([found[member.errors] for member in self.members])

    @cached_property
    def sds(self) -> Floats:
        return np.asarray(self.scales * np.sqrt(self.variances.clip(min=1e-20)))

    @cached_property
    def excess(self) -> Floats:
        """The part of the scale that widens bands and leaves the moments alone."""
        return np.asarray(np.maximum(1, self.scales / LARGEST_MEAN_SCALE))

    @cached_property
    def moments(self) -> list[Moments]:
        parts = zip(self.members, self.means, self.sds / self.excess, strict=True)
        return [
            smeared(member, member.data.scaling.moments(mean, sd), sd**2)
            for member, mean, sd in parts
        ]

    @cached_property
    def mean(self) -> Floats:
        """That of the draws' laws, at the unknown steps."""
        return np.asarray(np.mean([moments.mean for moments in self.moments], axis=0))

    @cached_property
    def expected(self) -> Floats:
        values = self.known.copy()
        mean = with_jumps(self.members[len(self.members) // 2], self.steps[self.unknown], self.mean)
        values[self.unknown] = mean.clip(self.lower, self.upper)
        return values

    @cached_property
    def bends(self) -> Floats:
        middle = self.members[len(self.members) // 2]
        rows, gathered = middle.data.rows, self._gathered[middle.errors]
        ahead = self.steps[self.unknown] > rows.ends[-1]
        return middle.errors.scale.tails.bends(gathered / rows.interval, ahead)

    @cached_property
    def law(self) -> Predictive:
        """Within the record the centre is the mean, so that hindcasts add up without bias."""
        data = self.members[0].data
        outside = (self.steps < data.rows.starts.min()) | (self.steps > data.rows.ends[-1])
        scalings = [member.data.scaling for member in self.members]
        return Predictive(
            self.known, self.expected, outside, scalings, self.means, self.sds,
            np.zeros(len(self.lower)), self.lower, self.upper, self.bends, data.scaling.support,
        )  # fmt: skip


def steps_given(members: list[Member], steps: Ints) -> Work[Steps]:
    data = members[0].data
    known, lower, upper = observed(data.rows, data.scaling.support, steps)
    unknown = steps[np.isnan(known)]
    yield Progress(0.0, "Predicting")
    members = kriging.affordable(members, unknown)
    means, variances = yield from kriging.krige(members, unknown)
    result = Steps(members, steps, known, lower, upper, means, variances)
    yield Progress(1.0, "Predicting")
    return result


def with_totals(rows: Rows, steps: Ints) -> tuple[Rows, Ints]:
    """The exact wide rows over any of the steps, and those that overlap them in turn; and the steps
    together with theirs, in order."""
    wide, steps = (
        np.flatnonzero((rows.widths > 1) & rows.exact & (rows.censored == 0)),
        distinct(steps),
    )
    if not len(wide):
        return rows.take(wide), steps
    wide = wide[np.argsort(rows.starts[wide], kind="stable")]
    starts, ends = rows.starts[wide], rows.ends[wide]
    clusters = np.cumsum(np.r_[False, starts[1:] > np.maximum.accumulate(ends)[:-1]])
    asked = np.searchsorted(steps, ends, side="right") > np.searchsorted(steps, starts)
    totals = rows.take(wide[np.isin(clusters, clusters[asked])])
    return totals, distinct(np.r_[steps, totals.sums.steps])


def reconciled(centre: Floats, given: Steps, totals: Rows) -> Floats:
    """The nearest values with Hx = y. Each moves in proportion to its room within the bounds."""
    if not len(totals):
        return centre
    support, matrix = given.members[0].data.scaling.support, totals.sums.matrix(given.steps)
    size = max(float(np.abs(centre).max()), float(np.abs(totals.values).max()), 1e-300)
    x, wanted = centre / size, totals.values / size
    lower, upper = support.lower / size, support.upper / size
    for attempt in range(30):
        room = np.minimum(np.minimum(x - lower, upper - x), 1) + 1e-12
        moves = np.where(given.unknown, 1.0, 1e-8) * room
        normal = sparse.csc_array(matrix * moves @ matrix.T)
        moved = x + moves * (matrix.T @ splu(normal).solve(wanted - matrix @ x))
        if (moved.min() >= lower - 1e-11 and moved.max() <= upper + 1e-11) or attempt == 29:
            break
        x = moved.clip(x - 0.99 * (x - lower), x + 0.99 * (upper - x))
    moved = size * (moved if attempt == 29 else moved.clip(lower, upper))
    # What rounding has left must not move a known value.
    return np.where(np.abs(moved - given.known) < 1e-7 * size, given.known, moved)
