"""Times as settings keep them, so that they survive a change of grid.

A moment is on the data's clock, in ISO 8601 or as the pages write it, or is the file's own number.
A span is a moment, or two with “to” between them. A year, quarter, month or day that ends a span
counts whole: “2020” is all of that year.
"""

import math
import re
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np

from engine.errors import MultirateError

if TYPE_CHECKING:
    from engine.records.grid import Grid

_EPOCH = datetime(1970, 1, 1)
_PERIOD = re.compile(r"\d{4}(-\d\d){0,2}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAMED = re.compile(rf"(?:(\d\d?) )?({'|'.join(_MONTHS)})[a-z]* (\d{{4}})( .+)?")
_QUARTER = re.compile(r"(\d{4})[ -]?q([1-4])")
_TO = re.compile(r"\s+to\s+|\s*(?:\.\.|/|–)\s*")
_SLACK = 1e-6  # of a step, for rounding in positions


def _iso(text: str, closing: bool = False) -> str:
    """“3 Mar 2011” is 2011-03-03. A quarter is its first month or, if `closing`, its last."""
    if quarter := _QUARTER.fullmatch(text.lower()):
        return f"{quarter[1]}-{3 * int(quarter[2]) - (0 if closing else 2):02}"
    if named := _NAMED.fullmatch(text.lower()):
        day, month, year, time = named.groups("")
        return f"{year}-{_MONTHS.index(month) + 1:02}{day and '-' + day.zfill(2)}{time}"
    return text


def moment_position(grid: Grid, text: str) -> float:
    """The x value in a plot of a text such as 2011, 2011-03 or 2011-03-01 12:00."""
    try:
        if grid.dated:
            iso = _iso(text)
            whole = iso + {4: "-01-01", 7: "-01"}.get(len(iso), "")
            return (datetime.fromisoformat(whole).replace(tzinfo=None) - _EPOCH).total_seconds()
        if math.isfinite(float(text)):
            return float(text)
    except ValueError:
        pass
    raise MultirateError("Enter a date, such as 2011-03-01." if grid.dated else "Enter a number.")


def moment_step(grid: Grid, text: str) -> int:
    """The step that starts nearest to the moment."""
    return round(_steps(grid, moment_position(grid, text)))


def step_holding(grid: Grid, text: str) -> int:
    """The step within which the moment falls."""
    steps = _steps(grid, moment_position(grid, text))
    return math.floor(steps + _SLACK) if grid.dated else round(steps)


def last_step(grid: Grid, text: str) -> int:
    """The last step that starts within a named period, or else the one that holds a time."""
    step, iso = step_holding(grid, text), _iso(text, closing=True)
    if not (grid.dated and _PERIOD.fullmatch(iso)):
        return step
    period = np.datetime64(iso)
    following = (period.astype(np.int64) + 1).astype(period.dtype)
    after = following.astype("datetime64[s]").astype(float)
    return math.ceil(_steps(grid, after) - _SLACK) - 1


def span_steps(grid: Grid, text: str) -> tuple[int, int]:
    """The first and last step of a span."""
    ends = _TO.split(text.strip())
    if len(ends) > 2:
        example = "2020-03 to 2021-02" if grid.dated else "40 to 52"
        raise MultirateError(f"Write “{text}” like “{example}”, with commas between spans.")
    if not grid.dated:  # ages run backwards
        first, last = sorted(step_holding(grid, end) for end in (ends[0], ends[-1]))
        return first, last
    first, last = step_holding(grid, ends[0]), last_step(grid, ends[-1])
    if last < first:
        raise MultirateError(f"“{text}” ends before it starts.")
    return first, last


def moment_text(grid: Grid, step: int) -> str:
    position = float(grid.positions([step])[0])
    if not grid.dated:
        return f"{position:.15g}"
    text = (_EPOCH + timedelta(seconds=position)).isoformat(" ")
    return text if grid.clock == "second" else text.removesuffix(" 00:00:00")


def span_text(grid: Grid, first: int, last: int) -> str:
    ends = [moment_text(grid, step) for step in dict.fromkeys((first, last))]
    if grid.clock == "month":
        ends = [re.sub(r"(-\d\d)-01$", r"\1", end) for end in ends]
    return " to ".join(ends)


def without_span(grid: Grid, spans: tuple[str, ...], first: int, last: int) -> tuple[str, ...]:
    """What is left of the spans outside these steps."""
    left: list[str] = []
    for text in spans:
        start, end = span_steps(grid, text)
        if end < first or start > last:
            left.append(text)
        else:
            ends = (start, first - 1), (last + 1, end)
            left += [span_text(grid, *piece) for piece in ends if piece[0] <= piece[1]]
    return tuple(left)


def _steps(grid: Grid, position: float) -> float:
    return float(grid.steps_at([position])[0])
