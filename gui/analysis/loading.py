"""From files to a study, with no dialog: for the command line, the examples and live files."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from engine.records.combining import combine
from engine.records.options import ReadOptions
from engine.records.reading import Contents, survey_file
from engine.records.record import Record
from engine.work import Work, portion
from gui.analysis.study import Origin, Study


def origin_of(path: Path, contents: Contents, index: int, *, beside: bool = False) -> Origin:
    choices, name = asdict(contents.options), contents.series[index].name
    return Origin(str(path.resolve()), contents.sha256, choices, name, beside)


def pinned(contents: Contents, index: int) -> Contents:
    """With options that choose this series: by its name, unless that would find another."""
    name = contents.names[index]
    series = name if contents.find(name) == index else str(index + 1)
    return replace(contents, options=replace(contents.options, series=series))


def load_files(files: Sequence[tuple[Path, ReadOptions]]) -> Work[Study]:
    """The files are parts of one series."""
    surveyed = []
    for index, (path, options) in enumerate(files):
        start, end = (0.7 * i / len(files) for i in (index, index + 1))
        surveyed.append((path, (yield from portion(survey_file(path, options), start, end))))
    return (yield from portion(study_of(surveyed), 0.7, 1))


def study_of(files: Sequence[tuple[Path, Contents]], *, insist: bool = False) -> Work[Study]:
    """Parts that look like different series are refused, unless the caller insists."""
    records: list[Record] = []
    origins = []
    others: tuple[Record, ...] = ()
    for index, (path, contents) in enumerate(files):
        start, end = index / len(files), (index + 1) / len(files)
        chosen = contents.chosen(records[0].name if records else "")
        records.append((yield from portion(contents.reading(chosen), start, end)).record)
        origins.append(origin_of(path, contents, chosen))
        if index == 0:
            others = yield from portion(contents.others(chosen), end, end)
    return Study(combine(records, insist=insist), origins=tuple(origins), others=others)
