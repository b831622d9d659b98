"""A point in time as settings keep it: ISO 8601 on the data's clock, or the file's own number."""

from __future__ import annotations

import math
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from engine.errors import MultirateError

if TYPE_CHECKING:
    from engine.records.grid import Grid

_EPOCH = datetime(1970, 1, 1)


def moment_position(grid: Grid, text: str) -> float:
    """The x value in a plot of a text such as 2011, 2011-03 or 2011-03-01 12:00."""
    try:
        if grid.dated:
            whole = text + {4: "-01-01", 7: "-01"}.get(len(text), "")
            return (datetime.fromisoformat(whole).replace(tzinfo=None) - _EPOCH).total_seconds()
        if math.isfinite(float(text)):
            return float(text)
    except ValueError:
        pass
    raise MultirateError("Enter a date, such as 2011-03-01." if grid.dated else "Enter a number.")


def moment_step(grid: Grid, text: str) -> int:
    return round(float(grid.steps_at([moment_position(grid, text)])[0]))


def moment_text(grid: Grid, step: int) -> str:
    position = float(grid.positions([step])[0])
    if not grid.dated:
        return f"{position:.15g}"
    return (_EPOCH + timedelta(seconds=position)).isoformat(" ").removesuffix(" 00:00:00")
