"""What the user knows about the series from outside it, as settings and as the fit takes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.errors import MultirateError
from engine.inference.causes import Causes, Shock
from gui.analysis.moments import span_steps, step_holding

if TYPE_CHECKING:
    from engine.records.grid import Grid
    from engine.records.record import Record

_NAMES_LISTED = 8


@dataclass(frozen=True)
class CauseSettings:
    """Times are moments and spans: see `moments`."""

    indicators: tuple[str, ...] = ()  # names among the study's other series
    holidays: str = ""  # "DE", "AU-VIC"
    events: tuple[str, ...] = ()  # moments
    shocks: tuple[str, ...] = ()  # spans
    level_shifts: tuple[str, ...] = ()  # moments
    dismissed: tuple[str, ...] = ()  # spans


def causes_of(settings: CauseSettings, others: Sequence[Record], grid: Grid) -> Causes:
    return Causes(
        tuple(dict.fromkeys(named(others, name) for name in settings.indicators)),
        settings.holidays,
        tuple(sorted({step_holding(grid, moment) for moment in settings.events})),
        marked_shocks(settings, grid),
        tuple(Shock(*span_steps(grid, span)) for span in settings.dismissed),
    )


def marked_shocks(settings: CauseSettings, grid: Grid) -> tuple[Shock, ...]:
    shocks = [Shock(*span_steps(grid, span)) for span in settings.shocks]
    shocks += [Shock(step_holding(grid, moment)) for moment in settings.level_shifts]
    return tuple(dict.fromkeys(shocks))


def finer_step(record: Record, indicators: Sequence[Record]) -> str:
    """The step of the fastest indicator, if that is finer than the record's."""
    grids = [each.grid for each in indicators if each.grid.seconds < 0.99 * record.grid.seconds]
    return min(grids, key=lambda grid: grid.seconds).step_text if grids else ""


def named(others: Sequence[Record], name: str) -> Record:
    """The series with this name, in any case, or else the only one with these words in its name."""
    words = name.strip().casefold()
    found = (
        [other for other in others if other.name == name][:1]
        or [other for other in others if other.name.casefold() == words]
        or [other for other in others if words in other.name.casefold()]
    )
    if len(found) == 1:
        return found[0]
    offered = [f"“{other.name}”" for other in found or others]
    names = ", ".join(offered[:_NAMES_LISTED]) + ", …" * (len(offered) > _NAMES_LISTED)
    advice = f"Choose from {names}." if offered else "The files hold no other series."
    raise MultirateError(f"No one series is called “{name}”. {advice}")
