"""An indicator at the target's base steps, whatever its own rate, gaps and ends."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Bools, Floats, Ints
from engine.band import Band
from engine.errors import FitError
from engine.records.grid import Grid
from engine.records.record import Record
from engine.records.zones import YEAR
from engine.work import Work, finish

_SHORT_GAP = 3  # steps that a straight line bridges
_FEW_GAPS = 0.02  # and the share of the steps up to which it bridges any gap
_BAND_SDS = 3.29  # in a normal 90% band
_FEWEST_SHARED = 3  # base steps at which both series are known


class Law(Protocol):
    @property
    def expected(self) -> Floats: ...
    def band(self) -> Band: ...


class Forecast(Protocol):
    def predictive(self, times: ArrayLike) -> Work[Law]: ...
    def paths(self, times: ArrayLike, count: int, seed: int) -> Floats: ...


Forecaster = Callable[[Record], Forecast]


def matched(steps: ArrayLike, record: Record, other: Record) -> Floats:
    """Where steps of one record start among the other's: by date or time, or else by step."""
    mine, theirs = record.grid, other.grid
    if mine.dated and theirs.dated:
        zoned = mine.zone and theirs.zone
        at = (
            theirs.steps_of(mine.stamps(steps)) if zoned else theirs.steps_at(mine.positions(steps))
        )
    elif record.untimed or other.untimed or Grid() in (mine, theirs):
        at = np.asarray(steps, float)
    elif not mine.dated and not theirs.dated:
        at = theirs.steps_of(mine.stamps(steps))
    elif mine.dated and theirs.number_unit == "year":
        at = theirs.steps_of(1970 + mine.positions(steps) / YEAR)
    elif theirs.dated and mine.number_unit == "year":
        at = theirs.steps_at((mine.stamps(steps) - 1970) * YEAR)
    else:
        at = np.asarray(steps, float)
    return np.round(at, 6)


def known_by(indicator: Record, target: Record, step: int) -> Record | None:
    """The indicator as it stood at the end of one of the target's steps; None if barely begun."""
    edges = matched([step + 1 - _FEWEST_SHARED, step + 1], target, indicator)
    early, last = np.floor(edges).astype(int).tolist()
    begun = sum(int((source.times < early).sum()) for source in indicator.active)
    return indicator.between(0, last - 1) if begun > _FEWEST_SHARED else None


@dataclass(frozen=True, eq=False)
class IndicatorValues:
    """Its mean over each of the target's steps, or its total if it has totals.

    What it lacks comes from a fit of its own, which is made only once that is needed.
    """

    indicator: Record
    target: Record
    forecaster: Forecaster
    _filled: dict[int, float] = field(default_factory=dict, repr=False)

    def __call__(self, first: int, last: int) -> Floats:
        """At the target's steps from `first` to `last`."""
        low, high = self.span[0], min(self.span[1], self.target.length - 1)
        if max(low, 0) <= first and last <= high:
            return self.shared[first - max(low, 0) : last + 1 - max(low, 0)]
        return self._between(first, last)

    def _between(self, first: int, last: int) -> Floats:
        own, edges = self._covering(first, last)
        return self._at_target(self._own_values(own), edges - own[0])

    def draws(self, first: int, last: int, count: int, seed: int) -> Floats:
        """(count, steps) ways in which it may have gone, or may go."""
        own, edges = self._covering(first, last)
        values = np.tile(self._own_values(own), (count, 1))
        if (unknown := np.isnan(self._known(own))).any():
            away = self._fit.paths(own[unknown], count, seed)
            away -= away.mean(axis=0)
            if not self._has_zeros:  # a few paths give the correlations, and the band the size
                band = finish(self._fit.predictive(own[unknown])).band()
                sds = (band.upper - band.lower) / _BAND_SDS
                away *= sds / away.std(axis=0, ddof=1).clip(min=1e-6 * sds + 1e-300)
            values[:, unknown] += away
        return self._at_target(values, edges - own[0])

    def doubtful(self, first: int, last: int) -> Bools:
        """Which of the target's steps rest on values that it lacks."""
        own, edges = self._covering(first, last)
        lacking = np.append(0, np.cumsum(np.isnan(self._known(own))))
        low, high = np.floor(edges[:-1]).astype(int), np.ceil(edges[1:]).astype(int)
        return np.asarray(lacking[high - own[0]] > lacking[low - own[0]])

    @cached_property
    def span(self) -> tuple[int, int]:
        """The first and last of the target's steps that lie within it."""
        sources = self.indicator.active
        start = min(int(source.times[0] - source.widths[0]) + 1 for source in sources)
        low, high = matched([start, self.indicator.length], self.indicator, self.target)
        first, last = int(np.ceil(low)), int(np.floor(high)) - 1
        own = min(int(source.times[0] - source.widths[0]) + 1 for source in self.target.active)
        if min(last, self.target.length - 1) - max(first, own) + 1 < _FEWEST_SHARED:
            mine, theirs = self.indicator.grid, self.target.grid
            raise FitError(
                f"The indicator “{self.indicator.name}” runs from {mine.label(start)} to "
                f"{mine.label(self.indicator.length - 1)} and the series from {theirs.label(own)} "
                f"to {theirs.label(self.target.length - 1)}, so they have too little in common."
            )
        return first, last

    @cached_property
    def shared(self) -> Floats:
        """At the steps that lie within both series."""
        return self._between(max(self.span[0], 0), min(self.span[1], self.target.length - 1))

    @cached_property
    def _fit(self) -> Forecast:
        return self.forecaster(self.indicator)

    @cached_property
    def _bridged(self) -> Floats:
        """At its own steps, with NaN in the gaps that a straight line will not do for."""
        values = np.full(self.indicator.length, np.nan)
        for source in self.indicator.active:
            single = (source.widths == 1) & (source.kind != "filter")
            values[source.times[single]] = source.values[single]
        seen = np.flatnonzero(~np.isnan(values))
        if len(seen) > 1:
            gaps, inside = np.diff(seen), np.arange(seen[0], seen[-1])
            few = len(seen) >= (1 - _FEW_GAPS) * len(inside)
            usual = len(seen) > len(inside) / 2
            short = inside[np.repeat(few | (usual & (gaps <= _SHORT_GAP + 1)), gaps)]
            values[short] = np.interp(short, seen, values[seen])
        return values

    @cached_property
    def _has_zeros(self) -> bool:
        return bool(min(source.values.min() for source in self.indicator.active) == 0)

    def _known(self, own: Ints) -> Floats:
        inside = (own >= 0) & (own < len(self._bridged))
        return np.where(inside, self._bridged[own * inside], np.nan)

    def _own_values(self, own: Ints) -> Floats:
        values = self._known(own)
        lacking = own[np.isnan(values)].tolist()
        if new := [step for step in lacking if step not in self._filled]:
            # The median of rain is none at all. The mean of what grows is wild far ahead.
            law = finish(self._fit.predictive(new))
            expected = (
                law.expected if self._has_zeros else np.minimum(law.expected, law.band().upper)
            )
            self._filled.update(zip(new, expected.tolist(), strict=True))
        values[np.isnan(values)] = [self._filled[step] for step in lacking]
        return values

    def _covering(self, first: int, last: int) -> tuple[Ints, Floats]:
        """Its own steps under these of the target, and the edges of those among them."""
        edges = matched(np.arange(first, last + 2), self.target, self.indicator)
        low, high = int(np.floor(edges[0])), int(np.ceil(edges[-1]))
        if edges[1] - edges[0] < 1:  # the curve through a slow one depends on its neighbours
            low = low - 2 if low < 0 else max(low - 2, 0)
            high = (
                high + 2 if high > self.indicator.length else min(high + 2, self.indicator.length)
            )
        return np.arange(low, high), edges

    def _at_target(self, values: Floats, edges: Floats) -> Floats:
        """Differences of a smooth running sum, which keep its totals at any rate."""
        lengths = np.diff(edges)
        if (lengths == 1).all() and not edges[0] % 1:
            return values[..., int(edges[0]) : int(edges[-1])]
        from scipy.interpolate import PchipInterpolator

        sums = np.cumsum(np.insert(values, 0, 0, axis=-1), axis=-1)
        totals = np.diff(PchipInterpolator(np.arange(sums.shape[-1]), sums, axis=-1)(edges))
        summed = all(source.kind == "sum" for source in self.indicator.active)
        return np.asarray(totals if summed else totals / lengths.clip(min=1e-6))
