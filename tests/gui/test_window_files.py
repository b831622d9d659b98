"""Files through the window: nothing that the user chose is lost on the way in or out."""

import os
import sys

import numpy as np
import pytest
from openpyxl import load_workbook
from PySide6.QtWidgets import QDialog

from benchmarks.driving import open_files, saving_to
from engine.inference.settings import FitSettings
from gui.analysis.study import Selection
from gui.storage.preferences import recent_files
from gui.storage.projects import open_project
from tests.gui.commands.shell import months, table, wave

LEVEL = np.r_[wave(10, 20), 60, wave(49, 20, 1)]


@pytest.fixture
def opened(window, settle):
    def open_(path):
        open_files(window, [path])
        settle(lambda: window.document.study.loaded)
        window.document.set(FitSettings("linear-bayes"), "Fit quickly")

    return open_


def test_an_excluded_value_stays_out_when_a_file_is_added(window, settle, opened, tmp_path):
    table(tmp_path / "a.csv", months(40), level=LEVEL[:40])
    table(tmp_path / "b.csv", months(60)[36:], level=LEVEL[36:] + 0.01)
    opened(tmp_path / "a.csv")
    window.document.set(Selection(excluded=(("Monthly", "2015-11-01"),)), "Exclude")
    window.open_paths([tmp_path / "b.csv"], add=True)
    settle()
    next(filter(QDialog.isVisible, window.findChildren(QDialog))).accept()
    settle()
    values = window.document.study.record.to_frame()["value"]
    assert (len(values), values.max() < 60) == (63, True)


def test_the_whole_series_is_exported_as_a_workbook(window, settle, opened, tmp_path):
    table(tmp_path / "a.csv", months(60), level=LEVEL)
    opened(tmp_path / "a.csv")
    with saving_to(tmp_path / "a.xlsx"):
        window.entries["Export whole series"].trigger()
    settle()
    names, *rows = load_workbook(tmp_path / "a.xlsx").active.values
    assert [row[names.index("Observed")] for row in rows[:61]] == [*LEVEL, None]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names.")
def test_a_name_that_is_not_utf_8_is_opened_saved_and_remembered(window, settle, opened, tmp_path):
    table(path := tmp_path / os.fsdecode(b"caf\xe9.csv"), months(60), level=LEVEL)
    opened(path)
    assert recent_files() == [[path]]
    with saving_to(saved := tmp_path / "a.multirate"):
        window.entries["Save"].trigger()
    settle()
    assert open_project(saved).paths == [path]
    window.entries["Close"].trigger()
    assert not window.message.isVisible()
