"""From a study back to the command that repeats it."""

import os
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from engine.records.options import ReadOptions
from engine.records.source import KIND_NAMES
from engine.text import readable
from gui.analysis.catalogue import all_settings
from gui.analysis.naming import typed_names
from gui.analysis.options import option_text
from gui.analysis.others import name_given, only_in_use
from gui.analysis.study import Study

if TYPE_CHECKING:
    from engine.records.record import Record


def repeating_command(study: Study) -> str:
    """For a POSIX shell in the files' folder. Empty where only a project can repeat the study."""
    used = only_in_use(study)
    files = [replace(o, shown=n) for o, n in zip(used.origins, typed_names(used), strict=True)]
    parts = [origin for origin in files if not origin.beside]
    choices = [_stated(origin.choices) for origin in parts]
    if not choices or any(each != choices[0] for each in choices):
        return ""
    words = ["multirate", *(_file(origin.shown) for origin in parts)]
    for name, value in (choices[0] | {"base_step": study.whole.grid.step_text}).items():
        words += _option(f"--{name.replace('_', '-')}", value)
    words += ["--join"] * (len(parts) > 1)
    beside = [origin for origin in files if origin.beside]
    for number, origin in enumerate(beside, 1):
        stated = _stated(origin.choices)
        column = f":{stated.pop('series')}" if "series" in stated else ""
        words += ["--indicator", _file(origin.shown) + column]
        for name, value in stated.items():
            change = f"{name.replace('_', '-')}={option_text(value)}"
            words += ["--indicator-option", str(number), change]
        if origin.alias or sum(other.series == origin.series for other in beside) > 1:
            words += ["--indicator-option", str(number), f"name={name_given(origin)}"]
    words += _record_options(study.whole)
    for setting in all_settings():
        # Such a file may only be a regressor, so the indicators are then always stated.
        if setting.value(study) != setting.default or (beside and setting.option == "--indicators"):
            words += _option(setting.option, setting.value(study))
    return " ".join(map(_quoted, [*words, "--report", "report.html"]))


def _stated(choices: Mapping[str, Any]) -> dict[str, Any]:
    usual = asdict(ReadOptions())
    return {name: choices[name] for name in usual if choices.get(name, usual[name]) != usual[name]}


def _file(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name


def _quoted(word: str) -> str:
    """A report cannot hold a name's bytes that are not UTF-8, so the shell makes them."""
    if readable(word) == word:
        return shlex.quote(word)
    codes = (chr(b) if bytes([b]).isalnum() else f"\\{b:03o}" for b in os.fsencode(word))
    return f"\"$(printf '{''.join(codes)}')\""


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
