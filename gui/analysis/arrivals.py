"""What has changed in the files that a project follows, and what the project takes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from engine.errors import MultirateError
from engine.records.matching import Entries, entries, extended, holds
from engine.records.record import Record
from engine.work import Work
from gui.analysis.others import name_given, only_in_use
from gui.analysis.project import Project
from gui.analysis.rereading import Surveys, read_again
from gui.analysis.study import Origin, Study

# The rows that the files had when last read, by site and by the name of another series of it.
Known = Mapping[tuple[int, str | None], Entries]

_UNDONE = "The file was rewritten and that was undone, so the earlier values are not the file's."


@dataclass
class Arrival:
    known: dict[tuple[int, str | None], Entries]
    records: dict[Record, Record] = field(default_factory=dict)  # what each has become
    origins: dict[Record, list[tuple[Origin, Origin]]] = field(default_factory=dict)  # by site
    rewritten: bool = False  # earlier values changed, which the user may undo
    problems: list[str] = field(default_factory=list)

    def taken_by(self, project: Project) -> Project:
        """It may be an earlier or later version of the one that was compared with the files."""
        return replace(project, sites=tuple(map(self._taken_by, project.sites)))

    def _taken_by(self, site: Study) -> Study:
        others = tuple(self.records.get(other, other) for other in site.others)
        if site.loaded not in self.origins:
            return site if others == site.others else replace(site, others=others)
        pairs = self.origins[site.whole]
        origins = (next((new for old, new in pairs if old == o), o) for o in site.origins)
        grown = site.with_record(self.records.get(site.whole, site.whole), origins)
        return replace(grown, others=others)


def arrival_work(project: Project, known: Known) -> Work[Arrival]:
    """A site whose file cannot be read stays as it is, and holds up no other."""
    arrival, surveys = Arrival(dict(known)), Surveys()
    sites = {site.whole.name: site.whole for site in project.sites if project.is_network}
    for place, site in enumerate(project.sites):
        used = only_in_use(site)
        filed = {name_given(origin) for origin in used.origins if origin.beside}
        beside = tuple(o for o in used.others if o.name in filed or o.name not in sites)
        try:
            yield from _compare(replace(used, others=beside), place, surveys, arrival)
        except MultirateError as error:
            arrival.problems.append(str(error))
    for other in {other for site in project.sites for other in site.others}:
        if (neighbour := sites.get(other.name)) and neighbour in arrival.records:
            arrival.records.setdefault(other, arrival.records[neighbour])
    return arrival


def _compare(study: Study, place: int, surveys: Surveys, arrival: Arrival) -> Work[None]:
    fresh = yield from read_again(study, surveys)
    keys = [(place, None), *((place, other.name) for other in study.others)]
    olds, news = ([each.whole, *each.others] for each in (study, fresh))
    rows = [entries(record) for record in news]
    taken = list(map(_taken, olds, news, rows, map(arrival.known.get, keys), strict=True))
    arrival.known.update(zip(keys, rows, strict=True))
    for old, (new, rewritten) in zip(olds, taken, strict=True):
        if new is not old:
            arrival.records[old] = new
            arrival.origins[study.whole] = list(zip(study.origins, fresh.origins, strict=True))
            arrival.rewritten |= rewritten


def _taken(old: Record, new: Record, rows: Entries, known: Entries | None) -> tuple[Record, bool]:
    """The record to go on with, and whether any of its values was rewritten."""
    had = entries(old)
    # Until a whole line has confirmed it, the last value may be from a half-written one.
    sure = had if known is not None and had[-1].real in known.real else had[:-1]
    if holds(rows, sure):
        return old if len(rows) == len(sure) or np.array_equal(rows, had) else new, False
    if known is not None and holds(rows, known):  # the user has seen this rewrite, and undone it
        longer = extended(old, new)
        notes = tuple(dict.fromkeys([*old.notes, _UNDONE]))
        return old if longer is old else replace(longer, notes=notes), False
    if not np.isin(sure.real, rows.real).all():
        raise MultirateError(
            f"It no longer has the earlier rows of “{old.name}”; use File > Add file to join them."
        )
    return new, True
