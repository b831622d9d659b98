"""Following a file that a logger writes."""

import numpy as np
import pytest

from engine.inference.settings import FitSettings
from engine.records.options import ReadOptions
from engine.work import finish
from gui.analysis.loading import load_files

VALUES = (100 + np.random.default_rng(0).standard_normal(80).cumsum()).round(2)
HEADER = "Time,Level\n"
ROWS = [f"2020-01-{1 + i // 24:02} {i % 24:02}:00,{value}\n" for i, value in enumerate(VALUES)]


@pytest.fixture
def logger(window, settle, tmp_path):
    """Call it with the file's new text, or None to delete it. It gives the values then shown."""
    (path := tmp_path / "log.csv").write_text("".join([HEADER, *ROWS[:60]]))
    study = finish(load_files([(path, ReadOptions())]))
    window.open_study(study.with_settings(FitSettings("linear-bayes")))
    window.show_section("forecast")
    window.entries["Follow live file"].trigger()

    def write(text):
        settle()
        path.unlink(missing_ok=True)
        if text is not None:
            path.write_text(text)
        window.follower.timer.timeout.emit()
        settle()
        return window.document.study.whole.to_frame()["value"].tolist()

    return write


def test_new_rows_update_the_page_and_a_half_written_one_waits(window, logger):
    assert logger("".join([HEADER, *ROWS[:60], ROWS[60][:-5]])) == list(VALUES[:60])
    before = window.workspace.current.answer.lead
    assert logger("".join([HEADER, *ROWS])) == list(VALUES)
    assert window.workspace.current.current and window.workspace.current.answer.lead != before
    assert not window.document.modified and not window.document.undo_text


@pytest.mark.parametrize("text", [None, "", HEADER, "\0\0\0", "".join([HEADER, *ROWS[65:]])])
def test_a_deleted_emptied_or_rotated_file_loses_nothing(window, logger, text):
    assert logger(text) == list(VALUES[:60])
    assert "keeping the data" in window.live_news.text()
    assert logger("".join([HEADER, *ROWS[:70]])) == list(VALUES[:70])


def test_corrected_values_are_taken_and_can_be_undone(window, logger):
    assert logger("".join([HEADER, "2020-01-01 00:00,7\n", *ROWS[1:60]]))[0] == 7
    window.document.undo()
    assert window.document.study.whole.sources[0].values[0] == VALUES[0]


def test_an_undone_rewrite_stays_undone_while_new_rows_still_come(window, logger):
    logger("".join([HEADER, *ROWS[:60]]))
    rewritten = [HEADER, "2020-01-01 00:00,7\n", *ROWS[1:]]
    logger("".join(rewritten[:61]))
    window.document.undo()
    assert logger("".join(rewritten[:61])) == list(VALUES[:60])
    assert logger("".join(rewritten[:71])) == list(VALUES[:70])
    assert "that was undone" in window.document.study.whole.notes[-1]
    assert logger("".join(rewritten[:71]).replace(",7\n", ",8\n"))[0] == 8


def test_a_corrected_last_value_can_be_undone_too(window, logger):
    logger("".join([HEADER, *ROWS[:60]]))
    assert logger("".join([HEADER, *ROWS[:59], "2020-01-03 11:00,7\n"]))[-1] == 7
    window.document.undo()
    assert window.document.study.whole.sources[0].values[-1] == VALUES[59]
