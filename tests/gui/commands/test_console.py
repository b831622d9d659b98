"""What is printed suits any console, and is in the user's words."""

import io
import sys

import pytest

from gui.commands.console import prepare_console, say
from tests.gui.commands.shell import months, multirate, table, wave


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
