"""An indicator on one scale, and the columns that can be made of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import fft

from engine.arrays import Floats, Ints, compiled
from engine.inference.model.blocks import STEPS_AT_ONCE
from engine.inference.model.indicator_values import IndicatorValues

LAGS = np.array([0, 1, 2, 3, 4, 6])  # in base steps; longer delays are smooth responses
SHIFTS = (
    0,
    -1,
    1,
    2,
)  # steps by which its season is moved, to give other patterns of the same size
DRIFT_ORDERS = np.arange(1, 7)
LONGEST_DELAY = 2_000  # base steps
_MEMORY = 12  # time scales after which a reservoir has forgotten its start
_NOISE_STEPS = 1.5  # the sd of the smoother that tells an indicator's noise from its course
_FINE_SEASON = 168  # steps, up to which each has its own place in a pattern
_YEARS = (50, 400)  # the steps in a year, between which a response's gain may follow it

Make = Callable[["Regressor", Floats, Ints], Floats]  # its values at consecutive steps, to columns


@dataclass(frozen=True, eq=False)
class Regressor:
    """Each way of making columns takes its values at consecutive steps, and those steps."""

    values: IndicatorValues
    scale: Callable[[Floats], Floats]
    standard: bool = True  # divided by its spread, as well as centred

    def of(self, values: Floats) -> Floats:
        return (self.scale(values) - self._moments[0]) / self._moments[1]

    @cached_property
    def time_scales(self) -> Floats:
        longest = float(np.clip(self.values.target.length / 5, 4, LONGEST_DELAY))
        return np.geomspace(2, longest, int(np.clip(np.log2(longest), 2, 7)))

    @cached_property
    def year(self) -> float:
        """In steps, if they are about days or weeks; else 0."""
        longest = max(self.values.target.seasons, default=0)
        return longest * (_YEARS[0] < longest < _YEARS[1] and longest % 24 != 0)

    @cached_property
    def seasonality(self) -> float:
        """The share of the variance of its changes that its season makes."""
        x, steps = self._shared
        return min(1.0, float(np.diff(self._season(steps)).var() / (np.diff(x).var() + 1e-300)))

    def at_once(self, x: Floats, steps: Ints) -> Floats:
        return np.column_stack([x, self._season(steps), self._noise.take(steps + 1, mode="clip")])

    def in_parts(self, x: Floats, steps: Ints) -> Floats:
        """With its season apart, which what slow totals say of its course then leaves alone."""
        columns = self.at_once(x, steps)
        columns[:, 0] -= columns[:, 1]
        return np.column_stack([columns, *(self._unseen(steps, shift) for shift in SHIFTS)])

    def curved(self, x: Floats, steps: Ints) -> Floats:
        return np.column_stack([x, np.abs(x[:, None] - self._quartiles) - 1])

    def lagged(self, x: Floats, steps: Ints) -> Floats:
        return np.asarray(x[(np.arange(len(x))[:, None] - LAGS).clip(min=0)])

    def delayed(self, x: Floats, steps: Ints) -> Floats:
        """The outflows of linear reservoirs, by inflow and then by time scale."""
        starts, sds = self._reservoirs
        outflows = _outflows(self._inflows(x, steps), np.exp(-1 / self.time_scales), starts)
        return np.column_stack([x, (outflows / sds).reshape(len(x), -1)])

    def drifting(self, x: Floats, steps: Ints) -> Floats:
        """A coefficient that walks: cosines over the record, level beyond its ends."""
        time = (steps / self.values.target.length).clip(0, 1)
        return np.asarray(x[:, None] * np.cos(np.pi * time[:, None] * np.r_[0, DRIFT_ORDERS]))

    @cached_property
    def _moments(self) -> tuple[float, float]:
        scaled = self.scale(self.values.shared)
        return float(scaled.mean()), float(scaled.std()) if self.standard else 1.0

    @cached_property
    def _shared(self) -> tuple[Floats, Ints]:
        x = self.of(self.values.shared[:STEPS_AT_ONCE])
        return x, max(self.values.span[0], 0) + np.arange(len(x))

    @cached_property
    def _quartiles(self) -> Floats:
        return np.asarray(np.quantile(self._shared[0], [0.25, 0.5, 0.75]))

    @cached_property
    def _season(self) -> Callable[[Ints], Floats]:
        return seasonal_part(*self._shared, self.values.target.seasons)

    def _unseen(self, steps: Ints, shift: int) -> Floats:
        """Its season out of step, less its mean over each of the series' totals."""
        finest = min(self.values.target.active, key=lambda source: source.widths[0])
        width = int(finest.widths[0])
        first = steps[0] - (steps[0] - finest.times[0] - 1) % width
        whole = first + np.arange(((steps[-1] - first) // width + 1) * width)
        pattern = self._season(whole - shift).reshape(-1, width)
        return np.asarray((pattern - pattern.mean(axis=1, keepdims=True)).ravel()[steps - first])

    @cached_property
    def _noise(self) -> Floats:
        """From step -1 on. There is none outside its span, where it is forecast."""
        first, last = self.values.span
        first, last = max(first, 0), min(last, 2 * self.values.target.length)
        left = self.of(self.values(first, last)) - self._season(np.arange(first, last + 1))
        return np.asarray(np.r_[np.zeros(first + 1), left - _smooth(left, _NOISE_STEPS), 0])

    def _inflows(self, x: Floats, steps: Ints) -> Floats:
        """Itself, and perhaps itself times the year's two waves and its own last month."""
        if not self.year:
            return x[:, None].copy()
        angles, keep = 2 * np.pi * steps / self.year, np.exp(-12 / self.year)
        recent = _outflows(x[:, None].copy(), np.array([keep]), np.zeros((1, 1)))[:, 0, 0]
        wet = np.tanh(recent * np.sqrt((1 + keep) / (1 - keep)) / 3)
        gains = np.column_stack([np.cos(angles), np.sin(angles), wet])
        return np.column_stack([x, (x - self._shared[0].min())[:, None] * gains])

    @cached_property
    def _reservoirs(self) -> tuple[Floats, Floats]:
        """Each one's start, which is its early inflow, and the plain outflows' spreads."""
        inflows, scales = self._inflows(*self._shared), self.time_scales
        starts = np.column_stack([inflows[: int(2 * scale)].mean(axis=0) for scale in scales])
        return starts, _outflows(inflows, np.exp(-1 / scales), starts)[:, 0].std(axis=0) + 1e-9


@dataclass(frozen=True, eq=False)
class Columns:
    """A regressor's columns at any steps, made a window at a time. The latest window is kept."""

    regressor: Regressor
    make: Make
    _kept: dict[int, tuple[int, Floats]] = field(default_factory=dict, repr=False)

    def __call__(self, steps: Ints) -> Floats:
        steps = steps.clip(min=self._first)
        if (last := int(steps.max(initial=0))) < self._first + STEPS_AT_ONCE:
            first, columns = self._window(0, last)
            return columns[steps - first]
        windows, parts = (steps - self._first) // STEPS_AT_ONCE, []
        for window in np.unique(windows).tolist():
            own = steps[windows == window]
            first, columns = self._window(window, int(own.max()))
            parts.append(columns[own - first])
        return np.vstack(parts)[np.argsort(np.argsort(windows, kind="stable"))]

    @cached_property
    def _memory(self) -> int:
        slowest = int(self.regressor.time_scales[-1])
        return _MEMORY * slowest if self.make is Regressor.delayed else int(LAGS[-1])

    @cached_property
    def _first(self) -> int:
        """Before the record, only what is known of the indicator counts."""
        return min(max(self.regressor.values.span[0], -self._memory), 0)

    def _window(self, window: int, last: int) -> tuple[int, Floats]:
        first, columns = self._kept.get(window, (0, np.empty(0)))
        if not len(columns) or first + len(columns) <= last:
            values, start = self.regressor.values, self._first + window * STEPS_AT_ONCE
            first = max(self._first, start - self._memory)
            last = max(last, min(values.target.length, start + STEPS_AT_ONCE) - 1)
            x = self.regressor.of(values(first, last))
            columns = self.make(self.regressor, x, np.arange(first, last + 1))
            self._kept.clear()
            self._kept[window] = first, columns
        return first, columns


def seasonal_part(
    values: Floats, steps: Ints, seasons: tuple[float, ...]
) -> Callable[[Ints], Floats]:
    """By phase, the mean departure from a smooth course, shrunk by what noise would give."""
    found: list[Callable[[Ints], Any]] = []
    for season in sorted(season for season in seasons if 2 <= season <= len(values) / 2):
        bins = int(season if season % 1 == 0 and season <= _FINE_SEASON else min(season, 24))
        phases, pattern = np.round(steps * bins / season).astype(int) % bins, np.zeros(bins)
        for _ in range(2):
            away = values - _smooth(values - pattern[phases], season / 2)
            pattern = np.bincount(phases, away) / np.bincount(phases)
            pattern -= pattern.mean()
        noise = (away - pattern[phases]).var() * season / len(values)
        pattern *= max(0, 1 - 2 * noise / (pattern.var() + 1e-300))
        knots = np.arange(bins) * season / bins
        found.append(partial(np.interp, xp=knots, fp=pattern, period=season))
        values = values - found[-1](steps)
    return lambda steps: sum((pattern(steps) for pattern in found), np.zeros(len(steps)))


def _smooth(values: Floats, sd: float) -> Floats:
    """Gaussian, about the straight line through them all, which keeps a trend at the ends."""
    time = np.arange(len(values)) - (len(values) - 1) / 2
    line = time * (time @ values) / (time @ time)
    gains = np.exp(-((np.pi * sd * np.arange(len(values)) / len(values)) ** 2) / 2)
    return np.asarray(line + fft.idct(gains * fft.dct(values - line)))


@compiled
def _outflows(inflows: Floats, keeps: Floats, starts: Floats) -> Floats:
    """(steps, inflows, reservoirs), each of which keeps that share of its store at each step."""
    result, stores = np.empty((len(inflows), inflows.shape[1], len(keeps))), starts.copy()
    for step in range(len(inflows)):
        for i in range(inflows.shape[1]):
            for j in range(len(keeps)):
                stores[i, j] += (1 - keeps[j]) * (inflows[step, i] - stores[i, j])
                result[step, i, j] = stores[i, j]
    return result
