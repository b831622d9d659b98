"""A network from the command line."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.inference.settings import FitSettings
from tests.gui.commands.shell import loaded, months, multirate, results, rows_of, table, wave

WELLS = {name: wave(60, 10 * seed, seed) for seed, name in enumerate(["north", "south", "east"], 1)}
RAIN = {name: wave(60, 80, seed) for seed, name in enumerate(WELLS, 5)}


def values(record):
    return list(record.sources[0].values)


def test_a_plan_its_schedule_and_its_project_are_written(capsys):
    table("wells.csv", months(60), **WELLS, dry=[1, 2, *[""] * 58])
    reports = "--report a.html --report a.json --report a.csv --report a.multirate"
    assert multirate(f"wells.csv --network --method linear-bayes --jobs 1 {reports}") == 3
    plan = results("a.json")["network"]
    printed = capsys.readouterr()
    assert plan["lead"] in printed.out and "dry" in printed.err
    assert plan["results"]["intervals"].keys() == WELLS.keys()
    assert {row["Site"] for row in rows_of("a.csv")} == WELLS.keys()
    Path("wells.csv").unlink()
    assert multirate("a.multirate --jobs 1 --report b.json") == 3
    assert results("b.json")["network"] == plan
    assert values(loaded("a.multirate --site sou").study.whole) == list(WELLS["south"])


@pytest.mark.parametrize("layout", ["long", "folder"])
def test_each_site_gets_its_own_column_as_an_indicator(layout):
    if layout == "long":
        columns = {"rain": RAIN, "depth": WELLS}
        columns = {name: np.concatenate(list(each.values())) for name, each in columns.items()}
        table(place := "all.csv", months(60) * 3, site=np.repeat(list(WELLS), 60), **columns)
    else:
        place = "in"
        for name in WELLS:
            table(f"in/{name}.csv", months(60), rain=RAIN[name], depth=WELLS[name])
    for indicator, (own, other) in {"rain": (WELLS, RAIN), "depth": (RAIN, WELLS)}.items():
        project = loaded(f"{place} --network --indicator {indicator}")
        assert {
            site.whole.name: (values(site.whole), *map(values, site.causes.indicators))
            for site in project.sites
        } == {name: (list(own[name]), list(other[name])) for name in WELLS}


def test_a_wide_files_indicator_serves_all_sites_and_is_none():
    table("wells.csv", months(60), **WELLS, rainfall=RAIN["east"])
    assert multirate("wells.csv --network --indicator rain --report a.multirate") == 0
    project = loaded("a.multirate")
    assert sorted(project.names) == sorted(WELLS)
    (rain,) = {record for site in project.sites for record in site.causes.indicators}
    assert values(rain) == list(RAIN["east"])
    again = loaded("a.multirate wells.csv")
    assert (again.names, again.unread) == (project.names, ())


def test_a_networks_choices_go_to_new_data_site_by_site():
    table("old.csv", months(40), **{name: WELLS[name][:40] for name in ("north", "south")})
    given = "--source 1 noise=0.5 --seed 3 --cost-sample 9"
    assert multirate(f"old.csv --network {given} --report a.multirate") == 0
    table("new.csv", months(60), **WELLS)
    project = loaded("a.multirate new.csv")
    assert {
        s.whole.name: (s.whole.length, s.whole.sources[0].noise, s.settings(FitSettings).seed)
        for s in project.sites
    } == {"north": (60, 0.5, 3), "south": (60, 0.5, 3), "east": (60, 0, 0)}


@pytest.mark.parametrize("measure", ["rain", "depth"])
def test_a_network_takes_its_own_column_from_a_new_long_table(measure):
    columns = {"rain": RAIN, "depth": WELLS}
    stacked = {name: np.concatenate(list(each.values())) for name, each in columns.items()}
    table("all.csv", months(60) * 3, site=np.repeat(list(WELLS), 60), **stacked)
    assert multirate(f"all.csv --network --series {measure} --report a.multirate") == 0
    sites = loaded("a.multirate all.csv").sites
    assert {site.whole.name: values(site.whole) for site in sites} == {
        name: list(series) for name, series in columns[measure].items()
    }


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names.")
def test_names_that_are_not_utf_8_can_be_sites():
    folder = os.fsdecode(b"pu\xeets")
    for name, series in zip((b"a\xe9", b"b"), WELLS.values(), strict=False):
        table(f"{folder}/{os.fsdecode(name)}.csv", months(60), level=series)
    Path(folder, os.fsdecode(b"c\xe9.csv")).write_text("nothing")
    reports = "--report a.html --report a.json --report a.xlsx --report a.multirate"
    assert multirate(f"{folder} --method linear-bayes --jobs 1 {reports}") == 3
    assert loaded("a.multirate").names == [r"a\xe9", "b"]


def test_a_batchs_summary_gives_each_error_and_the_advised_interval():
    table("wells.csv", months(60), north=WELLS["north"], south=100 * WELLS["south"])
    question = "--question-aim reconstruct --question-candidates '3 months' --sections decision"
    prices = "--cost-error-size 10 --cost-error 1 --cost-sample 1 --method linear-bayes"
    assert multirate(f"wells.csv --batch out --format none --jobs 1 {question} {prices}") == 0
    rows = {row["Series"]: row for row in rows_of("out/summary.csv")}
    north, south = rows["north"], rows["south"]
    assert (north["Advised interval"], south["Advised interval"]) == ("3 months", "1 month")
    assert float(north["Error now"]) < float(north["Error as advised"]) < 2
