"""The command line, as a user types it."""

import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.work import finish
from gui.analysis.catalogue import all_settings
from gui.analysis.controls import Control
from gui.analysis.options import option_text
from gui.analysis.repeating import repeating_command
from gui.analysis.section import sections
from gui.commands.arguments import parser
from gui.commands.studies import load_project
from gui.examples import EXAMPLES
from gui.version import version
from tests.gui.commands.shell import multirate, results

QUICK = "--method linear-bayes --sections data,spectrum"


@pytest.fixture(autouse=True)
def sea(folder):
    for path in EXAMPLES["sea"].paths:
        shutil.copy(path, folder / path.name.removeprefix("sea_"))


def test_help_and_version(capsys):
    assert (multirate("--version"), capsys.readouterr().out) == (0, f"multirate {version()}\n")
    assert multirate("--help") == 0
    assert "--cost-sample" in capsys.readouterr().out


def test_every_control_has_an_option_that_reads_what_is_written_for_it():
    settings, options = all_settings(), parser()
    groups = [group for section in sections().values() for group in section.groups]
    fields = {(g.settings, c.field) for g in groups for c in g.controls if isinstance(c, Control)}
    assert fields <= {(setting.owner, setting.path) for setting in settings}
    given = vars(options.parse_args([f"{s.option}={option_text(s.default)}" for s in settings]))
    assert {s.option: given[s.option] for s in settings} == {s.option: s.default for s in settings}


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        ("--report a.html", 2, "give a file"),
        ("monthly.csv --report a.doc", 2, "must end in"),
        ("monthly.csv --report a.html --seed x", 2, "will not do"),
        ("monthly.csv --report a.html --batch out", 2, "do not go together"),
        ("gone.csv --report a.html", 1, "gone.csv"),
        ("monthly.csv --report nowhere/a.html", 1, "no folder"),
        ("monthly.csv --report a.html --cost-sample=-1", 1, "--cost-sample: Enter"),
        ("monthly.csv --report a.html --start soon", 1, "--start: Enter a date"),
        ("monthly.csv --report a.html --sections charts", 1, "no section “charts”"),
        ("monthly.csv --report a.html --source 3 use=no", 1, "no source 3"),
        ("monthly.csv --report a.html --source 1 colour=red", 1, "not a change"),
    ],
)
def test_a_refusal_has_its_reason_and_exit_code_and_writes_nothing(command, code, words, capsys):
    assert multirate(command) == code
    assert words in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["monthly.csv", "quarterly.csv"]


def test_a_report_needs_no_display_and_a_window_says_that_it_does():
    bare = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}
    command = [sys.executable, Path(__file__).parents[3] / "main.py", "monthly.csv"]
    subprocess.run([*command, *QUICK.split(), "--report", "a.html"], env=bare, check=True)
    assert "<svg" in Path("a.html").read_text(encoding="utf-8")
    if sys.platform == "linux":
        refused = subprocess.run(command, env=bare, capture_output=True, text=True)
        assert (refused.returncode, "no display" in refused.stderr) == (1, True)


def test_a_project_and_the_reports_own_command_both_repeat_the_work():
    given = (
        f"quarterly.csv monthly.csv {QUICK} --kind mean --source 2 noise=0.1 --start 1990 "
        "--seasons '1 year, 4 years' --baseline-ar=-0.3,.2 --smoothness 0.3 --seed 4"
    )
    assert multirate(f"{given} --report a.json --report a.multirate") == 0
    study = finish(load_project(vars(parser().parse_intermixed_args(shlex.split(given))))).study
    again = repeating_command(study).removeprefix("multirate ").replace("report.html", "b.json")
    assert multirate(again) == multirate("a.multirate --report c.json") == 0
    assert results("a.json") == results("b.json") == results("c.json")
    assert multirate("a.multirate --start '' --report d.json") == 0
    assert results("d.json") != results("a.json")


def test_json_holds_what_programs_written_for_the_release_read():
    assert multirate("quarterly.csv monthly.csv --report a.json") == 0
    whole = json.loads(Path("a.json").read_text(encoding="utf-8"))
    assert (whole["format"], whole["version"]) == ("multirate results", 1)
    assert whole["files"][0].keys() >= {"path", "sha256", "choices"}
    usual = ("decision", "data", "spectrum", "forecast", "parts", "mean", "state-space", "regimes")
    for section in map(whole["sections"].__getitem__, usual):
        assert section.keys() >= {"title", "lead", "notes", "method", "results", "tables"}
    shares = whole["sections"]["spectrum"]["results"]["shares"]
    assert shares.keys() >= {"families", "trend", "season", "log_scale"}
    assert whole["sections"]["decision"]["results"].keys() >= {"intervals", "typical_errors"}


def test_a_batch_goes_on_past_bad_series_and_files(folder, capsys):
    (folder / "in").mkdir()
    noise = np.random.default_rng(0).standard_normal((40, 2)).round(2)
    rows = [f"{1980 + i},{a},{b},{i if i < 3 else ''}" for i, (a, b) in enumerate(noise)]
    (folder / "in" / "wide.csv").write_text("\n".join(["Year,North,=South,Short", *rows]))
    (folder / "in" / "empty.csv").write_text("nothing here")
    assert multirate(f"in --batch out --format json --jobs 2 {QUICK}") == 3
    with Path("out/summary.csv").open(encoding="utf-8-sig", newline="") as file:
        summary = {row["Series"]: row for row in csv.DictReader(file)}
    statuses = {name: row["Status"] for name, row in summary.items()}
    assert statuses == {"": "failed", "North": "done", "'=South": "done", "Short": "failed"}
    assert "at least 4 values" in capsys.readouterr().err
    assert multirate(f"in/wide.csv --series North {QUICK} --report one.json") == 0
    assert results(Path("out") / summary["North"]["Report"]) == results("one.json")


@pytest.mark.skipif(sys.platform != "linux", reason="Desktop entries are for Linux.")
def test_the_desktop_entry_names_the_installed_program(folder, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    assert multirate("--desktop-entry") == 0
    program = Path(sys.executable).with_name("multirate")
    assert f'Exec="{program}" %F' in (folder / "applications" / "multirate.desktop").read_text()
    assert list(folder.glob("icons/**/multirate.svg"))
