"""A shock as columns of the design.

Each value of an episode may bring a one-off, a temporary change that fades, and a level shift (the
three outliers of Chen and Liu, 1993), with variances that die away from the onset. One mistyped
value, a lasting step and a year of lockdowns are then all shapes of one prior.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from operator import is_

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import FitError
from engine.inference.causes import Shock
from engine.inference.model import priors
from engine.inference.model.blocks import Block
from engine.inference.model.design import Design
from engine.inference.model.rows import Rows

SHOCK = "Shock"
EARLIER = 3  # values before its largest surprise at which a shock may have begun
_MOST_KNOTS = 60
_NEGLIGIBLE = 0.1  # of the spread
# The variances of (one-off, quick and slow temporary change, level shift), and how they fall from
# value to value.
_SINGLE = ((0.0, 1.0, 1.0, 1.0), (1.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), (0.0, 1.0, 0.0, 0.0))
_LASTING = tuple(product(((0.1, 1.0, 0.1, 0.02), (0.05, 0.7, 1.0, 0.1)), (0.3, 0.55, 0.72, 0.85)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Episode(Block):
    starts: Ints  # the first step of each value that the shock may touch
    ends: Ints
    lasting: Floats  # each column's value long afterwards
    marked: Shock | None = None

    def shift(self, steps: Ints, coefficients: Floats) -> Floats:
        """The part of the effect that lasts, from where the effect first reaches half of it."""
        lasting, course = float(coefficients @ self.lasting), self.effect(self.starts, coefficients)
        begun = self.starts[np.argmax(np.abs(course) >= abs(lasting) / 2)]
        return np.asarray(lasting * (steps >= begun))

    def settled(self, variances: Floats, rows: Rows) -> Episode:
        """With the shape that the evidence chose, in as few columns as it needs.

        Nobody knows that a shock is over, so past the record its surprises die away slowly.
        """
        table, seen = (
            variances.reshape(-1, len(self.ends)).copy(),
            np.sum(self.ends <= rows.ends[-1]),
        )
        fading = priors.SHOCK_AFTERMATH ** np.arange(len(self.ends) - seen)
        table[:, seen:] = np.maximum(
            table[:, seen:], 2 * table[:, seen - 1, None] * fading * (self.blend > 0)
        )
        sds = np.sqrt(table.ravel())
        later = self.ends[-1] + (rows.interval * np.geomspace(1, 200, 8)).astype(int)
        _, sizes, directions = np.linalg.svd(self.columns(np.r_[self.ends, later]) * sds, False)
        kept = sizes > min(_NEGLIGIBLE, sizes[0] / 2)
        mixes = sds[:, None] * directions[kept].T / sizes[kept]
        shapes = (sizes[None, kept] / sizes[0]) ** 2
        columns = partial(_mixed, self.columns, mixes)
        return replace(
            self, columns=columns, shapes=shapes, lasting=self.lasting @ mixes, blend=0.0
        )


def found_shock(rows: Rows, row: int, *, wild: bool = False) -> Episode:
    """A shock whose largest surprise is at that row. A `wild` one is at first taken for a slip."""
    first = max(row - EARLIER, 0)
    before, starts, ends = _knots(rows, np.arange(first, row + priors.SHOCK_VALUES))
    ages = np.arange(len(starts)) - (row - first)
    singles = _SINGLE[1:] if wild else _SINGLE
    onsets = [onset for onset in (0, -1, 1, -2, -3) if onset in ages]
    shapes = [np.outer(mix, ages == onset) for onset in onsets for mix in singles]
    for onset, (mix, fall) in product(onsets, _LASTING):
        # The surprises may grow at first, as they do when a shock starts part way through a value.
        profile = (ages >= onset) * fall ** np.maximum(ages - max(onset, 0), 0)
        shapes.append(np.outer(mix, profile * (profile > 1e-3)))
    columns = partial(_outliers, before, starts, ends, rows.interval)
    lasting = np.repeat([0.0, 0.0, 0.0, 1.0], len(starts))
    table = np.reshape(shapes, (len(shapes), -1))
    return Episode(
        SHOCK,
        "shock",
        columns,
        table,
        -4.0,
        starts=starts,
        ends=ends,
        lasting=lasting,
        blend=priors.SHOCK_BLEND * (not wild),
    )


def marked_shock(rows: Rows, shock: Shock) -> Episode | None:
    """The user's: a step, or any course within its span. None if it touches no value."""
    if shock.last is not None and shock.last < shock.first:
        raise FitError("A shock cannot end before it starts.")
    if shock.last is None:
        at = np.array([shock.first])
        columns, shapes = partial(_steps, at - 1, at), np.ones((1, 1))
        inside = rows.starts[0] < shock.first <= rows.ends[-1]
        block = Episode(
            SHOCK,
            "shock",
            columns,
            shapes,
            np.inf,
            starts=at,
            ends=at,
            lasting=shapes[0],
            marked=shock,
        )
        return block if inside else None
    touched = np.flatnonzero((rows.ends >= shock.first) & (rows.starts <= shock.last))
    if not len(touched):
        return None
    picks = np.linspace(0, len(touched) - 1, min(len(touched), _MOST_KNOTS)).round().astype(int)
    starts, ends = rows.starts[touched[picks]], rows.ends[touched[picks]]
    knots = np.r_[shock.first - 1, ((starts + ends) / 2).clip(shock.first, shock.last)]
    columns = partial(_hats, np.r_[knots, shock.last + 1])
    shapes = np.ones((1, len(picks)))
    return Episode(
        SHOCK,
        "shock",
        columns,
        shapes,
        log_odds=np.inf,
        starts=starts,
        ends=ends,
        lasting=0 * shapes[0],
        marked=shock,
    )


def is_flood(rows: Rows, errors: Floats, row: int) -> bool:
    """Whether the row has a rise, in a series whose habit is to leap up.

    `errors` are the standardised one-step errors.
    """
    near = slice(max(row - 1, 0), row + 2)
    if not 0 < errors[near][np.abs(errors[near]).argmax()] < priors.WILD:
        return False
    others = np.delete(errors, slice(max(row - EARLIER, 0), row + priors.SHOCK_VALUES // 3))
    if np.sum(others > 3.5) >= 3 + 1.5 * np.sum(others < -3.5):
        return True
    if (values := rows.per_step).min() < 0:
        return False
    logs = np.log(values[:20_000] + priors.LOG_SHIFT * values.mean() * (values.min() == 0))
    stormy = np.median(np.abs(np.diff(logs))) > 0.674 * priors.STORMY
    return bool(stormy and values[row] < priors.WILD * np.quantile(values, 0.84))


def shocked_rows(design: Design, rows: Rows, precisions: Floats) -> Bools:
    """The rows whose change a shock may well explain, given one over their one-step sds."""
    shocked = np.zeros(len(rows), bool)
    for block in design.blocks:
        if isinstance(block, Episode) and len((own := design.only(partial(is_, block))).used):
            first, last = np.searchsorted(rows.ends, [block.starts[0], block.ends[-1]])
            near = np.arange(max(first - 1, 0), min(last + 1, len(rows)))
            changes = np.diff(own.columns(rows.ends[near]), axis=0, prepend=0)
            sizes = (rows.masses[near] * precisions[near]) ** 2
            shocked[near] |= changes**2 @ own.variances[own.used] * sizes > 1
    return shocked


def _knots(rows: Rows, index: Ints) -> tuple[Ints, Ints, Ints]:
    """For each row the end of the one before, and its own ends. They run on past the record."""
    at = np.r_[index[0] - 1, index]
    inside = at.clip(0, len(rows) - 1)
    beyond = (at - inside) * round(rows.interval)
    starts, ends = rows.starts[inside] + beyond, rows.ends[inside] + beyond
    return np.minimum(ends[:-1], starts[1:] - 1), starts[1:], ends[1:]


def _steps(before: Ints, starts: Ints, steps: Ints) -> Floats:
    """From 0 at `before` to 1 at `starts`: between readings nobody knows when it came."""
    return np.asarray(((steps[:, None] - before) / (starts - before)).clip(0, 1))


def _outliers(before: Ints, starts: Ints, ends: Ints, interval: float, steps: Ints) -> Floats:
    columns = np.zeros((len(steps), 4, len(starts)))
    columns[steps > before[0], 3] = 1
    near = (steps > before[0]) & (steps < ends[-1] + 200 * interval)
    shifts = _steps(np.r_[before, ends[-1]], np.r_[starts, ends[-1] + 1], steps[near])
    ages, begun = (steps[near, None] - ends).clip(min=0) / interval, shifts[:, :-1]
    fading = (begun * decay**ages for decay in priors.SHOCK_DECAYS)
    columns[near] = np.stack([-np.diff(shifts), *fading, begun], axis=1)
    return columns.reshape(len(steps), 4 * len(starts))


def _mixed(columns: Callable[[Ints], Floats], mixes: Floats, steps: Ints) -> Floats:
    return columns(steps) @ mixes


def _hats(knots: Floats, steps: Ints) -> Floats:
    return np.column_stack([np.interp(steps, knots, peak) for peak in np.eye(len(knots))[1:-1]])
