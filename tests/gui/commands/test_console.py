"""What is printed suits any console, and is in the user's words."""

import io
import os
import subprocess
import sys

import pytest

from gui.commands.console import prepare_console, say
from tests.gui.commands.shell import MAIN, months, multirate, table, wave


@pytest.fixture(params=["cp1252", "cp437", "ascii"])
def console(request, monkeypatch):
    def shown(action):
        stream = io.TextIOWrapper(io.BytesIO(), request.param, write_through=True)
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", stream)
            action()
        return stream.buffer.getvalue().decode(request.param)

    return shown


def test_help_can_be_printed(console):
    assert "--cost-sample" in console(lambda: multirate("--help"))


def test_signs_keep_their_meaning(console):
    text = console(lambda: (prepare_console(), say("−5 ≠ x, λ ≲ 水\x1b[2J")))
    assert text.startswith("-5 ") and "lamda" in text and "\x1b" not in text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--source 1 noise=3%", "“3%” will not do: give a number, such as 0.5. It is a standard"),
        ("--source 1 filter=a,b", "give numbers with commas between them"),
        ("--source 1 use=maybe", "give yes or no"),
        ("--source ² use=no", "there is no source ²"),
        ("--source 1 noise=1e300", "up to 1e+120"),
        ("--source 1 filter=1,1 --source 1 ahead=99999999", "more than the length"),
        ("--backtest-horizon 1e400", "too long a time"),
        ("--mean-prior-sd 1e-300", "in size"),
        ("--seed 1.5", "give a whole number"),
        ("--cost-sample nan", "give a number"),
        ("--excluded [1", "a list of lists as JSON"),
        ("--method best", "give one of auto, linear-bayes"),
    ],
)
def test_a_bad_value_is_refused_in_plain_words(options, words, capsys):
    table("a.csv", months(30), level=wave(30, 5))
    assert multirate(f"a.csv {options} --report a.json") in (1, 2)
    assert words in capsys.readouterr().err


@pytest.mark.parametrize(("scale", "words"), [(1e200, "larger unit"), (1e-200, "smaller unit")])
def test_values_whose_squares_fit_no_float_are_refused(scale, words, capsys):
    table("a.csv", months(30), level=wave(30, 5) * scale)
    assert multirate("a.csv --report a.json") == 1
    assert words in capsys.readouterr().err


@pytest.mark.parametrize("until", ["9999-12-31", "8000 years"])
@pytest.mark.parametrize("step", ["1 year", "1 day"])
def test_a_forecast_to_the_end_of_the_calendar_is_made_or_refused_in_words(until, step, caplog):
    table("a.csv", months(30, every=12), level=wave(30, 5))
    given = f"--base-step '{step}' --forecast-until '{until}' --method linear-bayes"
    assert multirate(f"a.csv {given} --sections forecast --report a.html") in (0, 1, 3)
    assert caplog.records == []


def test_a_fault_shows_no_traceback(folder):
    program = "import main, gui.commands.running as r; r.run_command = None; exit(main.main())"
    ended = subprocess.run(
        [sys.executable, "-c", program, "--help"],
        cwd=MAIN.parent,
        env=os.environ | {"MULTIRATE_DEBUG": ""},
        capture_output=True,
        text=True,
    )
    assert (ended.returncode, ended.stderr.count("\n")) == (1, 1)
    assert "fault in Multirate" in ended.stderr and "Error" not in ended.stderr
