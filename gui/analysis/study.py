"""A frozen snapshot of all that an answer may depend on. Jobs get this, never the document."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.inference.settings import FitSettings
from engine.work import Work, finish
from gui.analysis.memory import remembered
from gui.analysis.moments import moment_step

if TYPE_CHECKING:
    from engine.inference.posterior.fit import Fit
    from engine.records.record import Record

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class Origin:
    """A file that the record was read from, and the import choices (as plain JSON values)."""

    path: str
    sha256: str  # of the bytes that were read
    choices: Mapping[str, Any] = field(default_factory=dict)
    series: str = ""  # the name of the series that was taken from it
    beside: bool = False  # it gave one of the study's `others`, and no part of the record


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


@dataclass(frozen=True, eq=False)
class Study:
    loaded: Record | None = None
    chosen: Mapping[type, object] = field(default_factory=dict)
    origins: tuple[Origin, ...] = ()
    truth: Truth | None = None
    fitted: Fit | None = None
    others: tuple[Record, ...] = ()  # the files' other series, which can serve as regressors

    def settings(self, kind: type[Settings]) -> Settings:
        return cast(Settings, self.chosen[kind]) if kind in self.chosen else kind()

    def with_settings(self, *settings: object) -> Study:
        return replace(self, chosen={**self.chosen, **{type(s): s for s in settings}})

    def with_record(self, record: Record, origins: Iterable[Origin] | None = None) -> Study:
        """The true spectrum is per base step, so it does not survive a change of that."""
        same_step = self.loaded and self.loaded.grid.step_text == record.grid.step_text
        return replace(
            self,
            loaded=record,
            origins=self.origins if origins is None else tuple(origins),
            truth=self.truth if same_step else None,
        )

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

    def fit_work(self) -> Work[Fit]:
        from engine.inference.fitting.fit import fit_work

        return (yield from remembered(fit_work, self.record, self.settings(FitSettings)))


def _select(record: Record, selection: Selection) -> Work[Record]:
    yield from ()
    grid = record.grid
    places = {source.name: index for index, source in enumerate(record.sources)}
    points = [(places[n], moment_step(grid, at)) for n, at in selection.excluded if n in places]
    if points:
        record = record.without(points)
    if selection.start or selection.end:
        first = moment_step(grid, selection.start) if selection.start else 0
        last = moment_step(grid, selection.end) if selection.end else record.length - 1
        record = record.between(first, last)
    return record
