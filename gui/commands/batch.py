"""Each series of some files on all cores, with one summary table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from engine.records.reading import Contents
from engine.text import readable
from engine.work import finish
from gui.analysis.answer import Table
from gui.analysis.catalogue import check_settings
from gui.analysis.failures import sentence
from gui.analysis.loading import origin_of, pinned
from gui.analysis.memory import forget
from gui.analysis.naming import short_names
from gui.analysis.others import only_in_use
from gui.analysis.pool import in_parallel
from gui.analysis.project import Project
from gui.analysis.study import Origin, Study
from gui.commands.arguments import Given
from gui.commands.columns import Columns, is_named
from gui.commands.console import say
from gui.commands.indicators import Indicator, indicator_columns, read_indicators
from gui.commands.lending import lent, survey_like, with_notes_on_loan
from gui.commands.reports import content_of
from gui.commands.studies import (
    data_in,
    input_paths,
    prepared,
    split_project,
    stated_options,
    with_settings,
)
from gui.formats import counted
from gui.report.answers import Answers, Failure, answers_work, chosen_sections, is_read
from gui.storage.tables import table_csv
from gui.storage.writing import check_target, write_whole

Row = dict[str, Any]
_COLUMNS = ("File", "Series", "Status", "Problem", "Values", "First", "Last", "Report")
_ADVICE = ("Unit", "Interval now", "Error now", "Advised interval", "Error as advised")


@dataclass(frozen=True)
class _Reader:
    """Turns each series of a file into a study, or into the reason why it cannot be one."""

    given: Given
    lender: Project
    indicators: Sequence[Indicator]
    shown: dict[str, str]  # each file's name in reports, by its full path

    def studies(self, path: Path) -> Iterator[tuple[str, Study | Exception]]:
        try:
            contents = finish(survey_like(self.lender.study, path, stated_options(self.given)))
            indices = [contents.chosen()] if contents.options.series else range(len(contents.names))
        except Exception as error:
            yield "", error
            return
        columns, texts = Columns({path: contents}), indicator_columns(self.given, self.lender)
        for index in indices:
            if contents.options.series or not is_named(contents, index, texts):
                try:
                    yield contents.names[index], self._study(path, contents, index, columns)
                except Exception as error:
                    yield contents.names[index], error

    def _study(self, path: Path, contents: Contents, index: int, columns: Columns) -> Study:
        origin = origin_of(path, pinned(contents, index), index)
        study = Study(finish(contents.reading(index)).record, origins=(origin,))
        alike = (s for s in self.lender.sites if any(o.series == origin.series for o in s.origins))
        lender = next(alike, self.lender.study)
        study = lent(lender, study, stated_options(self.given))
        study = finish(prepared(study, self.given, self.indicators, columns))
        study = only_in_use(with_notes_on_loan(lender, study))
        return replace(study, origins=tuple(map(self._named, study.origins)))

    def _named(self, origin: Origin) -> Origin:
        return replace(origin, shown=self.shown.get(origin.path, ""))


def run_batch(given: Given) -> int:
    lender, places = split_project(given)
    settings = with_settings(Study(chosen=lender.study.chosen), given)
    check_settings(settings)
    titles = [section.title for section in chosen_sections(settings, tests=False)]
    indicators = finish(read_indicators(given))
    folder: Path = given["batch"]
    summary = folder / "summary.csv"
    beside = [Path(origin.path) for indicator in indicators for origin in indicator.origins]
    paths = data_in(places, given)
    inputs = [path.absolute() for path in input_paths(given)]
    folder.mkdir(parents=True, exist_ok=True)
    check_target(summary, inputs)
    full = [*(path.resolve() for path in paths), *beside]
    reader = _Reader(
        given, lender, indicators, dict(zip(map(str, full), short_names(full), strict=True))
    )

    rows: list[Row] = []
    tasks: dict[int, tuple[Study, Path | None, list[Path]]] = {}
    kind = given.get("format", "html")
    for path in tqdm(paths, "Reading", unit=" files", leave=False, disable=None):
        file = readable(reader.shown[str(path.resolve())])
        for name, study in reader.studies(path):
            rows.append({"File": file, "Series": name})
            if isinstance(study, Exception):
                rows[-1] |= _failed(study)
                continue
            stem = re.sub(r"\W+", "-", f"{Path(file).with_suffix('')} {name}").strip("-")[:60]
            target = None if kind == "none" else folder.absolute() / f"{len(rows):03}-{stem}.{kind}"
            tasks[len(rows) - 1] = study, target, inputs

    results = filter(None, in_parallel(_analyse, tasks, given.get("jobs", 0)))
    for index, row in tqdm(results, "Analysing", len(tasks), unit=" series", disable=None):
        rows[index] |= _failed(row) if isinstance(row, Exception) else row
    names = list(
        dict.fromkeys([*_COLUMNS, *_ADVICE, *titles, *(name for row in rows for name in row)])
    )
    table = Table.of_rows("Summary", names, [[row.get(n, "") for n in names] for row in rows])
    write_whole(summary, finish(table_csv(table)), inputs)
    troubled = [row for row in rows if row["Status"] != "done"]
    for row in troubled:
        problem = row["Problem"].removeprefix(f"{Path(row['File']).name}: ")
        say(": ".join(filter(None, (row["File"], row["Series"], problem))), error=True)
    say(f"Wrote {summary}: {counted(len(rows), 'series', 'series')}, {len(troubled)} with problems")
    return 1 if all(row["Status"] == "failed" for row in rows) else 3 if troubled else 0


def _analyse(study: Study, target: Path | None, inputs: list[Path]) -> Row:
    try:
        answers = finish(answers_work(study, tests=is_read(target)))
        if target:
            write_whole(target, finish(content_of(target, study, answers)), inputs)
        return _summary(study, answers) | {"Report": target.name if target else ""}
    finally:
        forget()


def _summary(study: Study, answers: Answers) -> Row:
    record = study.record
    problems = [f"{s.title}: {a.lead}" for s, a in answers if isinstance(a, Failure)]
    row: Row = {
        "Status": "incomplete" if problems else "done",
        "Problem": " ".join(problems),
        "Values": sum(len(source.values) for source in record.active),
        "First": record.grid.label(min(s.times[0] - s.widths[0] + 1 for s in record.active)),
        "Last": record.grid.label(record.length - 1),
    }
    for section, answer in answers:
        if section.key == "decision" and "typical_errors" in answer.results:
            row |= zip(_ADVICE, (record.unit, *_advice(answer.results)), strict=True)
        row[section.title] = "" if isinstance(answer, Failure) else answer.lead
        for name, value in answer.results.items():
            if isinstance(value, str | int | float):
                row[f"{section.key}.{name}"] = value
    return row | {"Notes": " ".join(record.notes)}


def _advice(results: Mapping[str, Any]) -> tuple[object, ...]:
    """A target comes before prices, as in the headline. With neither there is no advice."""
    errors = dict(zip(results["intervals"], map(float, results["typical_errors"]), strict=True))
    now, advised = results["current"], results.get("target_interval", results.get("best_interval"))
    return now, errors.get(now, ""), advised or "", errors.get(advised, "")


def _failed(error: BaseException) -> Row:
    return {"Status": "failed", "Problem": sentence(error)}
