"""A doubt that could change an answer stands beside it, in the window and in reports."""

import numpy as np
import pytest

from engine import Record
from engine.inference.settings import FitSettings
from engine.work import finish
from gui.analysis.catalogue import ReportSettings
from gui.analysis.causes import CauseSettings
from gui.analysis.study import Selection, Study
from gui.report.answers import answers_work


@pytest.fixture
def shifted():
    values = np.random.default_rng(0).normal(size=120) + 12 * (np.arange(120) >= 70)
    return Record.from_arrays(np.arange(120), values)


def reported(study, *keys):
    answers = finish(answers_work(study.with_settings(ReportSettings(keys))))
    return {section.key: " ".join(answer.doubts) for section, answer in answers}


def test_each_report_section_has_the_doubt_in_its_own_terms(shifted):
    doubts = reported(Study(shifted), "data", "spectrum", "forecast", "explore")
    assert all("level shift at step 70" in text for text in doubts.values())
    assert [key for key, text in doubts.items() if "Unlike the fit" in text] == ["explore"]


def test_a_marked_shift_is_a_doubt_only_where_it_is_not_set_aside(shifted):
    marked = Study(shifted).with_settings(CauseSettings(level_shifts=("70",)))
    doubts = reported(marked, "spectrum", "explore")
    assert not doubts["spectrum"]
    assert "level shift at step 70" in doubts["explore"]


def test_the_window_shows_a_doubt_until_its_cause_is_left_out(window, settle, shifted):
    window.open_record(shifted)
    for key in ("data", "spectrum", "likelihood"):
        doubts = window.show_section(key).view.doubts
        settle()
        assert doubts.isVisible()
        assert "level shift at step 70" in doubts.text()
    window.document.set(Selection(end="69"), "Limit the range")
    settle()
    assert not doubts.isVisible()


def test_the_data_page_says_when_its_own_choice_stops_the_fit(window, settle, record):
    window.open_record(record)
    doubts = window.show_section("data").view.doubts
    window.document.set(FitSettings(lower_bound=50), "Set a bound")
    settle()
    assert "cannot be fitted" in doubts.text()
    window.document.undo()
    assert not doubts.isVisible()
