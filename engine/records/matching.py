"""Finding one record's sources and values in another that was read from much the same files."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.records.combining import combine
from engine.records.grid import Grid
from engine.records.placing import file_sides, file_values, stamps_for, steps_of_stamps
from engine.records.record import Record
from engine.records.source import Source
from engine.records.steps import common_grid, natural_step

# A file's row as one number that can be sorted and looked up: stamp + i · value.
Entries = NDArray[np.complex128]


def entries(record: Record) -> Entries:
    """All of the record's rows, in order of their stamps. No base step or kind changes them."""
    rows = np.concatenate([_entries(source, record.grid) for source in record.sources])
    return rows[np.argsort(rows.real, kind="stable")]


def holds(whole: Entries, part: Entries) -> bool:
    return np.array_equal(whole[: len(part)], part) or bool(np.isin(part, whole).all())


def overlap(one: Entries, two: Entries) -> float:
    """The share of the shorter one's rows that the other has too."""
    shorter, longer = sorted((one, two), key=len)
    return float(np.isin(shorter, longer).mean())


def same_values(old: Record, index: int, step: int, new: Record) -> Iterator[tuple[Source, int]]:
    """Each source of `new` that has the value which ends at this step of a source of `old`."""
    source = old.sources[index]
    wanted = _entries(source, old.grid)[steps_of_stamps(source, old.grid) == step]
    for other in new.sources:
        found = np.isin(_entries(other, new.grid), wanted)
        for at in np.unique(steps_of_stamps(other, new.grid)[found]).tolist():
            yield other, at


def counterpart(source: Source, grid: Grid, record: Record) -> Source | None:
    """The record's source of that name or, as names follow dates, with most of the same rows."""
    if named := [other for other in record.sources if other.name == source.name]:
        return named[0]
    rows = _entries(source, grid)
    shares = [overlap(rows, _entries(other, record.grid)) for other in record.sources]
    return record.sources[int(np.argmax(shares))] if max(shares) > 0.5 else None


def carry_over(old: Record, new: Record, *, kinds: bool = True) -> Record:
    """A record that was read again, with what the user had chosen for the earlier one."""
    if old.grid.dated != new.grid.dated:
        return new
    if _keeps_step(old, new):
        new = new.regrid(old.grid.step_text if old.grid.dated else old.grid.step / new.grid.step)
    stated = {None if s.reason or s.filter else s.kind for s in old.sources}
    for index in range(len(new.sources)):
        source = new.sources[index]
        if before := counterpart(source, new.grid, old):
            source = replace(source, noise=before.noise, enabled=before.enabled)
            if kinds and not before.reason:
                source = replace(source, kind=before.kind, filter=before.filter, ahead=before.ahead)
        elif kinds and len(stated) == 1 and None not in stated:
            source = replace(source, kind=old.sources[0].kind)
        new = new.with_source(index, source)
    if old.seasons == old.grid.calendar_seasons(old.length):
        return new
    return new.with_seasons(",".join(map(old.grid.exact_duration, old.seasons)))


def extended(old: Record, new: Record) -> Record:
    """The old record as it is, and then the new one's later values."""
    last = np.floor(new.grid.steps_of(old.grid.stamps([old.length - 1]))[0] + 1e-6)
    if not any((source.times - source.widths >= last).any() for source in new.sources):
        return old
    later = new.between(int(last) + 1, max(int(source.times[-1]) for source in new.sources))
    return carry_over(old, combine([old, replace(later, notes=())], insist=True))


def _entries(source: Source, grid: Grid) -> Entries:
    """A bound differs from the same measured value in its last digit."""
    values = file_values(source)
    marked = values + file_sides(source) * np.spacing(np.abs(values))
    return np.asarray(stamps_for(source, grid).moments + 1j * marked, np.complex128)


def _keeps_step(old: Record, new: Record) -> bool:
    """A step that was only proposed gives way to faster values, which it would average."""
    one, two = old.grid, new.grid
    if (one.clock, one.step) == (two.clock, two.step):
        return False
    proposed = common_grid([natural_step(stamps_for(s, one), one) for s in old.sources], one)
    chosen = (proposed.clock, proposed.step) != (one.clock, one.step)
    finer = one.seconds < two.seconds if one.dated else one.step < two.step
    return chosen or finer or any(source.filter for source in old.sources)
