"""A question in steps."""

from dataclasses import dataclass
from math import inf
from typing import Any, Literal

import numpy as np

from engine.arrays import Floats
from engine.decisions.amounts import Amount
from engine.decisions.goal import Goal, ValueKind
from engine.decisions.lengths import calendar_steps
from engine.records.grid import Grid, counted
from engine.records.zones import DAY

Aim = Literal["mean", "total", "percentile", "limit", "trend", "reconstruct", "forecast"]
Estimator = Literal["plain", "fit"]

PERIOD_AIMS: tuple[Aim, ...] = ("mean", "total", "percentile", "limit")
_FIGURES = {"total": "mean", "limit": "exceedance", "reconstruct": "fill"}


@dataclass(frozen=True)
class Problem:
    """All that errors depend on. Lengths count the steps of `grid`.

    `goal` holds the due values. For an aim that is not linear they are the period's means.
    `noises` and `delays` are the stated measurement errors and delays, by interval.
    """

    grid: Grid
    goal: Goal
    current: int
    candidates: tuple[int, ...]
    sample_kind: ValueKind
    aim: Aim = "forecast"
    estimator: Estimator = "fit"
    quantile: float = 0.9
    threshold: float | None = None
    below: bool = False
    rotating: bool = False
    noises: tuple[tuple[int, Amount], ...] = ()
    delays: tuple[tuple[int, int], ...] = ()

    @property
    def intervals(self) -> tuple[int, ...]:
        return tuple(sorted({self.current, *self.candidates}))

    @property
    def usable(self) -> tuple[int, ...]:
        """The intervals that leave no period without a sample, unless the current one does."""
        longest = max(self.goal.interval, self.current) if self.aim in PERIOD_AIMS else inf
        return tuple(interval for interval in self.intervals if interval <= longest)

    @property
    def has_plain_estimate(self) -> bool:
        """At the current rate."""
        return self.aim not in PERIOD_AIMS or self.current <= self.goal.interval

    @property
    def samples_per_period(self) -> Floats:
        """At each usable rate, by the calendar."""
        due, *rates = (calendar_steps(self.grid, n) for n in (self.goal.interval, *self.usable))
        return np.asarray(due / np.array(rates))

    @property
    def now(self) -> int:
        """The current rate's index."""
        return self.intervals.index(self.current)

    @property
    def time_unit(self) -> tuple[str, float]:
        """The unit in which time beyond a limit is stated, and how many of them a period holds."""
        period = calendar_steps(self.grid, self.goal.interval)
        if self.grid.clock == "day" or (self.grid.clock == "second" and self.grid.seconds >= DAY):
            return "days", period * self.grid.seconds / DAY
        return counted("", self.grid.unit).strip(), period * self.grid.units_per_step

    @property
    def factor(self) -> float:
        """Turns the figures of `engine.precision` into the user's."""
        if self.aim in ("percentile", "limit"):
            return self.time_unit[1] if self.aim == "limit" else 1.0
        steps = self.goal.interval if self.goal.kind == "sum" else 1
        length = calendar_steps(self.grid, steps) if self.aim == "total" else steps
        return self.goal.scale * length

    @property
    def figure(self) -> str:
        """The goal by its name in `engine.precision`."""
        return _FIGURES.get(self.aim, self.aim)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `engine.precision`, for a fit on `grid`."""
        return {
            "period": calendar_steps(self.grid, self.goal.interval),
            "quantile": self.quantile,
            "threshold": self.threshold,
            "below": self.below,
            "lead": self.goal.lead or 1,
            "estimator": self.estimator,
        }
