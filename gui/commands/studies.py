"""From the options to a study, and from a study back to the command that repeats it."""

from __future__ import annotations

import argparse
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from engine.errors import MultirateError
from engine.records.options import ReadOptions
from engine.records.record import KIND_NAMES, Record
from engine.work import Work
from gui.analysis.catalogue import all_settings, check_settings
from gui.analysis.fields import with_field
from gui.analysis.loading import load_files
from gui.analysis.study import Study
from gui.commands.arguments import option_text, parse_value
from gui.examples import EXAMPLES
from gui.storage import SUFFIX
from gui.storage.projects import open_project

Given = Mapping[str, Any]  # the options that were given, by argparse's names


def read_options(given: Given) -> ReadOptions:
    return ReadOptions(**{f.name: given[f.name] for f in fields(ReadOptions) if f.name in given})


def load_study(given: Given) -> Work[Study]:
    """A project among data files lends them its settings."""
    project, paths = split_project(given.get("files", []))
    study = open_project(project) if project else Study()
    if paths:
        read = yield from load_files([(path, read_options(given)) for path in paths])
        study = replace(read, chosen=study.chosen)
    elif "example" in given:
        study = replace((yield from EXAMPLES[given["example"]].load()), chosen=study.chosen)
    if not paths and replace(read_options(given), base_step="") != ReadOptions():
        raise MultirateError("Options for reading files need a data file to read.")
    return with_options(study, given)


def split_project(paths: list[Path]) -> tuple[Path | None, list[Path]]:
    projects = [path for path in paths if path.suffix.lower() == SUFFIX]
    if len(projects) > 1:
        raise MultirateError("Give one project at a time.")
    return next(iter(projects), None), [path for path in paths if path not in projects]


def with_options(study: Study, given: Given) -> Study:
    if study.loaded:
        study = study.with_record(_edited(study.loaded, given))
    for setting in all_settings():
        if setting.option in given:
            settings: object = study.settings(setting.owner)
            study = study.with_settings(with_field(settings, setting.path, given[setting.option]))
    check_settings(study)
    return study


def _edited(record: Record, given: Given) -> Record:
    if (step := given.get("base_step")) and record.grid.with_step(step) != record.grid:
        record = record.regrid(step)
    for number, change in given.get("source", []):
        if not (number.isdecimal() and 1 <= int(number) <= len(record.sources)):
            names = ", ".join(f"{i} ({s.name})" for i, s in enumerate(record.sources, 1))
            raise MultirateError(f"--source: there is no source {number}, only {names}.")
        index = int(number) - 1
        record = record.with_source(index, replace(record.sources[index], **_source_change(change)))
    if "seasons" in given:
        record = record.with_seasons(given["seasons"])
    return record


def _source_change(text: str) -> dict[str, Any]:
    key, _, value = text.partition("=")
    kinds = {name: kind for kind, name in KIND_NAMES.items() if kind != "filter"}
    try:
        match key:
            case "kind" if value in kinds:
                return {"kind": kinds[value], "filter": (), "ahead": 0}
            case "filter":
                return {"kind": "filter", "filter": parse_value(tuple[float, ...], value)}
            case "ahead":
                return {"ahead": parse_value(int, value)}
            case "noise":
                return {"noise": parse_value(float, value)}
            case "use":
                return {"enabled": parse_value(bool, value)}
    except argparse.ArgumentTypeError as error:
        raise MultirateError(f"--source: {error}") from None
    raise MultirateError(f"--source: “{text}” is not a change that --help lists.")


def repeating_command(study: Study) -> str:
    """For a POSIX shell in the files' folder. Empty where only a project can repeat the study."""
    choices = [dict(origin.choices) for origin in study.origins]
    if not choices or any(each != choices[0] for each in choices):
        return ""
    names = [path.name for path in study.paths]
    words = ["multirate", *(f"./{name}" if name.startswith("-") else name for name in names)]
    stated = choices[0] | {"base_step": study.whole.grid.step_text}
    for name, default in asdict(ReadOptions()).items():
        if stated.get(name, default) != default:
            words += _option("--" + name.replace("_", "-"), stated[name])
    words += _record_options(study.whole)
    for setting in all_settings():
        if setting.value(study) != setting.default:
            words += _option(setting.option, setting.value(study))
    return shlex.join([*words, "--report", "report.html"])


def _option(name: str, value: Any) -> list[str]:
    text = option_text(value)
    return [f"{name}={text}"] if text.startswith("-") else [name, text]


def _record_options(record: Record) -> Iterator[str]:
    for number, source in enumerate(record.sources, 1):
        meaning = f"filter={option_text(source.filter)}" if source.kind == "filter" else ""
        for change, needed in (
            (meaning or f"kind={KIND_NAMES[source.kind]}", True),
            (f"ahead={source.ahead}", source.ahead),
            (f"noise={source.noise}", source.noise),
            ("use=no", not source.enabled),
        ):
            if needed:
                yield from ("--source", str(number), change)
    if record.seasons != record.grid.calendar_seasons(record.length):
        yield from (
            "--seasons",
            ",".join(map(record.grid.exact_duration, record.seasons)) or "none",
        )
