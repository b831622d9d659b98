"""Each series of some files on all cores, with one summary table."""

import multiprocessing
import os
import re
import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from engine.errors import MultirateError
from engine.records.reading import SUFFIXES, survey_file
from engine.work import finish
from gui.analysis.answer import Table
from gui.analysis.failures import sentence
from gui.analysis.loading import origin_of
from gui.analysis.memory import forget
from gui.analysis.study import Study
from gui.commands.running import say
from gui.commands.studies import Given, read_options, split_project, with_options
from gui.formats import counted
from gui.report.answers import Failure, answers_work, chosen_sections, is_read
from gui.report.formats import report_file
from gui.storage.projects import open_project
from gui.storage.tables import table_csv
from gui.storage.writing import check_target, write_whole

Row = dict[str, Any]
_COLUMNS = ("File", "Series", "Status", "Problem", "Values", "First", "Last", "Report")


@dataclass(frozen=True)
class _Task:
    study: Study
    given: Given
    target: Path | None
    inputs: list[Path]


def run_batch(given: Given) -> int:
    project, places = split_project(given["files"])
    settings = with_options(Study(chosen=open_project(project).chosen if project else {}), given)
    titles = [section.title for section in chosen_sections(settings)]
    paths = [path for place in places for path in _data_files(place)]
    if not paths:
        raise MultirateError("There are no data files for the batch.")
    folder: Path = given["batch"]
    folder.mkdir(parents=True, exist_ok=True)
    check_target(summary := folder / "summary.csv", paths)

    rows: list[Row] = []
    tasks: dict[int, _Task] = {}
    kind = given.get("format", "html")
    for path in tqdm(paths, "Reading", unit=" files", leave=False, disable=None):
        try:
            studies = list(_studies(path, given, settings))
        except Exception as error:
            rows.append({"File": path.name} | _failed(error))
            continue
        for study in studies:
            name = re.sub(r"\W+", "-", f"{path.stem} {study.whole.name}").strip("-")[:60]
            target = None if kind == "none" else folder / f"{len(rows) + 1:03}-{name}.{kind}"
            tasks[len(rows)] = _Task(study, given, target, paths)
            rows.append({"File": path.name, "Series": study.whole.name})

    results = _in_parallel(tasks, given.get("jobs") or _cores())
    for index, row in tqdm(results, "Analysing", len(tasks), unit=" series", disable=None):
        rows[index] |= row
    names = list(dict.fromkeys([*_COLUMNS, *titles, *(name for row in rows for name in row)]))
    table = Table.of_rows("Summary", names, [[row.get(n, "") for n in names] for row in rows])
    write_whole(summary, finish(table_csv(table)), paths)
    troubled = [row for row in rows if row["Status"] != "done"]
    for row in troubled:
        say(": ".join(filter(None, map(row.get, ("File", "Series", "Problem")))), error=True)
    say(f"Wrote {summary}: {counted(len(rows), 'series', 'series')}, {len(troubled)} with problems")
    return 1 if all(row["Status"] == "failed" for row in rows) else 3 if troubled else 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _data_files(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    return sorted(p for p in place.iterdir() if p.suffix.lower() in SUFFIXES and p.is_file())


def _studies(path: Path, given: Given, settings: Study) -> Iterator[Study]:
    options = read_options(given)
    contents = finish(survey_file(path, options))
    for index in [contents.chosen()] if options.series else range(len(contents.series)):
        record, origin = finish(contents.reading(index)).record, origin_of(path, contents, index)
        choices = {**origin.choices, "series": origin.series}
        yield replace(settings, loaded=record, origins=(replace(origin, choices=choices),))


def _in_parallel(tasks: dict[int, _Task], workers: int) -> Iterator[tuple[int, Row]]:
    """A process that dies breaks its pool. Each task then under way gets one of its own."""
    waiting = dict(tasks)
    while waiting:
        yield from _pool(waiting, list(waiting), workers)
        for index in list(waiting)[:workers]:
            yield from _pool(waiting, [index], 1)
            if waiting.pop(index, None):
                yield (
                    index,
                    _failed(MultirateError("Its process died, perhaps for lack of memory.")),
                )


def _pool(waiting: dict[int, _Task], chosen: list[int], workers: int) -> Iterator[tuple[int, Row]]:
    context = multiprocessing.get_context("spawn")  # a forked Qt is not safe
    interrupt = (signal.SIGINT, signal.SIG_DFL)
    pool = ProcessPoolExecutor(min(workers, len(chosen)), context, signal.signal, interrupt)
    try:
        futures = {pool.submit(_analyse, waiting[index]): index for index in chosen}
        for future in as_completed(futures):
            if not isinstance(future.exception(), BrokenProcessPool):
                del waiting[futures[future]]
                yield futures[future], future.result()
    except BrokenProcessPool:
        return
    finally:
        pool.shutdown(cancel_futures=True)


def _analyse(task: _Task) -> Row:
    try:
        study = with_options(task.study, task.given)
        answers = finish(answers_work(study, tests=is_read(task.target)))
        if task.target:
            content = finish(report_file(task.target.suffix[1:], study, answers))
            write_whole(task.target, content, task.inputs)
    except Exception as error:
        return _failed(error)
    finally:
        forget()
    record = study.record
    problems = [f"{s.title}: {a.lead}" for s, a in answers if isinstance(a, Failure)]
    row: Row = {
        "Status": "incomplete" if problems else "done",
        "Problem": " ".join(problems),
        "Values": sum(len(source.values) for source in record.active),
        "First": record.grid.label(min(s.times[0] - s.widths[0] + 1 for s in record.active)),
        "Last": record.grid.label(record.length - 1),
        "Report": task.target.name if task.target else "",
    }
    for section, answer in answers:
        row[section.title] = "" if isinstance(answer, Failure) else answer.lead
        for name, value in answer.results.items():
            if isinstance(value, str | int | float):
                row[f"{section.key}.{name}"] = value
    return row


def _failed(error: BaseException) -> Row:
    return {"Status": "failed", "Problem": sentence(error)}
