"""Files as lists of sites, and what the sites of a project share."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine import MultirateError
from engine.inference.settings import FitSettings
from engine.records.options import ReadOptions
from engine.work import finish
from gui.analysis.network import NetworkSettings
from gui.analysis.sites import load_sites
from gui.document import Document

NAMES = ["North", "Mill", "Quarry"]


@pytest.fixture
def wide():
    values = np.random.default_rng(0).normal(10, 1, (60, 3)).round(2)
    return pd.DataFrame(values, pd.date_range("2020-01-01", periods=60, name="date"), NAMES)


def loaded(*places, **options):
    return finish(load_sites(places, ReadOptions(**options)))


def assert_holds(project, wide):
    assert sorted(project.names) == sorted(wide)
    for name, site in zip(project.names, project.sites, strict=True):
        assert site.whole.to_frame()["value"].tolist() == wide[name].tolist()


def test_a_wide_file(wide, tmp_path):
    wide.to_csv(tmp_path / "wells.csv")
    assert_holds(project := loaded(tmp_path / "wells.csv"), wide)
    assert project.title == "wells"


def test_a_long_table_gives_one_measure_at_each_site(wide, tmp_path):
    long = wide.melt(var_name="site", value_name="level", ignore_index=False)
    long.assign(temperature=long["level"] + 5).to_csv(tmp_path / "long.csv")
    assert_holds(loaded(tmp_path / "long.csv", series="level"), wide)
    assert len(loaded(tmp_path / "long.csv").sites) == 3


def test_a_folder_with_a_file_for_each_site_and_a_bad_one(wide, tmp_path):
    for name in wide:
        pd.DataFrame({"level": wide[name], "temp": wide[name] * 2}).to_csv(tmp_path / f"{name}.csv")
    (tmp_path / "Broken.csv").write_text("nothing here\n")
    assert_holds(project := loaded(tmp_path, series="level"), wide)
    assert [site.name for site in project.unread] == ["Broken"]


def test_wide_files_that_follow_one_another_are_parts_of_the_same_sites(wide, tmp_path):
    wide[:30].to_csv(tmp_path / "first.csv")
    wide[30:].to_csv(tmp_path / "second.csv")
    assert_holds(loaded(tmp_path), wide)


def test_one_series_is_no_network(wide, tmp_path):
    wide[["Mill"]].to_csv(tmp_path / "one.csv")
    with pytest.raises(MultirateError, match="at least two sites"):
        loaded(tmp_path / "one.csv")


def test_sites_share_the_question_and_keep_their_own_corrections(application, wide, tmp_path):
    wide.to_csv(tmp_path / "wells.csv")
    document = Document()
    document.load(loaded(tmp_path / "wells.csv"), Path("a.multirate"))
    document.select(1)
    assert not (document.modified or document.undo_text)
    document.set(FitSettings(seed=1), "Seed")
    document.set(NetworkSettings(budget=9), "Budget")
    name = document.study.whole.name
    document.set_record(replace(document.study.whole, name="level"), "Add a file")
    sites = document.project.sites
    assert [site.settings(FitSettings).seed for site in sites] == [0, 1, 0]
    assert [site.settings(NetworkSettings).budget for site in sites] == [9, 9, 9]
    assert document.study.whole.name == name
    document.select(2)
    for _ in range(3):
        document.undo()
    assert (document.project.current, document.modified) == (1, False)
