"""The regular base grid, and how its steps relate to the user's time."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats
from engine.records.clocks import SECONDS, Clock, stamps_of, ticks_of, unit_named
from engine.records.errors import RecordError
from engine.records.zones import DAY, YEAR, steady_clock, wall_clock

MAX_STEPS = 50_000_000

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_LADDER = ("microsecond", "millisecond", "second", "minute", "hour", "day", "month", "year")
_DURATION = re.compile(r"\s*(\d+/[1-9]\d*|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)?\s*(.*?)\s*")


@dataclass(frozen=True)
class Grid:
    """Step i starts at tick `origin + i * step` of the clock. The default counts plain steps."""

    clock: Clock = "number"
    step: float = 1.0
    origin: float = 0.0
    zone: str = ""
    number_unit: str = ""  # what plain numbers count, if known
    backwards: bool = False  # plain numbers are ages, which fall as time passes

    @property
    def dated(self) -> bool:
        return self.clock != "number"

    @property
    def unit(self) -> str:
        """The singular name of the unit in which a step is best stated."""
        if self.clock == "number":
            return self.number_unit or "step"
        if self.clock == "business day":
            return self.clock
        names = {"second": _LADDER[:5], "day": ("day", "week"), "month": ("month", "year")}
        counts = {name: self.seconds / SECONDS[name] for name in names[self.clock]}
        whole = [name for name, count in counts.items() if abs(round(count) / count - 1) < 1e-9]
        return whole[-1] if whole else self.clock

    @property
    def units_per_step(self) -> float:
        return float(f"{self.seconds / SECONDS[self.unit]:.12g}") if self.dated else self.step

    @property
    def seconds(self) -> float:
        """The mean length of a step; NaN where the unit of time is unknown."""
        return self.step * SECONDS.get(self.clock if self.dated else self.number_unit, math.nan)

    @property
    def step_text(self) -> str:
        """The step in words that `with_step` reads back."""
        return counted(f"{self.units_per_step:.10g}", self.unit)

    def steps_of(self, stamps: Floats) -> Floats:
        ticks = -stamps if self.backwards else ticks_of(stamps, self.clock, self.zone)
        return (ticks - self.origin) / self.step

    def stamps(self, steps: ArrayLike) -> Floats:
        ticks = self.origin + self.step * np.asarray(steps, float)
        return 0.0 - ticks if self.backwards else stamps_of(ticks, self.clock, self.zone)

    def positions(self, steps: ArrayLike) -> Floats:
        """Where steps start on a plot: wall-clock seconds since 1970, or the file's numbers."""
        return steady_clock(np.asarray(self.stamps(steps)), self.zone)

    def steps_at(self, positions: ArrayLike) -> Floats:
        """The inverse of `positions`, in fractional steps."""
        return self.steps_of(steady_clock(np.asarray(positions, float), self.zone, inverse=True))

    def label(self, step: float) -> str:
        """The time of a step, as finely as the grid needs: "Mar 2011"."""
        stamp = self.stamps([step])
        if not self.dated:
            number = f"{round(stamp[0], 9 - math.floor(math.log10(self.step))):.12g}"
            if self.number_unit and (self.backwards or self.number_unit != "year"):
                return counted(number, self.number_unit)
            return f"{self.unit} {number}"
        wall = float(wall_clock(stamp, self.zone)[0])
        text = date_text(wall, self.seconds)
        if self.clock != "month" or self.step % 1:
            return text
        _, month, year = text.split()
        quarter, rest = divmod(_MONTHS.index(month), 3)
        if self.step % 12 == 0 and month == "Jan":
            return year
        return f"{year} Q{quarter + 1}" if self.step == 3 and not rest else f"{month} {year}"

    def duration(self, steps: float) -> str:
        """A length of time to three figures, in a unit that suits it: "2.4 months"."""
        count, unit = steps * self.units_per_step, self.unit
        if not math.isfinite(count):
            return "an unlimited time"
        if unit in SECONDS and unit not in ("kyr", "Myr") and count:
            seconds = abs(steps) * self.seconds
            if unit != "month" and abs(seconds / YEAR - 1) < 0.003:
                return "1 year" if steps > 0 else "-1 year"
            if seconds >= 2 * YEAR:
                unit = "year"
            elif unit != "day" and self.dated and abs(seconds / DAY - 1) < 1e-6:
                unit = "day"
            elif unit != "month" and abs(seconds / SECONDS["hour"] - 1) < 1e-6:
                unit = "hour"
            elif not 1 - 1e-9 <= abs(count) < {"hour": 48, "day": 100, "week": 53}.get(unit, 120):
                suited = [name for name in _LADDER if seconds >= 1.999 * SECONDS[name]]
                unit = suited[-1] if suited else _LADDER[0]
            count = steps * self.seconds / SECONDS[unit]
        return counted(f"{count:,.0f}" if abs(count) >= 999.5 else f"{count:.3g}", unit)

    def exact_duration(self, steps: float) -> str:
        """Like `duration`, but `parse_duration` reads it back as the same number of steps."""
        text = self.duration(steps).replace(",", "")
        if math.isclose(self.parse_duration(text), steps, rel_tol=1e-10):
            return text
        return counted(f"{steps * self.units_per_step:.12g}", self.unit)

    def parse_duration(self, text: str) -> float:
        """The steps in a length of time such as "2 weeks". A bare number counts `unit`."""
        count, unit = self._quantity(text)
        steps = count / self.units_per_step
        if unit == "step" and self.unit != "step":
            steps = count
        elif unit != self.unit:
            if self.clock == "business day" and unit == "day":
                unit = self.clock
            steps = count * SECONDS[unit] / self.seconds
        if not steps < 2**53:  # past which steps cannot be counted
            raise RecordError(f"“{text}” is too long a time.")
        return float(f"{steps:.12g}")

    def with_step(self, step: float | str) -> Grid:
        """The grid with another step: so many of the present ones, or words such as "1 day"."""
        clock, size = self.clock, self.step
        if not isinstance(step, str):
            size *= step
        elif not self.dated or (quantity := self._quantity(step))[1] == "step":
            size *= self.parse_duration(step)
        else:
            count, unit = quantity
            if unit == "business day":
                clock = "business day"
            else:
                month, day = SECONDS[unit] >= SECONDS["month"], SECONDS[unit] >= DAY
                clock = "month" if month else "day" if day else "second"
            size = count * SECONDS[unit] / SECONDS[clock]
        if not 0 < size < math.inf:
            raise RecordError(f"The base step must be longer than zero; {step} is not.")
        grid = replace(self, clock=clock, step=float(f"{size:.14g}"))
        if grid.dated and grid.seconds > 1000 * SECONDS["year"]:
            raise RecordError("With dates, the base step is at most 1,000 years.")
        return grid

    def calendar_seasons(self, length: int) -> tuple[float, ...]:
        """The day, week and year in steps, where the grid resolves them and they come round."""
        cycles = (7 * DAY, YEAR) if self.clock == "business day" else (DAY, 7 * DAY, YEAR)
        seasons = (float(f"{cycle / self.seconds:.12g}") for cycle in cycles)
        return tuple(season for season in seasons if 2 <= season <= length / 1.5)

    def _quantity(self, text: str) -> tuple[float, str]:
        parts = _DURATION.fullmatch(text)
        if parts and (parts[1] or parts[2]):
            top, _, bottom = (parts[1] or "1").partition("/")
            count, word = float(top) / float(bottom or 1), parts[2].lower()
            if word in ("", self.unit.lower(), self.unit.lower() + "s"):
                return count, self.unit
            if word in ("step", "steps"):
                return count, "step"
            if (unit := unit_named(word)) and not math.isnan(self.seconds):
                return count, unit
        example = counted("3", self.unit)
        raise RecordError(f"“{text}” is not a length of time here. Write it like “{example}”.")


def date_text(wall: float, finest: float) -> str:
    """ "1 Mar 2011 12:30", down to a step of `finest` seconds."""
    date, time = str(np.datetime64(round(wall * 1e6), "us")).split("T")
    year, month, day = (int(part) for part in date.rsplit("-", 2))
    digits = (0, 5, 8, 12, 15)[sum(finest < size for size in (DAY, 60, 1, 1e-3))]
    return f"{day} {_MONTHS[month - 1]} {year} {time[:digits]}".rstrip()


def counted(number: str | int, noun: str) -> str:
    """A number and its noun, in the plural where it needs one."""
    number = f"{number:,}" if isinstance(number, int) else number
    return f"{number} {noun}" + ("" if number == "1" or noun in ("kyr", "Myr") else "s")
