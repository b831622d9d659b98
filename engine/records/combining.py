"""Several records as parts of one series."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.records.errors import DifferentSeriesError, RecordError
from engine.records.grid import Grid, counted
from engine.records.identity import difference, series_among
from engine.records.kinds import compared
from engine.records.placing import file_sides, file_values, place, refiltered, stamps_for
from engine.records.record import Record, rate_name
from engine.records.source import Source, Stamps, check_magnitude
from engine.records.steps import Step, common_grid
from engine.records.units import same_unit
from engine.records.zones import instants_of


def combine(records: Iterable[Record], *, insist: bool = False) -> Record:
    """The records on one grid, whose step 0 is the earliest that any of them covers.

    Records that look like different series are refused, unless the caller insists.
    """
    parts = list(records)
    if not parts:
        raise RecordError("There are no records to combine.")
    first, notes = parts[0], [note for part in parts for note in part.notes]
    if len(parts) == 1 and first.earliest is None:
        return first
    for part in parts:
        _check_alike(first, part)
    if len(parts) > 1 and not insist:
        _check_one_series(parts)
    if len(parts) > 1 and all(part.untimed for part in parts):
        parts = _one_after_another(parts)
        notes.append("The parts have no times, so they follow one another in the order given.")
    zone = next((part.grid.zone for part in parts if part.grid.zone), "")
    unit = next((part.grid.number_unit for part in parts if part.grid.number_unit), "")
    steps = [
        Step(p.grid.clock, p.grid.step, not any(s.moved > 0.25 for s in p.sources)) for p in parts
    ]
    grid = common_grid(steps, replace(first.grid, zone=zone, number_unit=unit))
    sources, seasons = [], set()
    for part in parts:
        ratio = part.grid.seconds / grid.seconds if grid.dated else part.grid.step / grid.step
        sources += [_in_zone(refiltered(source, ratio), part.grid, zone) for source in part.sources]
        if part.seasons != part.grid.calendar_seasons(part.length):
            seasons |= {float(f"{season * ratio:.12g}") for season in part.seasons}
    if len(parts) > 1:
        sources = _joined(sources, grid, notes)
    units = list(dict.fromkeys(part.unit for part in parts if part.unit))
    if not all(same_unit(units[0], unit) for unit in units):
        notes.append(f"The parts state different units ({', '.join(units)}); none was converted.")
    record = assemble(sources, grid)
    return replace(
        record,
        name=first.name,
        unit="".join(units[:1]),
        seasons=tuple(sorted(seasons)) or record.seasons,
        notes=tuple(dict.fromkeys(notes)),
        untimed=all(part.untimed for part in parts),
        nameless=first.nameless,
        keys=first.keys,
    )


def assemble(sources: Sequence[Source], grid: Grid) -> Record:
    """A record of stamped sources: kinds checked against each other, in order, each with a name."""
    check_magnitude(sources)
    placed, grid = place(compared(sources, grid), grid)
    ordered = sorted(placed, key=lambda s: (s.times[0] - s.widths[0], -s.interval))
    named = [replace(source, name=source.name or rate_name(source, grid)) for source in ordered]
    counts, taken = Counter(source.name for source in named), Counter[str]()
    for index, source in enumerate(named):
        if counts[source.name] > 1:
            taken[name := f"{source.name} from {grid.label(source.times[0])}"] += 1
            named[index] = replace(source, name=name + f" ({taken[name]})" * (taken[name] > 1))
    record = Record(tuple(named), grid)
    return replace(record, seasons=grid.calendar_seasons(record.length))


def _joined(sources: list[Source], grid: Grid, notes: list[str]) -> list[Source]:
    """Sources that differ only in their times, such as a logger's monthly files, become one."""
    joined: list[Source] = []
    for source in sources:
        for index, other in enumerate(joined):
            alike = _nature(other, grid) == _nature(source, grid)
            if alike and (both := _union(other, source, grid, notes)):
                joined[index] = both
                break
        else:
            joined.append(source)
    return joined


def _nature(source: Source, grid: Grid) -> object:
    stamps = stamps_for(source, grid)
    length = np.median(np.abs(grid.steps_of(stamps.ends[:99]) - grid.steps_of(stamps.starts[:99])))
    settings = source.kind, source.filter, source.ahead, source.noise, source.enabled
    return *settings, stamps.periods, round(float(length))


def _union(one: Source, two: Source, grid: Grid, notes: list[str]) -> Source | None:
    """None where they disagree about some time, as two instruments or two revisions may."""
    stamps = stamps_for(one, grid), stamps_for(two, grid)
    moments = np.concatenate([each.moments for each in stamps])
    order = np.argsort(-moments if grid.backwards else moments, kind="stable")
    values = np.r_[file_values(one), file_values(two)][order]
    sides = np.r_[file_sides(one), file_sides(two)][order]
    again = np.r_[False, np.diff(moments[order]) == 0]
    if clashes := int((again[1:] & ((np.diff(values) != 0) | (np.diff(sides) != 0))).sum()):
        notes.append(
            f"Two parts disagree at {counted(clashes, 'time')}, so each stays a source of its own. "
            "Give them a measurement noise, or switch one off."
        )
        return None
    if again.any():
        notes.append(f"Left out: {counted(int(again.sum()), 'value')} that two parts both have.")
    starts, ends = np.r_[stamps[0].starts, stamps[1].starts], np.r_[stamps[0].ends, stamps[1].ends]
    both = Stamps(moments, starts, ends, stamps[0].periods).take(order[~again])
    return one.restamped(both, values[~again], sides[~again])


def _check_alike(first: Record, other: Record) -> None:
    one, two = first.grid, other.grid
    if one.dated != two.dated:
        dated, plain = (first, other) if one.dated else (other, first)
        raise RecordError(
            f"“{dated.name}” has dates and “{plain.name}” has none, so they cannot be joined."
        )
    units = {one.number_unit, two.number_unit} - {""}
    if one.backwards != two.backwards or len(units) > 1:
        raise RecordError(
            f"“{first.name}” and “{other.name}” count time differently, so they cannot be joined."
        )


def _check_one_series(parts: list[Record]) -> None:
    if len(groups := series_among(parts)) > 1:
        other = parts[groups[1][0]]
        one, why = next((parts[i], why) for i in groups[0] if (why := difference(parts[i], other)))
        both = f"“{one.name}” and “{other.name}”"
        both = f"The two called “{one.name}”" if one.name == other.name else both
        raise DifferentSeriesError(f"{both} look like different series: {why}.")


def _one_after_another(parts: list[Record]) -> list[Record]:
    moved, start = [], 0.0
    for part in parts:
        later = partial(np.add, start)
        sources = [replace(s, stamps=stamps_for(s, part.grid).mapped(later)) for s in part.sources]
        moved.append(replace(part, sources=tuple(sources)))
        start = max(float(np.max(stamps_for(source, part.grid).ends)) for source in sources)
    return moved


def _in_zone(source: Source, grid: Grid, zone: str) -> Source:
    """Stamps with no zone are taken to be on the clock of the parts that have one."""
    stamps = stamps_for(source, grid)
    if zone and not grid.zone:
        stamps = stamps.mapped(lambda walls: instants_of(walls, zone))
    return replace(source, stamps=stamps)
