"""What sudden changes do to the mean between two readings.

A river rises at a moment that nobody saw. Over all such moments its mean is a straight line in the
data's own units, whatever the transform. So the hindcast leans towards that line by the share of
the errors' variance that is in jumps. It does not where a season or a cause tells more.
"""

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.model.priors import MOST_JUMPS
from engine.inference.model.seasons import Harmonics
from engine.inference.posterior.ensemble import Member


def with_jumps(member: Member, steps: Ints, means: Floats) -> Floats:
    rows, design = member.data.rows, member.shared.design
    caused = design.only(lambda block: block.role in ("calendar", "indicator")).used.size
    if caused or not (share := min(member.errors.scale.jumps, MOST_JUMPS)):
        return means
    after = np.searchsorted(rows.ends, steps).clip(1, len(rows) - 1)
    first, last = rows.ends[after - 1], rows.ends[after]
    readings = rows.settled & (rows.widths == 1)
    between = readings[after - 1] & readings[after] & (first < steps) & (steps < last)
    gaps = np.maximum(last - first, 1)
    line = rows.per_step[after - 1] + (steps - first) / gaps * np.diff(rows.per_step)[after - 1]
    cycles = [
        block.season
        for block, own in design.parts(design.variances)
        if isinstance(block, Harmonics) and block.role == "season" and own.any()
    ]
    terms = member.model.structure.terms
    cycles += [1 / term.frequencies[0] for term in terms if term.role == "season"]
    # Across a long gap the series forgets both readings.
    reach = min([*cycles, 40 * float(np.quantile(np.diff(rows.ends[-2000:]), 0.95))])
    return np.asarray(
        means + share * between * (reach / gaps / 4 - 0.5).clip(0, 1) * (line - means)
    )
