"""A frozen snapshot of all that an answer may depend on. Jobs get this, never the document."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.inference.causes import Causes
from engine.inference.settings import FitSettings
from engine.work import Work, finish
from gui.analysis.causes import CauseSettings, causes_of
from gui.analysis.exclusions import still_excluded
from gui.analysis.memory import remembered
from gui.analysis.moments import last_step, moment_step, span_steps

if TYPE_CHECKING:
    from engine.inference.posterior.fit import Fit
    from engine.records.grid import Grid
    from engine.records.record import Record


@dataclass(frozen=True)
class Origin:
    """A file that the record was read from, and the import choices (as plain JSON values)."""

    path: str
    sha256: str  # of the bytes that were read
    choices: Mapping[str, Any] = field(default_factory=dict)
    series: str = ""  # the name of the series that was taken from it
    beside: bool = False  # it gave one of the study's `others`, and no part of the record
    alias: str = ""  # the name that this series has among the others, if its own was taken
    shown: str = ""  # the file's name in a batch, with the folders that tell it from its namesakes


@dataclass(frozen=True, eq=False)
class Truth:
    """The spectrum that a simulated record was drawn from, at even steps from 0 to ½ inclusive."""

    name: str
    log_density: Floats


@dataclass(frozen=True)
class Selection:
    """The part of the data that is analysed. Times are moments; blank means the record's end."""

    start: str = ""
    end: str = ""
    excluded: tuple[tuple[str, str], ...] = ()  # (source name, moment at which the value ends)
    leave_out: tuple[str, ...] = ()  # spans


FIT_SETTINGS = (FitSettings, Selection, CauseSettings)  # all that the fit depends on


@dataclass(frozen=True, eq=False)
class Study:
    loaded: Record | None = None
    chosen: Mapping[type, object] = field(default_factory=dict)
    origins: tuple[Origin, ...] = ()
    truth: Truth | None = None
    fitted: Fit | None = None
    others: tuple[Record, ...] = ()  # other series, which can serve as indicators and regressors

    def settings[Settings](self, kind: type[Settings]) -> Settings:
        return cast(Settings, self.chosen[kind]) if kind in self.chosen else kind()

    def with_settings(self, *settings: object) -> Study:
        return replace(self, chosen={**self.chosen, **{type(s): s for s in settings}})

    def with_record(self, record: Record, origins: Iterable[Origin] | None = None) -> Study:
        """Excluded values stay out. The true spectrum does not survive a change of base step."""
        same_step = self.loaded and self.loaded.grid.step_text == record.grid.step_text
        study, selection = self, self.settings(Selection)
        if self.loaded and selection.excluded:
            excluded = still_excluded(selection.excluded, self.loaded, record)
            study = self.with_settings(replace(selection, excluded=excluded))
        return replace(
            study,
            loaded=record,
            origins=self.origins if origins is None else tuple(origins),
            truth=self.truth if same_step else None,
        )

    def with_others(self, records: Iterable[Record], origins: Iterable[Origin] = ()) -> Study:
        """With more series on offer, at the end of `others`. A name that is taken gets a number.

        `origins` are those `beside` the record that the series came from.
        """
        others, aliases = list(self.others), dict[str, list[str]]()
        for record in records:
            taken = {other.name for other in others}
            names = chain([record.name], (f"{record.name} ({n})" for n in count(2)))
            name = next(name for name in names if name not in taken)
            others.append(record if name == record.name else replace(record, name=name))
            aliases.setdefault(record.name, []).append("" if name == record.name else name)
        files = list(self.origins)
        for origin in origins:  # the last series of a name may have several files
            given = aliases.get(origin.series, [origin.alias])
            files.append(replace(origin, alias=given.pop(0) if len(given) > 1 else given[0]))
        return replace(self, others=tuple(others), origins=tuple(files))

    def with_indicators(self, records: Iterable[Record], origins: Iterable[Origin] = ()) -> Study:
        """With more series on offer, and in use as indicators."""
        study, settings = self.with_others(records, origins), self.settings(CauseSettings)
        names = (other.name for other in study.others[len(self.others) :])
        return study.with_settings(replace(settings, indicators=(*settings.indicators, *names)))

    @property
    def paths(self) -> list[Path]:
        return [Path(origin.path) for origin in self.origins]

    @property
    def whole(self) -> Record:
        """The record as it was loaded."""
        if self.loaded is None:
            raise MultirateError("Open a file or an example first.")
        return self.loaded

    @property
    def record(self) -> Record:
        """The record within the selection: the same object for as long as neither changes."""
        record, selection = self.whole, self.settings(Selection)
        if selection != Selection():
            record = finish(remembered(_select, record, selection))
        if not record.active:
            raise MultirateError(
                "No source is in use. Tick one that has values in the chosen range."
            )
        return record

    @property
    def fit(self) -> Fit:
        if self.fitted is None:
            raise MultirateError("The record has not been fitted yet.")
        return self.fitted

    @property
    def causes(self) -> Causes:
        return self.causes_on(self.whole.grid)

    def causes_on(self, grid: Grid) -> Causes:
        """For a fit of the record on another grid."""
        return causes_of(self.settings(CauseSettings), self.others, grid)

    @property
    def fit_inputs(self) -> tuple[object, ...]:
        """While these are the `same`, so is the fit."""
        others = self.others if self.settings(CauseSettings).indicators else ()
        return self.loaded, others, tuple(self.settings(kind) for kind in FIT_SETTINGS)

    def fit_work(self) -> Work[Fit]:
        from engine.inference.fitting.fit import fit_work

        settings = self.settings(FitSettings)
        return (yield from remembered(fit_work, self.record, settings, self.causes))


def _select(record: Record, selection: Selection) -> Work[Record]:
    yield from ()
    grid = record.grid
    places = {source.name: index for index, source in enumerate(record.sources)}
    points = [(places[n], moment_step(grid, at)) for n, at in selection.excluded if n in places]
    if points:
        record = record.without(points)
    for span in selection.leave_out:
        record = record.outside(*span_steps(grid, span))
    if selection.start or selection.end:
        first = moment_step(grid, selection.start) if selection.start else 0
        last = last_step(grid, selection.end) if selection.end else record.length - 1
        record = record.between(first, last)
    return record
