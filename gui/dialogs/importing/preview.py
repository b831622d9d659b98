"""All that the import dialog shows, as plain values made off the window's thread."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.records.combining import combine
from engine.records.errors import UnusableFileError
from engine.records.files.layout.sheets import sheet_names
from engine.records.files.series.building import Reading
from engine.records.files.series.excerpts import Line, excerpt
from engine.records.grid import date_text
from engine.records.options import ReadOptions
from engine.records.placing import file_sides, file_values, stamps_for
from engine.records.reading import Contents, file_bytes, survey
from engine.records.record import KIND_NAMES, Record, Source
from engine.records.source import bound_text
from engine.records.zones import wall_clock
from engine.work import Progress, Work, portion
from gui.analysis.answer import Table
from gui.dialogs.importing.casting import Casting
from gui.formats import counted, listed
from gui.plots.figure import Axis, Figure, time_axis
from gui.plots.geometry import geometry
from gui.plots.series import source_layers

_LISTED = 500  # values from each end of a source
_NO_TABLE = Table.of_rows("As read", ("Time", "Value"), [("", "")])


@dataclass(frozen=True, eq=False)
class Part:
    """A file or a pasted table, and as much as could be read from it with these options."""

    name: str
    path: Path | None = None
    data: bytes | None = None
    options: ReadOptions = ReadOptions()  # noqa: RUF009 (it is frozen)
    contents: Contents | None = None
    like: str = ""  # the name of the series in an earlier part
    index: int = 0
    reading: Reading | None = None
    problem: MultirateError | None = None
    lines: tuple[Line, ...] = ()
    table: Table = _NO_TABLE
    sheets: tuple[str, ...] = ()

    @property
    def time_columns(self) -> dict[str, str]:
        """Values for the option, with their labels: each column, then neighbours together."""
        names = self.contents.series[self.index].table.names if self.contents else [""] * 12
        labels = {str(n): name or f"Column {n}" for n, name in enumerate(names[:200], 1)}
        keys = list(labels)
        runs = [keys[at : at + size] for size in (2, 3) for at in range(min(6, len(keys) - size))]
        return labels | {"+".join(run): " + ".join(labels[key] for key in run) for run in runs}

    def with_options(self, options: ReadOptions) -> Part:
        contents = self.contents.with_options(options) if self.contents else None
        return Part(self.name, self.path, self.data, options, contents)


@dataclass(frozen=True, eq=False)
class Preview:
    parts: tuple[Part, ...]
    record: Record | None = None  # all the parts together, once each can be read
    figure: Figure | None = None
    problem: MultirateError | None = None  # why the parts cannot be joined
    casting: Casting = Casting()  # noqa: RUF009 (it is frozen)
    indicators: tuple[Record, ...] = ()  # one for each of `casting.indicators`

    def parts_at(self, places: Iterable[int]) -> list[Part]:
        """The parts that gave these of the casting's records; the open series is none."""
        skipped = self.casting.adding
        return [self.parts[place - skipped] for place in places if place >= skipped]

    def kinds(self, part: Part) -> list[str]:
        """Those in force for a part's values, which the other parts' levels may have changed."""
        if not part.reading:
            return []
        own, casting = part.reading.record, self.casting
        series = [
            (casting.parts, self.record),
            *zip(casting.indicators, self.indicators, strict=False),
        ]
        whole = next((r for places, r in series if r and part in self.parts_at(places)), own)
        return list(dict.fromkeys(_counterpart(s, own, whole).kind for s in own.sources))

    @property
    def summary(self) -> str:
        if (record := self.record) is None:
            return ""
        kinds = {**KIND_NAMES, "filter": "filtered value"}
        parts = [
            f"{counted(len(source.values), kinds[source.kind])} every "
            + record.grid.duration(source.interval).removeprefix("1 ")
            for source in record.sources
        ]
        if len(parts) > 4:
            total = sum(len(source.values) for source in record.sources)
            parts = [f"{total:,} values in {len(parts)} sources"]
        first, last = record.grid.label(0), record.grid.label(record.length - 1)
        named = f"{record.name[:60]}: " * (len(self.casting.groups) > 1)
        return f"{named}{listed(parts)}, from {first} to {last}."


def preview_work(parts: Sequence[Part], existing: Record | None, casting: Casting) -> Work[Preview]:
    """Raises only for a file that no option can help, such as an empty one."""
    existing = existing if casting.adding else None
    done, like = [], existing.name if existing else ""
    for index, part in enumerate(parts):
        if not part.lines or part.like != like:
            work = _read(replace(part, like=like))
            part = yield from portion(work, index / len(parts), (index + 1) / len(parts))
        done.append(part)
        like = like or (part.reading.record.name if part.reading else "")
    records = [part.reading.record for part in done if part.reading]
    if len(records) < len(done):
        return Preview(tuple(done), casting=casting)
    yield Progress(1, "Joining the parts")
    files = [part.name for part in done]
    if existing:
        records, files = [existing, *records], ["open", *files]
    casting = casting.of(records, files)
    if not casting.parts:
        return Preview(tuple(done), casting=casting)
    try:
        record, *indicators = (
            existing
            if existing and places == (0,)
            else combine([records[i] for i in places], insist=True)
            for places in (casting.parts, *casting.indicators)
        )
    except MultirateError as error:
        return Preview(tuple(done), problem=error, casting=casting)
    yield Progress(1, "Drawing")
    figure = Figure(
        record.name[:60], time_axis(record.grid), Axis(record.unit), source_layers(record)
    )
    geometry(figure)
    return Preview(tuple(done), record, figure, casting=casting, indicators=tuple(indicators))


def _counterpart(source: Source, own: Record, whole: Record) -> Source:
    """The source of the joined record that has this one's rate, and then its times."""
    mine = stamps_for(source, own.grid)

    def distance(other: Source) -> tuple[float, float]:
        stamps = stamps_for(other, whole.grid)
        ratio = np.median(stamps.ends - stamps.starts) / np.median(mine.ends - mine.starts)
        return round(abs(np.log(ratio)), 1), np.abs(stamps.starts - mine.starts[0]).min()

    return whole.sources[0] if len(whole.sources) == 1 else min(whole.sources, key=distance)


def _read(part: Part) -> Work[Part]:
    data = file_bytes(part.path) if part.data is None and part.path else part.data or b""
    contents, index, reading, problem = part.contents, 0, None, None
    try:
        contents = contents or (yield from portion(survey(data, part.name, part.options), 0, 0.7))
        index = contents.chosen(part.like)
        reading = yield from portion(contents.reading(index), 0.7, 0.95)
    except MultirateError as error:
        if isinstance(error, UnusableFileError):
            raise
        problem = error
    series = contents.series[index] if contents else None
    lines = yield from portion(excerpt(data, part.options, series, reading, problem), 0.95, 1)
    table = _table(reading.record) if reading else _NO_TABLE
    return replace(
        part,
        data=data,
        contents=contents,
        index=index,
        reading=reading,
        problem=problem,
        lines=lines,
        table=table,
        sheets=tuple(sheet_names(data)),
    )


def _table(record: Record) -> Table:
    rows: list[tuple[str, str, str]] = []
    for source in record.sources:
        values = file_values(source)
        at = np.unique(np.r_[:_LISTED, -_LISTED:0] % len(values))
        starts, ends = (_stamp_texts(record, t[at]) for t in record.periods(source))
        if starts == ends:
            ends = [""] * len(ends)
        part = list(
            zip(
                starts,
                ends,
                map(bound_text, values[at], file_sides(source)[at], strict=True),
                strict=True,
            )
        )
        if len(at) < len(values):
            part.insert(_LISTED, (f"… {len(values) - len(at):,} more", "", ""))
        rows += part
    if any(end for _, end, _ in rows):
        return Table.of_rows("As read", ("From", "Up to", "Value"), rows)
    return Table.of_rows("As read", ("Time", "Value"), [(time, value) for time, _, value in rows])


def _stamp_texts(record: Record, stamps: Floats) -> list[str]:
    """With the month in words, so that a swapped day and month would be seen."""
    if not record.grid.dated:
        return [f"{stamp:.12g}" for stamp in stamps]
    walls = wall_clock(stamps, record.grid.zone)
    finest = next((size for size in (86400, 60, 1) if not (walls % size).any()), 1e-3)
    return [date_text(wall, finest) for wall in walls]
