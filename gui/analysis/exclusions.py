"""Excluded values are known by source and moment, and a change of the record can alter both."""

from contextlib import suppress
from typing import TYPE_CHECKING

from engine.errors import MultirateError
from gui.analysis.moments import moment_step, moment_text

if TYPE_CHECKING:
    from engine.records.record import Record

Excluded = tuple[tuple[str, str], ...]


def still_excluded(excluded: Excluded, old: Record, new: Record) -> Excluded:
    """The same values, wherever the new record has them. One that it lacks keeps its entry."""
    from engine.records.matching import same_values

    if _layout(old) == _layout(new):
        return excluded
    places = {source.name: index for index, source in enumerate(old.sources)}
    kept = []
    for name, moment in excluded:
        found = []
        with suppress(KeyError, MultirateError):
            found = list(same_values(old, places[name], moment_step(old.grid, moment), new))
        kept += [(s.name, moment_text(new.grid, step)) for s, step in found] or [(name, moment)]
    return tuple(dict.fromkeys(kept))


def _layout(record: Record) -> object:
    return record.grid, [(s.name, s.kind, len(s.filter), s.ahead) for s in record.sources]
