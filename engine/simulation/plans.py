"""Sampling plans: which values of a simulated process are seen."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.records.record import Record
from engine.simulation.diffusion import Diffusion
from engine.simulation.processes import Process, require
from engine.work import Progress, Work

MOST_STEPS = 4_000_000


@dataclass(frozen=True)
class Plan:
    """Parts one after another: counts[i] values, one every intervals[i] steps."""

    counts: tuple[int, ...] = (128, 32)
    intervals: tuple[int, ...] = (2, 1)
    kind: Literal["point", "sum", "mean"] = "point"  # totals and means cover their whole interval
    missing: float = 0.0  # the chance that a value is lost
    irregular: bool = False  # each reading falls on a random step of its interval
    noise: float = 0.0  # the standard deviation of measurement error

    def __post_init__(self) -> None:
        alike = len(self.counts) == len(self.intervals) > 0
        require(alike, "Give one interval for each number of values.")
        require(min(self.intervals) >= 1, "An interval is at least 1 step.")
        require(min(self.counts) >= 0 and sum(self.counts) >= 2, "A plan has at least 2 values.")
        require(self.length <= MOST_STEPS, f"A simulation covers at most {MOST_STEPS:,} steps.")
        require(0 <= self.missing < 1, "The missing share is at least 0 and less than 1.")
        require(self.noise >= 0, "Measurement noise is zero or more.")

    @property
    def length(self) -> int:
        return sum(n * step for n, step in zip(self.counts, self.intervals, strict=True))

    @property
    def spans(self) -> Ints:
        """The interval of each value."""
        return np.repeat(np.array(self.intervals, np.int64), self.counts)

    def observe(
        self,
        series: Floats,
        rng: np.random.Generator,
        period: int | None = None,
        name: str = "Series",
    ) -> Record:
        """The record that this plan makes of a series at least `length` steps long."""
        spans = self.spans
        ends = np.cumsum(spans) - 1
        if self.kind == "point":
            ends -= rng.integers(spans) if self.irregular else 0
            values, widths = series[ends], np.ones_like(spans)
        else:
            values, widths = np.add.reduceat(series[: self.length], ends - spans + 1), spans
            values = values / spans if self.kind == "mean" else values
        if self.noise:
            values = values + rng.normal(0, self.noise, len(values))
        if self.missing:
            values = np.where(rng.random(len(values)) < self.missing, np.nan, values)
        record = Record.from_arrays(ends, values, widths, self.kind, period, name=name)
        return replace(record, sources=tuple(replace(s, noise=self.noise) for s in record.sources))


def simulate(
    process: Process, plan: Plan, seed: int = 0, period: int | None = None
) -> Work[tuple[Floats, Record]]:
    """The whole series, and the record of it. `period` is a season that a fit may look for."""
    yield Progress(0, "Simulating")
    rng = np.random.default_rng(seed)
    if isinstance(process, Diffusion):
        series = yield from process.draw_work(plan.length, rng)
    else:
        series = process.draw(plan.length, rng)
    yield Progress(0.8, "Sampling")
    return series, plan.observe(series, rng, period, f"Simulated {process.name}")
