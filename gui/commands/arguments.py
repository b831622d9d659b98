"""The options. Those for settings are made from the same controls that the window shows."""

import argparse
from collections.abc import Mapping
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from engine.errors import MultirateError
from engine.records.options import ReadOptions
from gui.analysis.catalogue import ReportSettings, Setting, settings_of, settings_types
from gui.analysis.controls import Choice, Tick
from gui.analysis.fields import field_types
from gui.analysis.options import is_list, option_text, parse_value
from gui.analysis.section import sections
from gui.examples import EXAMPLES
from gui.report.formats import KINDS
from gui.storage.tables import TABLE_KINDS

Given = Mapping[str, Any]  # the options that were given, by argparse's names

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
    add(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="Parts of one series, a folder of sites, or a project.",
    )
    add("--version", action="store_true", help="Show the version.")
    add("--example", choices=list(EXAMPLES), help="Take an example instead of files.")
    add(
        "--report",
        type=_report_path,
        action="append",
        metavar="OUT",
        help="Write a .html, .pdf or .json report, a .csv or .xlsx table of the whole series (or a "
        "network's schedule), or a .multirate project. May be repeated.",
    )
    add(
        "--batch",
        type=Path,
        metavar="FOLDER",
        help="Analyse each series of the files and folders given, and write summary.csv here.",
    )
    add("--join", action="store_true", help="Join the files though they look like several series.")
    add(
        "--network",
        action="store_true",
        help="Take each series of the files and folders as a site, and plan them on one budget.",
    )
    add("--site", metavar="NAME", help="Take just this site of a network.")
    add(
        "--format",
        choices=[*KINDS, *TABLE_KINDS, "none"],
        help="Of each report in a batch (default: html).",
    )
    add(
        "--jobs",
        type=_positive,
        metavar="N",
        help="Processes for a batch or a network (default: all cores).",
    )
    add("--follow", action="store_true", help="Follow the files live in the window.")
    add("--compile", action="store_true", help="Compile now, so that first use is quick.")
    add("--desktop-entry", action="store_true", help="Add Multirate to a Linux desktop's menu.")

    add = result.add_argument_group("reading files").add_argument
    for field in fields(ReadOptions):
        option = "--" + field.name.replace("_", "-")
        hint = field_types(ReadOptions)[field.name]
        add(option, **_typed(hint), help=field.metadata["help"].replace("%", "%%"))
    add = result.add_argument_group("indicators").add_argument
    add(
        "--indicator",
        action="append",
        metavar="FILE_OR_COLUMN",
        help="A related series that helps to fill in and forecast: another column of the data, "
        "a file, or FILE:COLUMN. May be repeated.",
    )
    add(
        "--indicator-option",
        nargs=2,
        action="append",
        metavar=("N", "KEY=VALUE"),
        help="How to read the N-th indicator file: an option for reading files, as in kind=total "
        "or date-order=dmy, or name=TEXT. May be repeated.",
    )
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


def _parsed(hint: Any, text: str) -> Any:
    try:
        return parse_value(hint, text)
    except MultirateError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _typed(hint: Any) -> dict[str, Any]:
    if get_origin(hint) is Literal:
        return {"type": partial(_parsed, hint), "choices": get_args(hint)}
    kinds = (hint, *get_args(hint))
    names = {bool: "{yes,no}", int: "N", float: "X"}
    metavar = next((name for kind, name in names.items() if kind in kinds), "TEXT")
    return {"type": partial(_parsed, hint), "metavar": "LIST" if is_list(hint) else metavar}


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
    if Path(text).suffix.lower()[1:] not in (*KINDS, *TABLE_KINDS, "multirate"):
        raise argparse.ArgumentTypeError(
            "the name must end in .html, .pdf, .json, .csv, .xlsx or .multirate"
        )
    return Path(text)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)
