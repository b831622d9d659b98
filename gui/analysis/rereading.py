"""A study's series as files now have them: the same files later on, or new ones like them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from engine.errors import MultirateError
from engine.records.combining import combine
from engine.records.matching import carry_over, entries, overlap
from engine.records.options import ReadOptions
from engine.records.reading import Contents, survey_file
from engine.records.record import Record
from engine.work import Work, portion
from gui.analysis.loading import origin_of
from gui.analysis.others import name_given
from gui.analysis.study import Study

# The sites of a network often share one file, which is then read only once.
Surveys = dict[tuple[str, ReadOptions], Contents]

_MOST_COMPARED = 40


class NoSuchSeriesError(MultirateError):
    """A file holds several series, and the one that is wanted is not among them."""


def read_again(study: Study, surveys: Surveys) -> Work[Study]:
    """With every choice kept. A series that came from none of its files stays as it is.

    The files may be growing, so an unfinished last line is left for next time.
    """
    old, others = study.whole, {other.name: other for other in study.others}
    parts: dict[str | None, list[Record]] = {}
    origins, tables = [], []
    for origin in study.origins:
        options = replace(ReadOptions(**origin.choices), series="")
        if (key := (origin.path, options)) not in surveys:
            work = survey_file(origin.path, options, growing=True)
            surveys[key] = yield from portion(work, 0, 0.7)
        contents, name = surveys[key], name_given(origin) if origin.beside else None
        before = old if name is None else others[name]
        index = yield from locate(contents, origin.series, before)
        parts.setdefault(name, []).append((yield from contents.reading(index)).record)
        now = origin_of(Path(origin.path), contents, index)
        alias = name if name and name != now.series else ""
        origins.append(replace(origin, sha256=now.sha256, series=now.series, alias=alias))
        tables += [contents] * (not origin.beside)
    for name, other in others.items():
        if name in parts:
            others[name] = _joined(other, parts[name])
        elif column := (yield from column_of(tables, name)):
            others[name] = _joined(other, [column])
    whole = _joined(old, parts[None]) if None in parts else old
    return replace(study.with_record(whole, origins), others=tuple(others.values()))


def locate(contents: Contents, name: str, old: Record) -> Work[int]:
    """The place of a series. Neither its number nor its rank is safe: other columns come and go.

    Its name can change too, as when a second site joins a long table. Then its values show it.
    """
    if (named := contents.named_like(name)) is not None:
        return named
    filled = list(_filled(contents))
    if len(filled) < 2:
        return next(iter(filled), 0)
    for index in filled[:_MOST_COMPARED]:
        with suppress(MultirateError):
            record = (yield from contents.reading(index)).record
            if overlap(entries(record), entries(old)) > 0.9:
                return index
    raise NoSuchSeriesError(f"{contents.file_name} has several series, and none is “{name}”.")


def column_of(files: Sequence[Contents], name: str) -> Work[Record | None]:
    """The series of this name, joined over all the files that have it."""
    parts = []
    for contents in files:
        if name in contents.names and contents.series[contents.names.index(name)].has_values():
            plain = replace(contents, options=replace(contents.options, kind="auto", base_step=""))
            parts.append((yield from plain.reading(contents.names.index(name))).record)
    return combine(parts, insist=True) if parts else None


def _filled(contents: Contents) -> Iterator[int]:
    return (index for index, series in enumerate(contents.series) if series.has_values())


def _joined(old: Record, parts: list[Record]) -> Record:
    if len(parts) > 1:  # parts with different choices stay apart, as they did
        parts = [carry_over(old, part) for part in parts]
    return replace(carry_over(old, combine(parts, insist=True)), name=old.name)
