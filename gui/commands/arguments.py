"""The options. Those for settings are made from the same controls that the window shows."""

import argparse
import json
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec

from engine.records.options import ReadOptions
from gui.analysis.catalogue import ReportSettings, Setting, settings_of, settings_types
from gui.analysis.controls import Choice, Tick
from gui.analysis.fields import field_types
from gui.analysis.section import sections
from gui.examples import EXAMPLES
from gui.report.formats import KINDS

_EPILOG = (
    "Exit codes: 0 done; 1 the data, a setting's value or a file was refused; 2 the options are "
    "wrong; 3 some series of a batch or sections of a report failed; 130 interrupted."
)


def parser() -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(
        prog="multirate",
        usage="multirate [FILE ...] [--report OUT | --batch FOLDER] [OPTION ...]",
        description="How often should this series be sampled? Opens a window unless told to write.",
        epilog=_EPILOG,
        allow_abbrev=False,
        argument_default=argparse.SUPPRESS,
    )
    add = result.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="Parts of one series, or a project.")
    add("--version", action="store_true", help="Show the version.")
    add("--example", choices=list(EXAMPLES), help="Take an example instead of files.")
    add(
        "--report",
        type=_report_path,
        action="append",
        metavar="OUT",
        help="Write a .html, .pdf or .json report or a .multirate project. May be repeated.",
    )
    add(
        "--batch",
        type=Path,
        metavar="FOLDER",
        help="Analyse each series of the files and folders given, and write summary.csv here.",
    )
    add("--format", choices=[*KINDS, "none"], help="Of each report in a batch (default: html).")
    add("--jobs", type=_positive, metavar="N", help="Processes for a batch (default: all cores).")
    add("--follow", action="store_true", help="Follow the files live in the window.")
    add("--desktop-entry", action="store_true", help="Add Multirate to a Linux desktop's menu.")

    add = result.add_argument_group("reading files").add_argument
    for field in fields(ReadOptions):
        option = "--" + field.name.replace("_", "-")
        hint = field_types(ReadOptions)[field.name]
        add(option, **_typed(hint), help=field.metadata["help"].replace("%", "%%"))
    add = result.add_argument_group("sources").add_argument
    add(
        "--source",
        nargs=2,
        action="append",
        metavar=("N", "KEY=VALUE"),
        help="Change the N-th source: kind=reading|total|mean, filter=W,W,…, ahead=STEPS, "
        "noise=SD or use=no. May be repeated.",
    )
    add("--seasons", metavar="TEXT", help="Seasons to look for, such as “1 day, 1 week”; or none.")

    for name, kind in settings_types().items():
        add = result.add_argument_group(name.replace("_", " ")).add_argument
        for setting in settings_of(kind):
            help_ = _help(setting).replace("%", "%%")
            add(setting.option, dest=setting.option, **_typed(setting.hint), help=help_)
    return result


def option_text(value: Any) -> str:
    """A value as its option takes it."""
    if isinstance(value, tuple | list):
        nested = any(isinstance(item, tuple | list) or "," in str(item) for item in value)
        return json.dumps(value, ensure_ascii=False) if nested else ",".join(map(str, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)


def parse_value(hint: Any, text: str) -> Any:
    value: Any = text
    try:
        if type(None) in get_args(hint) and text == "none":
            return None
        if hint is bool:
            value = {"yes": True, "no": False}.get(text, text)
        elif text.startswith("[") and hint is not str:
            value = json.loads(text)
        elif _listed(hint):
            value = [_number_or_text(hint, i.strip()) for i in text.split(",") if i.strip()]
        else:
            value = _number_or_text(hint, text)
        return msgspec.convert(value, hint, strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        raise argparse.ArgumentTypeError(f"“{text}” will not do: {error}") from None


def _listed(hint: Any) -> bool:
    return any(get_origin(kind) is tuple for kind in (hint, *get_args(hint)))


def _number_or_text(hint: Any, text: str) -> float | str:
    """Python reads numbers, such as .5, that JSON's rules refuse."""
    return float(text) if float in (hint, *get_args(hint)) else text


def _typed(hint: Any) -> dict[str, Any]:
    if get_origin(hint) is Literal:
        return {"type": type(get_args(hint)[0]), "choices": get_args(hint)}
    kinds = (hint, *get_args(hint))
    names = {bool: "{yes,no}", int: "N", float: "X"}
    metavar = next((name for kind, name in names.items() if kind in kinds), "TEXT")
    return {"type": partial(parse_value, hint), "metavar": "LIST" if _listed(hint) else metavar}


def _help(setting: Setting) -> str:
    if setting.owner is ReportSettings:
        choices = f", or all: {', '.join(sections())}" * (setting.path == "sections")
        return f"The report's {setting.path}{choices}."
    if not setting.controls:
        return "As set by clicking or dragging in the plot. A nested list is written as JSON."
    control = setting.controls[0]
    text = f"{control.label}. {control.tip}"
    if isinstance(control, Tick) and control.member is not None:
        text = "Any of " + ", ".join(str(getattr(c, "member", "")) for c in setting.controls) + "."
    elif isinstance(control, Choice) and not callable(control.options):
        values = ", ".join(option_text(value) for value, _ in control.options)
        text += f" One of {values}." * (get_origin(setting.hint) is not Literal)
    shown = option_text(setting.default)
    return f"{text} (default: {shown})" if shown not in ("", "none") else text


def _report_path(text: str) -> Path:
    if Path(text).suffix.lower()[1:] not in (*KINDS, "multirate"):
        raise argparse.ArgumentTypeError("the name must end in .html, .pdf, .json or .multirate")
    return Path(text)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)
