"""Files of every format open whole. Never write these again: they stand for what users saved."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from engine.inference.causes import Shock
from engine.inference.settings import FitSettings
from engine.records.options import ReadOptions
from gui.analysis.catalogue import check_settings
from gui.analysis.network import NetworkSettings
from gui.storage.migration import migrated_index
from gui.storage.projects import VERSION, open_project, save_project

HERE = Path(__file__).parent
SAVED = sorted(HERE.glob("format-*.multirate"))


def leaves(path):
    """Every value in the file by its place, with arrays in place of their names."""
    with zipfile.ZipFile(path) as archive:

        def walk(place, value):
            if isinstance(value, dict | list):
                for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                    yield from walk((*place, key), item)
            elif str(value).endswith(".npy"):
                yield place, np.load(archive.open(value)).tolist()
            else:
                yield place, value

        return dict(walk((), migrated_index(json.loads(archive.read("project.json")))))


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_no_saved_field_is_dropped_renamed_or_refused(path, tmp_path):
    project = open_project(path)
    for site in project.sites:
        check_settings(site)
    save_project(project, again := tmp_path / "again.multirate", private=True)
    old, new = leaves(path), leaves(again)
    migrated = {("version",), ("settings", 0, "selection", "end")}
    kept = {place: value for place, value in old.items() if place not in migrated}
    assert {place: new.get(place, "dropped") for place in kept} == kept


@pytest.mark.parametrize(
    ("name", "counts", "total", "others"),
    [
        ("settings", [47, 72], 2315.85, ["Rain (mm)", "Heat", "Wind"]),
        ("zoned", [120], 5954.2, []),
        ("ages", [38], 154.725, []),
        ("truth", [128, 24], 22.757, []),
    ],
)
def test_format_1_selects_the_values_that_the_release_did(name, counts, total, others):
    study = open_project(HERE / f"format-1-{name}.multirate").study
    assert [len(source.values) for source in study.record.sources] == counts
    assert sum(source.values.sum() for source in study.record.sources) == pytest.approx(total)
    assert [other.name for other in study.others] == others
    assert study.origins[0].series == study.whole.name


def test_format_1_keeps_its_dates_settings_and_import_choices():
    study = open_project(HERE / "format-1.multirate").study
    assert [(s.kind, len(s.values), s.values[0]) for s in study.whole.sources] == [
        ("mean", 112, 24.61),
        ("mean", 24, 24.39),
    ]
    assert study.whole.grid.label(study.whole.length - 1) == "Dec 2010"
    assert study.settings(FitSettings).seed == 7
    assert ReadOptions(**study.origins[0].choices).kind == "mean"


def test_there_is_a_file_of_each_format():
    assert {HERE / f"format-{number}.multirate" for number in range(1, VERSION + 1)} <= {*SAVED}


def test_format_2_holds_sites_with_their_bounds_shocks_indicators_and_calendar():
    project = open_project(HERE / "format-2.multirate")
    sites = dict(zip(project.names, project.sites, strict=True))
    assert (sorted(sites), project.current, project.name) == (["North", "South"], 1, "wells")
    assert [site.settings(FitSettings).seed for site in project.sites] == [0, 7]
    assert project.settings(NetworkSettings).costs == ("North: 60",)
    north = sites["North"]
    assert set(north.whole.to_frame().query("censored == -1")["value"]) == {0.6}
    assert north.settings(FitSettings).upper_bound == 50
    causes = north.causes
    assert (causes.holidays, causes.events) == ("DE", (16,))
    assert causes.shocks == (Shock(26, 29), Shock(37))
    assert [record.name for record in causes.indicators] == ["Rain (mm)"]
    assert causes.indicators == sites["South"].causes.indicators
    assert sites["South"].whole in north.others
