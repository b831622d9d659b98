"""The doubts about a record that could change an answer, and so stand beside every answer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.inference.causes import FittedShock
from engine.inference.model.rows import Rows
from engine.inference.posterior.fit import Fit
from engine.records.grid import Grid, counted
from engine.records.record import Record

MANY_BOUNDS = 0.15  # of the values
_SHORTEST_RUN = 8
_FEWEST_SPELLS = 3
_STUCK_CHANCE = 1e-4  # of so long a run, if ties came as often as elsewhere in the record


@dataclass(frozen=True)
class Finding:
    topic: str
    text: str


def doubts(fit: Fit) -> tuple[Finding, ...]:
    """Their topics are "Shocks", "Stuck", "Totals" and "Bounds". Empty if there are none."""
    record = fit.record
    return (*_shocks(fit), *_stuck(record, fit.bounds), *contradictions(record), *_bounds(fit.rows))


def shock_name(shock: FittedShock, grid: Grid) -> str:
    first = grid.label(shock.first)
    if shock.last is None:
        return f"a level shift in {first}" if grid.clock == "month" else f"a level shift at {first}"
    last = grid.label(shock.last)
    return f"a one-off value ({first})" if first == last else f"a shock from {first} to {last}"


def _shocks(fit: Fit) -> Iterator[Finding]:
    if names := [shock_name(shock, fit.record.grid) for shock in fit.shocks if not shock.marked]:
        listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
        it = "it" if len(names) == 1 else "them"
        yield Finding(
            "Shocks",
            f"The record has {listed}. The answers assume that nothing like {it} happens again. "
            f"If it may, dismiss {it} on the Data page.",
        )


def _stuck(record: Record, bounds: tuple[float, float]) -> Iterator[Finding]:
    """A run of identical values, far longer than the source's others. Dry spells are none: they
    are on a bound that the series keeps coming back to."""
    for source in record.active:
        values = source.values
        starts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
        lengths = np.diff(starts, append=len(values))
        habits = [bound for bound in bounds if np.sum(values[starts] == bound) >= _FEWEST_SPELLS]
        free = ~np.isin(values[starts], habits)
        free &= True if source.censored is None else source.censored[starts] == 0
        starts, lengths = starts[free], lengths[free]
        if len(lengths) < _SHORTEST_RUN or (longest := int(lengths.max())) < _SHORTEST_RUN:
            continue
        others = lengths[lengths <= longest / 4]
        ties = (others.sum() - len(others) + 1) / (others.sum() + 2)
        rare = len(lengths) * ties ** (longest - 1) < _STUCK_CHANCE
        if rare and len(lengths) - len(others) <= 1 + len(lengths) // 200:
            first = int(starts[lengths.argmax()])
            since, until = (
                record.grid.label(source.times[k]) for k in (first, first + longest - 1)
            )
            which = "The last " * (first + longest == len(values))
            yield Finding(
                "Stuck",
                f"{which}{longest:,} values in a row are all {values[first]:,.7g} ({since} to "
                f"{until}), as from a stuck sensor. They make the series look steadier than it is, "
                "so leave that span out if they are not real.",
            )


def _bounds(rows: Rows) -> Iterator[Finding]:
    if (count := int(np.count_nonzero(rows.censored))) >= MANY_BOUNDS * len(rows):
        yield Finding(
            "Bounds",
            f"{count:,} of the {len(rows):,} values ({count / len(rows):.0%}) are only bounds, "
            "such as a detection limit. What lies beyond them is the model's estimate.",
        )


def contradictions(record: Record) -> Iterator[Finding]:
    """Totals and means that differ from their parts by more than rounding explains."""
    rows = Rows.all_of(record)
    overlaps = rows.overlaps()
    wide = rows.take(overlaps.rows)
    allowed = overlaps.slack + np.sqrt(wide.noise) * np.where(wide.exact, 3**0.5, 4)
    excess = np.abs(wide.values - overlaps.implied) - allowed - 1e-9 * np.abs(wide.values)
    if count := int(np.sum(excess > 0)):
        worst = int(excess.argmax())
        yield Finding(
            "Totals",
            f"{counted(count, 'value')} of {len(wide):,} that overlap finer ones "
            f"{'disagrees' if count == 1 else 'disagree'} with them by more than rounding. "
            f"The worst, in “{record.active[wide.sources[worst]].name}” from "
            f"{record.grid.label(wide.starts[worst])}, is {wide.values[worst]:,.7g} where its "
            f"parts give {overlaps.implied[worst]:,.7g}. The fit uses the finer values, "
            "which the Forecast page can benchmark.",
        )
