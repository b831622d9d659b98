"""From files to a study, with no dialog: for the command line, the examples and live files."""

from collections.abc import Sequence
from dataclasses import asdict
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


def load_files(files: Sequence[tuple[Path, ReadOptions]], *, growing: bool = False) -> Work[Study]:
    """The files are parts of one series."""
    records: list[Record] = []
    origins = []
    others: tuple[Record, ...] = ()
    for index, (path, options) in enumerate(files):
        start, middle, end = ((index + part) / len(files) for part in (0, 0.7, 1))
        contents = yield from portion(survey_file(path, options, growing=growing), start, middle)
        chosen = contents.chosen(records[0].name if records else "")
        records.append((yield from portion(contents.reading(chosen), middle, end)).record)
        origins.append(origin_of(path, contents, chosen))
        if index == 0:
            others = yield from portion(contents.others(chosen), end, end)
    return Study(combine(records), origins=tuple(origins), others=others)
