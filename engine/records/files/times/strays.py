"""Times that lie far from the rest, which are mostly mistyped years."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.records.clocks import month_starts, months_of
from engine.records.errors import AmbiguousFileError
from engine.records.grid import date_text
from engine.records.source import usual_gap
from engine.records.zones import DAY, YEAR


def _far(ticks: Floats) -> tuple[Bools, Bools]:
    """The few times that are far before, and far after, all the rest."""
    if len(ticks) < 10:
        return np.zeros(len(ticks), bool), np.zeros(len(ticks), bool)
    ends = np.partition(ticks, (3, len(ticks) - 4))
    low, high = ends[3], ends[-4]
    reach = max(high - low, 50 * (high - low) / len(ticks))
    return ticks < low - reach, ticks > high + reach


def slips_in(ticks: Floats) -> Bools:
    """Far times that also break the order of a file that is otherwise in order."""
    early, late = _far(ticks)
    if not (early.any() or late.any()):
        return early
    slips = early & (np.cumsum(~early) > 0) | late & (np.cumsum(~late[::-1])[::-1] > 0)
    return slips & bool(np.mean(np.diff(ticks[~slips]) >= 0) > 0.95)


def far_notes(ticks: Floats, lines: Ints) -> list[str]:
    far = lines[np.logical_or(*_far(ticks))]
    warning = "Line {} has a time far from all the others. Is it mistyped?"
    return [warning.format(far.min())] if far.size else []


def end_slips(walls: Floats, lines: Ints, rule: str) -> Iterator[tuple[int, float]]:
    """The first or last row if its year is mistyped, and the shift that mends it; NaN drops it.

    The order of the rows cannot show such a slip. A date that comes exactly next in a daily or
    faster series once its year is changed is one beyond doubt; any other is a question.
    """
    if len(walls) < 5 or rule == "keep":
        return
    for row, outward in (0, -1), (len(walls) - 1, 1):
        near = walls[1:51] if row == 0 else walls[-51:-1]
        time, beside, gap = walls[row], walls[row - outward], usual_gap(near)
        if gap <= 0 or abs(time - beside) < max(0.9 * YEAR, 5 * gap) or np.diff(near).min() < 0:
            continue
        due = beside + outward * gap
        month = months_of(np.array([time]))
        shift = float(
            (month_starts(month + 12 * round((due - time) / YEAR)) - month_starts(month))[0]
        )
        miss = abs(time + shift - due) / gap
        fits = miss < 0.5 and gap < 0.9 * YEAR
        if not (fits or any(far[row] for far in _far(walls))):
            continue
        if rule == "ask" and not (miss < 0.01 and gap <= DAY):
            raise AmbiguousFileError(
                f"Line {lines[row]} is dated {date_text(time, DAY)}, far from the row beside it "
                f"({date_text(beside, DAY)}). Is its year mistyped?",
                "stray_times",
                ("correct", "drop", "keep"),
            )
        yield row, np.nan if rule == "drop" else shift
