"""Running commands as a user types them, and making files for them."""

import csv
import html
import json
import re
import shlex
from pathlib import Path

import numpy as np

from engine.work import finish
from gui.commands.arguments import parser
from gui.commands.studies import load_project
from main import main

MAIN = Path(__file__).parents[3] / "main.py"


def multirate(command):
    try:
        return main(shlex.split(command))
    except SystemExit as stop:
        return stop.code


def loaded(command):
    return finish(load_project(vars(parser().parse_intermixed_args(shlex.split(command)))))


def results(name, part="sections"):
    return json.loads(Path(name).read_text(encoding="utf-8"))[part]


def rows_of(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def command_in(report):
    """What a report says repeats it, less the program's name and its own target."""
    page = html.unescape(Path(report).read_text(encoding="utf-8"))
    return re.search(r">multirate (.*?) --report report\.html<", page)[1]


def wave(count, level, seed=0):
    return (level + np.random.default_rng(seed).standard_normal(count)).round(2)


def months(count, first="2015-01", every=1):
    return [f"{month}-01" for month in np.datetime64(first) + every * np.arange(count)]


def table(name, times, separator=",", **columns):
    lines = [("date", *columns), *zip(times, *columns.values(), strict=True)]
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(separator.join(map(str, line)) + "\n" for line in lines))
