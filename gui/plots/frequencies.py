"""Axes and layers of spectra in the user's units. The engine counts cycles per base step."""

import re
from dataclasses import dataclass
from itertools import product

import numpy as np

from engine.arrays import Floats
from engine.band import Band
from engine.records.clocks import SECONDS
from engine.records.grid import Grid
from engine.records.record import Record
from gui.analysis.study import Truth
from gui.formats import number
from gui.plots.figure import Axis, Curve, Rule, series_colour

_UNITS = ("year", "day", "hour", "minute", "second")
_FAMILIAR = (("year", 1), ("day", 1), ("week", 1), ("month", 6), ("hour", 12), ("hour", 1))
_UNROUND = re.compile(r"\d+\.(?!5 )")  # such as 100 days, told as 3.29 months
_ROUND = (1, 2, 5, 3, 4, 6, 2.5)


@dataclass(frozen=True)
class FrequencyScale:
    """Plots show cycles per `unit`, which lasts `steps` base steps."""

    grid: Grid
    unit: str
    steps: float

    @classmethod
    def of(cls, record: Record) -> FrequencyScale:
        """The longest everyday unit that the record spans twice, if it has dates."""
        grid = record.grid
        for unit in _UNITS if grid.dated else ():
            steps = SECONDS[unit] / grid.seconds
            if 1 - 1e-9 <= steps <= min(record.length / 2, 2000):
                return cls(grid, unit, steps)
        return cls(grid, grid.unit, 1 / grid.units_per_step)

    @property
    def label(self) -> str:
        return f"Frequency (cycles per {self.unit})"

    def period(self, frequency: float) -> str:
        """Of a frequency in cycles per base step."""
        return self.grid.duration(1 / frequency) if frequency > 1e-12 else "no cycle"

    def axis(self, lowest: float = 0.0, *, log: bool = False, label: str = "") -> Axis:
        limits = (lowest * self.steps if log else 0.0, self.steps / 2)
        return Axis(label or self.label, log=log, limits=limits)

    def periods(self) -> Axis:
        """A top axis, on which calendar periods and round numbers of steps come first."""
        grid = self.grid
        wanted = [n * SECONDS[unit] / grid.seconds for unit, n in _FAMILIAR if grid.dated]
        for unit in dict.fromkeys([self.steps, 1 / grid.units_per_step]):
            wanted += [unit * n * 10.0**power for n, power in product(_ROUND, range(7))]
        if grid.dated:
            wanted += [n * SECONDS["month"] / grid.seconds for n in (3, 4, 2, 1)]
        ticks = {grid.duration(steps): self.steps / steps for steps in wanted if steps > 1.999}
        return Axis(
            "Period",
            ticks=tuple((x, text) for text, x in ticks.items() if not _UNROUND.match(text)),
            readout=lambda x: self.period(x / self.steps),
        )

    def nyquist_rules(self, record: Record) -> list[Rule]:
        """One for each rate slower than the base step, in the colour of its first source."""
        rules: dict[int, Rule] = {}
        for place, source in enumerate(record.sources):
            if source.enabled and source.interval > 1 and len(source.times) > 2:
                at, colour = self.steps / 2 / source.interval, series_colour(place)
                rules.setdefault(source.interval, Rule(at, colour=colour, name="Nyquist limit"))
        return list(rules.values())

    def truth_curves(self, truth: Truth | None) -> list[Curve]:
        if truth is None:
            return []
        x = np.linspace(0, self.steps / 2, len(truth.log_density))
        return [true_curve(x, truth.log_density)]


STEPS = FrequencyScale(Grid(), "step", 1.0)


def true_curve(x: Floats, log_density: Floats) -> Curve:
    return Curve(x, np.exp(log_density), "True spectrum", "ink", width=1.4, dash="dashed")


def power_band(log: Band) -> Band:
    return Band(np.exp(log.centre), np.exp(log.lower), np.exp(log.upper))


def squared_unit(record: Record | None) -> str:
    """The unit of a variance in brackets, to follow a label; nothing if the data have no unit."""
    unit = record.unit if record else ""
    return f" ({unit}{', squared' if {' ', '/'} & set(unit) else '²'})" if unit else ""


def power_axis(
    record: Record | None = None,
    limits: tuple[float | None, float | None] = (None, None),
    *,
    log: bool = True,
) -> Axis:
    return Axis(f"Power{squared_unit(record)}", log=log, limits=limits, readout=number)
