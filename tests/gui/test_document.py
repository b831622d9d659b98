"""Undo, redo and what counts as unsaved."""

from dataclasses import replace
from pathlib import Path

import pytest

from engine.inference.settings import FitSettings
from gui.analysis.study import Origin
from gui.document import UNDO_LIMIT, Document


@pytest.fixture
def document(application, record):
    document = Document()
    document.open(record, [Origin("a.csv", "0")])
    return document


def seed(document):
    return document.study.settings(FitSettings).seed


def test_undo_and_redo_retrace_changes_and_the_saved_state(document):
    document.set(FitSettings(seed=1), "One")
    document.mark_saved(document.project, Path("a.multirate"))
    document.set(FitSettings(seed=2), "Two")
    assert (document.modified, document.undo_text) == (True, "Two")
    document.undo()
    assert (seed(document), document.modified, document.redo_text) == (1, False, "Two")
    document.undo()
    assert (seed(document), document.modified, document.undo_text) == (0, True, "")
    document.redo()
    document.set(FitSettings(seed=3), "Three")
    assert document.redo_text == ""


def test_a_gesture_is_undone_in_one_step(document):
    for value in (1, 2, 3):
        document.set(FitSettings(seed=value), "Slide", gesture=True)
    document.undo()
    assert seed(document) == 0


def test_the_history_is_bounded(document):
    for value in range(1, UNDO_LIMIT + 11):
        document.set(FitSettings(seed=value), "Change")
    while document.undo_text:
        document.undo()
    assert seed(document) == 10


def test_data_from_no_file_are_unsaved_work(document, record):
    assert not document.modified
    document.open(record)
    assert document.modified


def test_undo_keeps_rows_that_have_arrived_since(document, record):
    document.set(FitSettings(seed=1), "One")
    longer = replace(record)
    document.grow(lambda project: project.with_study(project.study.with_record(longer)))
    document.undo()
    assert (seed(document), document.study.loaded) == (0, longer)
