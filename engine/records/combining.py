"""Several records as parts of one series."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from engine.records.errors import RecordError
from engine.records.grid import Grid
from engine.records.kinds import compared
from engine.records.placing import place, refiltered, stamps_for
from engine.records.record import Record, rate_name
from engine.records.source import Source
from engine.records.steps import Step, common_grid
from engine.records.zones import instants_of


def combine(records: Iterable[Record]) -> Record:
    """The records on one grid, whose step 0 is the earliest that any of them covers."""
    parts = list(records)
    if not parts:
        raise RecordError("There are no records to combine.")
    first, notes = parts[0], [note for part in parts for note in part.notes]
    if len(parts) == 1 and first.earliest is None:
        return first
    for part in parts:
        _check_alike(first, part)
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
    units = list(dict.fromkeys(part.unit for part in parts if part.unit))
    if len(units) > 1:
        notes.append(f"The parts state different units ({', '.join(units)}); none was converted.")
    record = assemble(sources, grid)
    return replace(
        record,
        name=first.name,
        unit="".join(units[:1]),
        seasons=tuple(sorted(seasons)) or record.seasons,
        notes=tuple(dict.fromkeys(notes)),
        untimed=all(part.untimed for part in parts),
    )


def assemble(sources: Sequence[Source], grid: Grid) -> Record:
    """A record of stamped sources: kinds checked against each other, in order, each with a name."""
    placed, grid = place(compared(sources, grid), grid)
    ordered = sorted(placed, key=lambda s: (s.times[0] - s.widths[0], -s.interval))
    named = [replace(source, name=source.name or rate_name(source, grid)) for source in ordered]
    counts = Counter(source.name for source in named)
    for index, source in enumerate(named):
        if counts[source.name] > 1:
            named[index] = replace(source, name=f"{source.name} from {grid.label(source.times[0])}")
    record = Record(tuple(named), grid)
    return replace(record, seasons=grid.calendar_seasons(record.length))


def carry_over(old: Record, new: Record) -> Record:
    """A record that was read again, with what the user had chosen for the earlier one."""
    if (old.grid.clock, old.grid.step) != (new.grid.clock, new.grid.step):
        new = new.regrid(old.grid.step_text if old.grid.dated else old.grid.step / new.grid.step)
    earlier = {source.name: source for source in old.sources}
    for index, source in enumerate(new.sources):
        if before := earlier.get(source.name):
            source = replace(new.sources[index], noise=before.noise, enabled=before.enabled)
            if not before.reason:
                source = replace(source, kind=before.kind, filter=before.filter, ahead=before.ahead)
            new = new.with_source(index, source)
    chosen = old.seasons != old.grid.calendar_seasons(old.length)
    return replace(new, seasons=old.seasons) if chosen else new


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


def _one_after_another(parts: list[Record]) -> list[Record]:
    moved, start = [], 0.0
    for part in parts:
        sources = []
        for source in part.sources:
            at = stamps_for(source, part.grid)
            at = replace(
                at, moments=at.moments + start, starts=at.starts + start, ends=at.ends + start
            )
            sources.append(replace(source, stamps=at))
        moved.append(replace(part, sources=tuple(sources)))
        start = max(float(np.max(stamps_for(source, part.grid).ends)) for source in sources)
    return moved


def _in_zone(source: Source, grid: Grid, zone: str) -> Source:
    """Stamps with no zone are taken to be on the clock of the parts that have one."""
    stamps = stamps_for(source, grid)
    if zone and not grid.zone:
        moments, starts, ends = (
            instants_of(t, zone) for t in (stamps.moments, stamps.starts, stamps.ends)
        )
        stamps = replace(stamps, moments=moments, starts=starts, ends=ends)
    return replace(source, stamps=stamps)
