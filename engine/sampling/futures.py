"""Simulated futures and pasts of a fit, on the grid on which the series itself counts as known."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import MultirateError
from engine.inference.causes import Causes, Shock
from engine.inference.fitting.fit import fit_work
from engine.inference.posterior.fit import Fit
from engine.records.clocks import SECONDS
from engine.records.record import Record
from engine.sampling.axis import Axis, whole_cycles
from engine.work import Work, finish, portion

_CELLS = 240_000  # simulated values, unless that leaves too few paths
_MOST_CELLS = 2_000_000
_FEWEST_PATHS, _MOST_PATHS = 32, 200
_MOST_DAYS = 80_000  # in a record that is put on a daily grid
_HUGE = 1e90  # its cube is finite
_KEPT_BYTES = 64_000_000
_KEPT_RESULTS = 600

_memory: WeakKeyDictionary[Fit, dict[Hashable, Any]] = WeakKeyDictionary()


def remembered[Value](fit: Fit, key: Hashable, work: Callable[[], Work[Value]]) -> Work[Value]:
    """The work's result, which is kept while the fit lives and there is room."""
    memory = _memory.setdefault(fit, {})
    value: Value | None = memory.pop(key, None)
    if value is not None:
        memory[key] = value
        return value
    memory[key] = value = yield from work()
    size = 0
    for age, (old, result) in enumerate(reversed(list(memory.items()))):
        size += (own := getattr(result, "nbytes", 0))
        if age > _KEPT_RESULTS or (age and own and size > _KEPT_BYTES):
            memory.pop(old, None)
    return value


def kept[Value](fit: Fit, key: Hashable, make: Callable[[], Value]) -> Value:
    """The same for a result that is too quick to need cancelling."""

    def work() -> Work[Value]:
        yield from ()
        return make()

    return finish(remembered(fit, key, work))


@dataclass(frozen=True, eq=False)
class Paths:
    """(paths, steps) values on an axis."""

    values: Floats
    axis: Axis
    cycles: tuple[int, ...]

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    def first(self, length: int) -> Paths:
        length = min(length, self.axis.length)
        values = np.ascontiguousarray(self.values[:, :length])
        return Paths(values, replace(self.axis, length=length), self.cycles)


def futures_of(fit: Fit, length: int) -> Work[Paths]:
    """From the end of the record on."""
    key, count = ("futures", length), _count(length, 1)
    return remembered(fit, key, partial(_simulated, fit, fit.record.length, length, count))


def pasts_of(fit: Fit, most: int) -> Work[Paths]:
    """The record's last `most` steps, with the fit's draws wherever it has no exact value.

    The steps of shocks are NaN, since the fit takes shocks not to recur.
    """
    record = fit.record
    earliest = record.length - most
    starts = [(s.times - s.widths + 1)[s.times >= earliest] for s in record.active]
    first = max(earliest, min(int(own[0]) for own in starts if len(own)))
    length = record.length - first

    def simulate() -> Work[Paths]:
        exact = sum(
            np.count_nonzero((s.times >= first) & (s.widths == 1)) * (not s.noise)
            for s in record.active
        )
        count = 1 if exact >= length else 4 if exact > 0.8 * length else _count(length, 2)
        paths = yield from _simulated(fit, first, length, count)
        paths.values[:, shocked(fit, first + np.arange(length))] = np.nan
        return paths

    return remembered(fit, ("pasts", length), simulate)


def shocked(fit: Fit, steps: Ints) -> Bools:
    found = np.zeros(len(steps), bool)
    for shock in fit.shocks:
        found |= (shock.first <= steps) & (steps <= max(shock.first, shock.last or 0))
    return found


def _count(length: int, shared_by: int) -> int:
    count = int(np.clip(_CELLS // length, _FEWEST_PATHS, _MOST_PATHS))
    return max(4, min(count, _MOST_CELLS // length) // shared_by)


def _simulated(fit: Fit, first: int, length: int, count: int) -> Work[Paths]:
    record = fit.record
    values = yield from fit.paths_work(first + np.arange(length), count, fit.settings.seed)
    if np.isnan(values).any() or np.median(np.abs(values[:, ::64])) > _HUGE:
        raise MultirateError(
            "The fit's paths run to numbers too large to work with. Look for wild values."
        )
    axis = Axis(record.grid, first, length, record.length)
    return Paths(
        np.ascontiguousarray(values.clip(-_HUGE, _HUGE)),
        axis,
        whole_cycles(record.grid, record.seasons),
    )


def steps_per_base_step(record: Record) -> float:
    """Readings on a grid coarser than a day are of a series that goes on between its steps."""
    days = record.grid.seconds / SECONDS["day"]
    if record.grid.clock not in ("day", "month") or days <= 1 or record.length * days > _MOST_DAYS:
        return 1.0
    instants = all(s.kind == "point" and not (s.stamps and s.stamps.periods) for s in record.active)
    return days if instants else 1.0


def underlying(fit: Fit, *, indicators: bool) -> Work[Fit]:
    """The fit to simulate: on a daily grid if it needs one, and perhaps without its indicators."""
    record, finer = fit.record, steps_per_base_step(fit.record) > 1
    causes = fit.causes if indicators else replace(fit.causes, indicators=())
    if not finer and len(causes.indicators) == len(fit.causes.indicators):
        return fit

    def refit() -> Work[Fit]:
        if not finer:
            return portion(fit_work(record, fit.settings, causes, preview=False), 0, 1)
        daily, settings = record.regrid("1 day"), replace(fit.settings, baseline=None)
        work = fit_work(daily, settings, _moved(causes, record, daily), preview=False)
        return portion(work, 0, 1)

    return (yield from remembered(fit, ("fit", bool(causes.indicators)), refit))


def informed(fit: Fit) -> Work[Fit]:
    """The fit to simulate where its indicators will go on being observed."""

    def told() -> Work[Fit]:
        return replace((yield from underlying(fit, indicators=True)), indicators_known=True)

    return remembered(fit, "informed", told)


def _moved(causes: Causes, old: Record, new: Record) -> Causes:
    def step(at: float) -> int:
        return round(float(new.grid.steps_of(old.grid.stamps([at]))[0]))

    def moved(shocks: tuple[Shock, ...]) -> tuple[Shock, ...]:
        return tuple(
            Shock(step(s.first - 0.5), None if s.last is None else step(s.last + 0.5))
            for s in shocks
        )

    events = tuple(step(at) for at in causes.events)
    return replace(
        causes, events=events, shocks=moved(causes.shocks), dismissed=moved(causes.dismissed)
    )
