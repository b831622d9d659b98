"""What a project takes from its files when they change, and what it keeps."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine.records.combining import combine
from engine.work import finish
from gui.analysis.arrivals import arrival_work
from gui.analysis.study import Selection
from tests.gui.commands.shell import loaded, months, multirate, table, wave

LEVEL, FLOW, RAIN = wave(60, 20), wave(60, 500, 1), wave(60, 50, 2)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def followed(project):
    arrival = finish(arrival_work(project, {}))
    assert (arrival.problems, arrival.rewritten) == ([], False)
    return arrival.taken_by(project)


def values(record):
    return record.to_frame()["value"].tolist()


@pytest.mark.parametrize("option", ["", "--series 1"])
def test_a_column_that_fills_later_does_not_take_the_followed_ones_place(option):
    table("log.csv", months(40), flow=[""] * 40, level=LEVEL[:40])
    project = loaded(f"log.csv {option}")
    table("log.csv", months(60), flow=[*[""] * 40, *FLOW[40:]], level=LEVEL)
    assert values(followed(project).study.whole) == list(LEVEL)


def test_a_second_site_in_a_long_table_does_not_either():
    table("log.csv", months(40), site=["North"] * 40, value=LEVEL[:40])
    project = loaded("log.csv")
    table("log.csv", months(60) * 2, site=["East"] * 60 + ["North"] * 60, value=[*FLOW, *LEVEL])
    assert values(followed(project).study.whole) == list(LEVEL)


def test_indicators_and_regressors_follow_too_also_in_a_reopened_project():
    table("log.csv", months(40), level=LEVEL[:40], flow=FLOW[:40])
    table("rain.csv", months(40), rain=RAIN[:40])
    given = "--series level --mean-first-column flow --indicator rain.csv"
    assert multirate(f"log.csv {given} --indicator-option 1 name=R --report p.multirate") == 0
    table("rain.csv", months(50), rain=RAIN[:50])
    project = followed(before := loaded("p.multirate"))
    assert values(project.study.causes.indicators[0]) == list(RAIN[:50])
    assert project.study.loaded is before.study.loaded
    assert project.study.origins[1].sha256 != before.study.origins[1].sha256
    table("log.csv", months(60), level=LEVEL, flow=FLOW)
    assert {other.name: other.length for other in followed(project).study.others} == {
        "flow": 60,
        "R": 50,
    }


def test_every_site_follows_and_one_whose_file_is_gone_holds_up_no_other():
    for name, series in (("a", LEVEL), ("b", FLOW), ("c", RAIN)):
        table(f"wells/{name}.csv", months(40), level=series[:40])
    project = loaded("wells")
    for name, series in (("a", LEVEL), ("c", RAIN)):
        table(f"wells/{name}.csv", months(60), level=series)
    Path("wells/b.csv").unlink()
    arrival = finish(arrival_work(project, {}))
    project = arrival.taken_by(project)
    assert [(s.whole.name, s.whole.length) for s in project.sites] == [
        ("a", 60),
        ("b", 40),
        ("c", 60),
    ]
    assert project.sites[2].whole in project.sites[0].others
    assert "b.csv" in arrival.problems[0]


def excluding_60():
    table("a.csv", months(40), level=np.r_[LEVEL[:30], 60, LEVEL[31:40]])
    study = loaded("a.csv --kind mean").study
    return study.with_settings(Selection(excluded=(("Monthly", "2017-07-01"),)))


@pytest.mark.parametrize("there", [60, 21.5])
def test_an_excluded_value_stays_out_when_a_part_is_added_and_a_better_one_stays_in(there):
    study = excluding_60()
    table("b.csv", months(60)[28:], level=np.r_[LEVEL[28:30] + 0.01, there, LEVEL[31:]])
    both = combine([study.whole, loaded("b.csv --kind mean").study.whole], insist=True)
    kept = values(study.with_record(both).record)
    assert len(both.sources) == 2
    assert (60 in kept, len(kept)) == (False, 70 if there == 60 else 71)


def test_it_stays_out_on_another_base_step_and_as_another_kind():
    study = excluding_60()
    study = study.with_record(study.whole.regrid("1 day"))
    assert 60 not in values(study.record)
    study = study.with_record(
        study.whole.with_source(0, replace(study.whole.sources[0], kind="point"))
    )
    assert (60 in values(study.record), len(values(study.record))) == (False, 39)
