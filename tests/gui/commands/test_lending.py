"""A project given with new data: the same series, with every choice kept."""

import zipfile
from pathlib import Path

import numpy as np
import pytest

from gui.analysis.study import Selection
from tests.gui.commands.shell import loaded, months, multirate, table, wave

FLOW, HEAT = wave(48, 400), wave(48, 9, 1)


def save(options=""):
    table("old.csv", months(36), temperature=HEAT[:36], flow=FLOW[:36])
    chosen = "--series flow --kind total --source 1 noise=5 --seasons '6 months' --cost-sample 7"
    assert multirate(f"old.csv {chosen} {options} --report p.multirate") == 0


def choices(record):
    (source,) = record.sources
    return source.kind, source.noise, record.seasons, list(source.values)


@pytest.mark.parametrize(
    "columns",
    [
        {"temperature": HEAT, "flow": FLOW},
        {"wind": HEAT + 1, "flow": FLOW, "temperature": HEAT},
        {"temperature": HEAT, "discharge": FLOW},
        {"flow": FLOW},
    ],
)
def test_the_series_is_found_wherever_it_now_stands(columns):
    save()
    table("new.csv", months(48), **columns)
    study = loaded("p.multirate new.csv").study
    assert choices(study.whole) == ("sum", 5, (6,), list(FLOW))
    assert study.chosen == loaded("p.multirate").study.chosen
    assert study.whole.notes == ()


def test_later_values_are_found_under_another_spelling():
    save()
    table("new.csv", months(48)[36:], temperature=HEAT[36:], FLOW=FLOW[36:])
    (source,) = loaded("p.multirate new.csv").study.whole.sources
    assert (source.kind, source.noise, list(source.values)) == ("sum", 5, list(FLOW[36:]))


def test_a_file_without_the_series_is_refused_until_one_is_chosen(capsys):
    save()
    table("new.csv", months(48), temperature=HEAT, wind=HEAT + 1)
    assert multirate("p.multirate new.csv --report a.multirate") == 1
    assert "none is “flow”. Choose one with --series" in capsys.readouterr().err
    record = loaded("p.multirate new.csv --series wind").study.whole
    assert (record.sources[0].noise, record.seasons) == (0, (12,))
    assert "only its pages' settings" in record.notes[0]


def test_options_come_before_the_projects_choices():
    save()
    table("new.csv", months(48), flow=FLOW)
    record = loaded("p.multirate new.csv --kind mean --source 1 noise=2").study.whole
    assert choices(record)[:2] == ("mean", 2)


def test_a_saved_range_that_hides_new_rows_is_pointed_out():
    save("--start 2015-06 --end 2017-10")
    table("new.csv", months(48), flow=FLOW)
    assert "leaves out 12 new values" in loaded("p.multirate new.csv").study.whole.notes[0]
    assert loaded("p.multirate new.csv --end ''").study.whole.notes == ()


def test_how_the_file_was_read_is_kept_unless_it_no_longer_suits():
    values = np.r_[FLOW[:20], 77, FLOW[21:]]
    table("old.csv", months(36), flow=values[:36])
    assert multirate("old.csv --missing 77 --time-column date --report p.multirate") == 0
    table("new.csv", months(48), flow=values)
    assert 77 not in loaded("p.multirate new.csv").study.whole.sources[0].values
    Path("new.csv").write_text(Path("new.csv").read_text().replace("date", "month"))
    assert loaded("p.multirate new.csv").study.whole.length == 48


def test_faster_new_values_are_not_averaged_and_exclusions_stay():
    save("""--excluded '[["Monthly", "2015-03-01"]]' --source 1 kind=reading""")
    weeks = np.datetime64("2018-01-01") + 7 * np.arange(30)
    table("new.csv", [*months(36), *weeks], flow=[*FLOW[:36], *wave(30, 400, 2)])
    study = loaded("p.multirate new.csv").study
    assert [len(source.values) for source in study.record.sources] == [35, 30]
    assert FLOW[2] not in study.record.sources[0].values[:4]
    assert len(study.settings(Selection).excluded) == 1


def test_indicators_come_from_the_new_file_or_are_said_to_be_old():
    table("rain.csv", months(36), rain=wave(36, 50, 2))
    save("--indicator temperature --indicator rain.csv")
    table("new.csv", months(48), temperature=HEAT, flow=FLOW)
    study = loaded("p.multirate new.csv").study
    assert [(r.name, r.length) for r in study.causes.indicators] == [
        ("temperature", 48),
        ("rain", 36),
    ]
    assert "“rain” is as the project saved it" in study.whole.notes[0]
    table("more.csv", months(48), rain=wave(48, 50, 2))
    study = loaded("p.multirate new.csv --indicator more.csv").study
    assert [r.length for r in study.causes.indicators] == [48, 48]
    assert (study.whole.notes, [path.name for path in study.paths]) == ((), ["new.csv", "more.csv"])


@pytest.mark.parametrize("use", ["", "--indicator temperature", "--mean-first-column temperature"])
def test_a_project_holds_only_the_series_in_use(use):
    save(use)
    with zipfile.ZipFile("p.multirate") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert (b"temperature" in content, HEAT[:36].tobytes() in content) == (bool(use), bool(use))
    assert FLOW[:36].tobytes() in content
