"""The import dialog and the sources panel, as a user drives them."""

import threading

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from gui.dialogs.importing import ImportDialog, preview

QUARTERS = "Quarter,Visits\n" + "".join(
    f"{q},{300 + q.ordinal % 7}\n" for q in pd.period_range("2001Q1", periods=12, freq="Q")
)
MONTHS = "A title\nMonth;Visits;Rain\n" + "".join(
    f"{m:%m/%Y};{100 + m.month % 5 if m.month != 4 else 'n/a'};{m.month % 7},5\n"
    for m in pd.date_range("2004-01", periods=24, freq="MS")
)


@pytest.fixture
def user(window, settle, tmp_path, qtbot, monkeypatch):
    """No fit runs: these tests end where the record is loaded."""
    start = window.jobs.start

    def only_ours(channel, *arguments, **keywords):
        if channel in ("import", "open", "sources"):
            start(channel, *arguments, **keywords)

    monkeypatch.setattr(window.jobs, "start", only_ours)

    class User:
        def choose(self, *texts, add=False):
            paths = [tmp_path / f"part {len(text)}.csv" for text in texts]
            for path, text in zip(paths, texts, strict=True):
                path.write_text(text, encoding="utf-8")
            window.open_paths(paths, add=add)
            settle()
            return next((d for d in window.findChildren(ImportDialog) if d.isVisible()), None)

        def click(self, button):
            button.click()
            settle()

        def open(self, *texts, add=False):
            self.click(self.choose(*texts, add=add).open_button)
            return window.workspace.sources

        def pick(self, box, text):
            box.setCurrentIndex(index := box.findText(text))
            assert index >= 0
            box.activated.emit(index)
            settle()

        def type(self, line, text):
            line.setText(text)
            line.editingFinished.emit()
            settle()

        @property
        def record(self):
            return window.document.study.loaded

    return User()


def test_clear_files_need_one_click(user, window, qtbot, settle):
    dialog = user.choose(MONTHS, QUARTERS)
    assert dialog.summary.text() == (
        "12 totals every 3 months and 22 totals every month, from Jan 2001 to Dec 2005."
    )
    assert dialog.choices.fields["separator"].currentText() == "Semicolon (auto)"
    assert "Left out: 2 rows with no value (the first on line 6)." in dialog.notes.text()
    fates = [line.fate for line in dialog.preview.parts[0].lines[:6]]
    assert fates == ["unused", "names", "read", "read", "read", "left out"]
    assert " 6 04/2004;n/a;4,5" in dialog.text.toPlainText()
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    settle()
    study = window.document.study
    assert (len(study.whole.sources), len(study.origins)) == (2, 2)
    assert [other.name for other in study.others] == ["Rain"]


def test_reading_is_off_the_windows_thread(user, monkeypatch):
    threads, real = [], preview.file_bytes
    monkeypatch.setattr(
        preview, "file_bytes", lambda path: threads.append(threading.current_thread()) or real(path)
    )
    user.open(QUARTERS)
    assert threads and threading.main_thread() not in threads


def test_a_guess_can_be_changed_and_is_kept_with_the_file(user, window):
    dialog = user.choose(MONTHS)
    user.pick(dialog.choices.fields["series"], "Rain")
    user.pick(dialog.choices.fields["kind"], "Means")
    user.type(dialog.choices.fields["base_step"], "soon")
    assert "“soon” is not a length of time" in dialog.question.text()
    assert not dialog.open_button.isEnabled()
    user.type(dialog.choices.fields["base_step"], "1 day")
    user.click(dialog.open_button)
    assert (user.record.name, user.record.sources[0].widths[0]) == ("Rain", 31)
    assert window.document.study.origins[0].choices["kind"] == "mean"


def test_all_parts_follow_the_series_chosen_in_the_first(user):
    later = MONTHS.replace("/2004", "/2006").replace("/2005", "/2007") + "\n"
    dialog = user.choose(MONTHS, later)
    user.pick(dialog.choices.fields["series"], "Rain")
    assert [part.reading.record.name for part in dialog.preview.parts] == ["Rain", "Rain"]
    assert len(dialog.preview.record.sources[0].values) == 48


def test_an_open_question_is_asked(user):
    dialog = user.choose("Date,Level\n01/02/2020,1\n01/03/2020,2\n01/04/2020,4\n")
    assert "Line 2 has “01/02/2020”" in dialog.question.text()
    assert [button.text() for button in dialog.answers] == ["Day first", "Month first"]
    assert not dialog.open_button.isEnabled()
    user.click(dialog.answers[1])
    user.click(dialog.open_button)
    assert user.record.grid.label(0) == "2 Jan 2020"


def test_a_bad_file_or_cancel_leaves_what_was_loaded(user, window):
    user.open(QUARTERS)
    loaded = user.record
    assert user.choose(" ") is None
    assert window.message.label.text() == "part 1.csv: It is empty."
    user.choose(MONTHS).reject()
    assert user.record is loaded


def test_a_pasted_table(user, window, settle):
    QGuiApplication.clipboard().setText(QUARTERS.replace(",", "\t"))
    window.entries["Paste data"].trigger()
    settle()
    user.click(window.findChild(ImportDialog).open_button)
    assert (user.record.name, user.record.length) == ("Visits", 12)
    assert window.document.modified


def test_an_added_file_can_be_undone(user, window):
    user.open(QUARTERS)
    panel = user.open(MONTHS, add=True)
    assert [card.use.box.text() for card in panel.cards] == ["Quarterly", "Monthly"]
    window.document.undo()
    assert len(panel.cards) == len(window.document.study.origins) == 1


def test_the_panel_changes_what_a_source_means(user):
    card = user.open(QUARTERS, MONTHS).cards[1]
    user.type(card.noise.line, "2.5")
    user.click(card.use.box)
    assert (user.record.sources[1].noise, len(user.record.active)) == (2.5, 1)
    user.pick(card.kind.box, "Rolling means")
    user.type(card.span.line, "5 months")
    user.click(card.centred.box)
    assert (user.record.sources[1].filter, user.record.sources[1].ahead) == ((0.2,) * 5, 2)
    user.pick(card.kind.box, "Filtered")
    assert card.weights.isVisible()
    user.type(card.weights.line, "1/4, 1/2, 1/4")
    assert (user.record.sources[1].filter, user.record.sources[1].ahead) == ((0.25, 0.5, 0.25), 1)
    user.pick(card.kind.box, "Readings")
    assert (user.record.sources[1].kind, card.weights.isVisible()) == ("point", False)


def test_the_panel_refuses_what_is_impossible(user):
    panel = user.open(QUARTERS)
    before = user.record
    for editor, text in (panel.step, "1 year"), (panel.cards[0].noise, "-1"), (panel.seasons, "x"):
        user.type(editor.line, text)
        assert editor.error.text()
    assert user.record is before
    user.type(panel.step.line, "1 month")
    assert (user.record.length, panel.step.error.text()) == (36, "")


def test_the_panel_says_how_far_stamps_moved(user):
    rows = "".join(f"2020-01-01 {h:02}:0{2 * (h == 5)},{h * 7 % 11}\n" for h in range(24))
    card = user.open("Time,Level\n" + rows).cards[0]
    assert "Stamps moved up to 2 minutes" in card.remarks.text()


EXPORTS = "Month,Exports\n" + "".join(
    f"{m},{9000 + m.ordinal % 11}\n" for m in pd.period_range("2001-01", periods=48, freq="M")
)


def indicators(window):
    return [record.name for record in window.document.study.causes.indicators]


def test_different_series_are_a_question_and_the_rest_become_indicators(user, window):
    dialog = user.choose(EXPORTS, QUARTERS, MONTHS)
    assert "different series: their names differ" in dialog.casting.question.text()
    assert not dialog.open_button.isEnabled()
    user.pick(dialog.casting.target, "Visits")
    assert dialog.summary.text().startswith("Visits: 12 totals every 3 months and 22 totals")
    user.click(dialog.open_button)
    study = window.document.study
    assert (user.record.name, indicators(window)) == ("Visits", ["Exports"])
    assert [(o.series, o.beside) for o in study.origins] == [
        *[("Visits", False)] * 2,
        ("Exports", True),
    ]


def test_an_indicator_can_be_declined_or_the_series_joined(user, window, settle):
    dialog = user.choose(EXPORTS, QUARTERS)
    user.pick(dialog.casting.target, "Visits")
    dialog.casting.indicators.item(0).setCheckState(Qt.CheckState.Unchecked)
    settle()
    user.click(dialog.open_button)
    assert (user.record.name, len(window.document.study.origins), indicators(window)) == (
        "Visits",
        1,
        [],
    )
    dialog = user.choose(EXPORTS, QUARTERS)
    user.pick(dialog.casting.target, "All of them, joined as one series")
    user.click(dialog.open_button)
    assert (len(user.record.to_frame()), indicators(window)) == (60, [])


def test_a_different_series_is_added_as_an_indicator(user, window):
    user.open(QUARTERS)
    before = user.record
    user.open(EXPORTS, add=True)
    assert user.record is before and indicators(window) == ["Exports"]
    window.document.undo()
    assert indicators(window) == []


def test_the_kind_shown_is_the_one_in_force(user):
    quarters, months = (text.replace("Visits", "Seen") for text in (QUARTERS, MONTHS))
    dialog = user.choose(months)
    assert dialog.choices.fields["kind"].currentText() == "Means (auto)"
    dialog.reject()
    assert user.choose(months, quarters).choices.fields["kind"].currentText() == "Totals (auto)"


def test_a_mistyped_year_is_a_question_and_bounds_are_shown(user):
    dialog = user.choose(QUARTERS.replace("2001Q1,30", "1901Q1,<30"))
    assert [button.text() for button in dialog.answers] == [
        "Correct the year",
        "Leave it out",
        "It is right",
    ]
    user.click(dialog.answers[0])
    model = dialog.table.model()
    assert [model.index(0, column).data() for column in (0, 2)] == ["1 Jan 2001", "<305"]
