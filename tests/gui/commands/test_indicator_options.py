"""Several files are joined only if they are one series. Others can be indicators."""

from pathlib import Path

import numpy as np
import pytest

from gui.analysis.repeating import repeating_command
from tests.gui.commands.shell import loaded, months, multirate, table, wave

RAIN, EVAP = wave(60, 50, 1), wave(60, 20, 2)


@pytest.fixture(autouse=True)
def files(folder):
    table("well.csv", months(20, every=3), head=wave(20, 300))
    table("weather.csv", months(60), rain=RAIN, evaporation=EVAP)


def indicators(command):
    """Those of the command, which must also be those of the command that repeats it."""
    study = loaded(command).study
    again = loaded(repeating_command(study).removeprefix("multirate ")).study
    first, second = (
        [(r.name, r.sources[0].kind, list(r.sources[0].values)) for r in s.causes.indicators]
        for s in (study, again)
    )
    assert (study.whole.name, first) == (again.whole.name, second)
    return study.whole.name, {name: values for name, _, values in first}


def test_different_series_stop_the_command_and_the_options_are_named(capsys):
    assert multirate("well.csv weather.csv --report a.json") == 1
    error = capsys.readouterr().err
    assert all(option in error for option in ("--indicator", "--batch", "--network", "--join"))
    assert not Path("a.json").exists()
    joined = loaded("well.csv weather.csv --join").study
    assert (
        len(loaded(repeating_command(joined).removeprefix("multirate ")).study.whole.sources) == 2
    )


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ("--indicator weather.csv:rain", {"rain": RAIN}),
        ("--indicators weather.csv:evap", {"evaporation": EVAP}),
        (
            "--indicator weather.csv:rain --indicator weather.csv:evap",
            {"rain": RAIN, "evaporation": EVAP},
        ),
        (
            "weather.csv --indicator weather.csv --indicator-option 1 series=evap "
            "--indicator-option 1 kind=mean --indicator-option 1 name=E",
            {"E": EVAP},
        ),
    ],
)
def test_a_file_gives_indicators(options, wanted):
    expected = {name: list(values) for name, values in wanted.items()}
    assert indicators(f"well.csv {options}") == ("head", expected)


@pytest.mark.parametrize(("named", "target"), [("rain", "evaporation"), ("evap", "rain")])
def test_a_column_that_is_an_indicator_is_not_the_target(named, target):
    assert indicators(f"weather.csv --indicator {named}")[0] == target


def test_a_column_is_joined_over_the_parts_and_files_that_follow_on_are_one_indicator():
    for name, rows in (("a", slice(30)), ("b", slice(30, 60))):
        table(f"{name}.csv", months(60)[rows], rain=RAIN[rows], evaporation=EVAP[rows])
    assert indicators("a.csv b.csv --series evap --indicator rain")[1] == {"rain": list(RAIN)}
    both = "--indicator a.csv:rain --indicator b.csv:rain"
    assert indicators(f"well.csv {both}")[1] == {"rain": list(RAIN)}


def test_two_loggers_of_one_name_stay_two():
    table("east/log.csv", months(60), level=RAIN)
    table("west/log.csv", months(60), level=RAIN + 0.25)
    found = indicators("well.csv --indicator east/log.csv --indicator west/log.csv")[1]
    assert found == {"level": list(RAIN), "level (2)": list(RAIN + 0.25)}


def test_the_datas_options_answer_an_indicators_question_but_do_not_describe_it(capsys):
    table("twice.csv", ["2015-01-01", *months(60)], rain=np.r_[1, RAIN])
    assert multirate("well.csv --indicator twice.csv --report a.json") == 1
    assert "--indicator-option 1 duplicates=first" in capsys.readouterr().err
    study = loaded("well.csv --indicator twice.csv --duplicates first --kind mean").study
    assert [source.kind for source in study.causes.indicators[0].sources] == ["sum"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--indicator snow", "No one series is called “snow”"),
        ("--indicator head", "is the series that is analysed"),
        ("--indicator gone.csv", "gone.csv"),
        ("--indicator weather.csv:snow", "snow"),
        ("--indicator weather.csv --indicator-option 2 kind=mean", "no indicator file 2"),
        ("--indicator weather.csv --indicator-option 1 kind=wet", "give one of auto, reading"),
        ("--indicator weather.csv --report weather.csv", "is a source"),
    ],
)
def test_a_refusal_says_why(options, words, capsys):
    assert multirate(f"well.csv {options} --report a.json") == 1
    assert words in capsys.readouterr().err
