"""What is known about a record from outside it: related series, calendars and shocks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.records.record import Record


@dataclass(frozen=True)
class Shock:
    """Base steps `first` to `last`, both included. With no `last` the level shifts for good."""

    first: int
    last: int | None = None


@dataclass(frozen=True)
class FittedShock(Shock):
    """`size` is the largest effect on one step, in data units."""

    size: float = 0.0
    marked: bool = False  # by the user, and not found by the fit


@dataclass(frozen=True)
class Causes:
    indicators: tuple[Record, ...] = ()  # matched by date, or by step where undated
    holidays: str = ""  # a country's ISO code, with or without a region: "DE", "AU-VIC"
    events: tuple[int, ...] = ()  # base steps at which the user's own events start
    shocks: tuple[Shock, ...] = ()  # marked by the user
    dismissed: tuple[Shock, ...] = ()  # no shock is sought that starts within these
    left_out: tuple[str, ...] = ()  # names of indicators and calendar effects that are not tried


NO_CAUSES = Causes()
