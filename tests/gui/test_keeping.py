"""Unsaved work is not lost by quitting, by a failed save or by a crash."""

import shutil

import pytest
from PySide6.QtWidgets import QAbstractButton, QMessageBox

from benchmarks.driving import saving_to
from engine.inference.settings import FitSettings
from gui.analysis.study import Study
from gui.storage.preferences import home, recent_files
from gui.storage.projects import open_project
from gui.storage.recovery import abandoned

Button = QMessageBox.StandardButton
CHANGED = FitSettings("linear-bayes", seed=3)


@pytest.fixture(autouse=True)
def unsaved(window, record):
    window.open_study(Study(record).with_settings(FitSettings("linear-bayes")))
    window.document.set(CHANGED, "Change")


def test_cancelling_the_prompt_keeps_the_work_open(window, settle):
    window.project.ask_to_save = lambda: Button.Cancel
    window.open_example("sunspots")
    settle()
    assert not window.close()
    assert window.document.study.settings(FitSettings) == CHANGED


def test_saving_at_the_prompt_finishes_before_the_window_closes(window, tmp_path):
    window.project.ask_to_save = lambda: Button.Save
    with saving_to(path := tmp_path / "work.multirate"):
        assert window.close()
    assert open_project(path).settings(FitSettings) == CHANGED
    assert recent_files() == [[path]]


def test_a_failed_save_keeps_the_window_open(window, tmp_path):
    window.project.ask_to_save = lambda: Button.Save
    with saving_to(tmp_path / "gone" / "work.multirate"):
        assert not window.close()
    assert "no folder" in window.message.label.text() and window.document.modified


def test_a_crash_leaves_a_copy_that_the_start_page_offers(window, settle):
    settle(lambda: list(home().glob("recovery/*.multirate")))
    assert not abandoned()  # its window still runs
    (own,) = home().glob("recovery/*.multirate")
    shutil.copy(own, own.with_stem("crashed"))
    window.entries["Close"].trigger()
    (link,) = (b for b in window.start.findChildren(QAbstractButton) if "Recover" in b.text())
    link.click()
    settle()
    assert window.document.study.settings(FitSettings) == CHANGED and window.document.modified
    window.close()
    assert not list(home().glob("recovery/*"))


def test_a_copy_that_cannot_be_kept_is_mentioned_once(window, settle):
    home().mkdir(exist_ok=True)
    (home() / "recovery").touch()
    told = []
    window.jobs.failure.connect(told.append)
    for _ in range(2):
        window.project.recovery.keep()
        settle(lambda: not window.jobs.running("recovery"))
    assert [text.startswith("No copy of unsaved work") for text in told] == [True]
