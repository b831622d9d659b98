"""The frame, by mouse and keyboard."""

import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication, QImage
from PySide6.QtWidgets import QAbstractButton, QDialog, QMessageBox, QWidget

from benchmarks.driving import saving_to
from engine.inference.settings import FitSettings
from engine.work import Progress
from gui.analysis.section import sections
from gui.analysis.study import Study
from gui.examples import EXAMPLES
from gui.theme import DARK, LIGHT, colours
from gui.window import Window

QUICK = FitSettings("linear-bayes")
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def forecast(window, settle, record):
    window.open_study(Study(record).with_settings(QUICK))
    view = window.show_section("forecast")
    window.activateWindow()
    settle()
    return view


@pytest.fixture
def slow_fit(monkeypatch):
    """Fits go on until this event is set."""
    gate, fit_work = threading.Event(), Study.fit_work

    def held(study):
        while not gate.wait(0.001):
            yield Progress(0.5, "Waiting")
        return (yield from fit_work(study))

    monkeypatch.setattr(Study, "fit_work", held)
    return gate


def test_a_click_on_an_example_gives_its_answer_and_credit(window, settle, qtbot):
    qtbot.mouseClick(window.start.examples["aliased"], Qt.MouseButton.LeftButton)
    settle()
    assert window.workspace.isVisible() and window.workspace.current.current
    assert "2.4" in window.workspace.current.lead.text()
    assert EXAMPLES["aliased"].credit in window.document.study.whole.notes


def test_dropped_files_become_one_record_and_a_recent_entry(window, settle):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in EXAMPLES["sea"].paths])
    none = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *none))
    settle(lambda: window.findChild(QDialog))
    window.findChild(QDialog).accept()
    settle()
    assert len(window.document.study.whole.sources) == 2
    window.entries["Close"].trigger()
    settle()
    links = [button.text() for button in window.start.findChildren(QAbstractButton)]
    assert "sea_quarterly.csv, sea_monthly.csv" in links


def test_a_damaged_project_is_refused_and_the_open_work_stays(window, forecast, settle, tmp_path):
    (path := tmp_path / "bad.multirate").write_text("no")
    study = window.document.study
    window.open_paths([path])
    settle()
    assert "bad.multirate is damaged" in window.message.label.text()
    assert window.message.isVisible() and window.document.study is study


def test_typing_is_checked_applied_and_undone(window, forecast, settle, qtbot):
    field, first = forecast.form.editor("threshold"), forecast.answer
    field.setFocus()
    qtbot.keyClicks(field, "high")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    assert "Enter a number" in field.parent().error.text() and not window.document.modified
    qtbot.keyClick(field, Qt.Key.Key_Escape)
    qtbot.keyClicks(field, "1.5")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    settle()
    assert window.isWindowModified() and forecast.answer is not first
    qtbot.keyClick(field, Qt.Key.Key_Z, CONTROL)
    settle()
    assert (field.text(), forecast.answer.lead) == ("", first.lead)
    assert not window.isWindowModified()


def test_cancel_says_so_and_resume_finishes(window, forecast, settle, slow_fit):
    window.document.set(replace(QUICK, seed=1), "Change")
    settle(window.progress.cancel.isVisible)
    window.progress.cancel.click()
    settle()
    assert forecast.lead.text().startswith("Stopped") and forecast.view.plots[0].stale
    slow_fit.set()
    window.progress.resume.click()
    settle()
    assert forecast.current and not forecast.view.plots[0].stale
    assert window.fitter.fit.settings.seed == 1


def test_closing_in_the_middle_of_a_fit_ends_its_thread(window, record, slow_fit, settle):
    window.open_record(record)
    assert window.jobs.running("fit") and window.close()
    settle()
    assert "fit" not in [thread.name for thread in threading.enumerate()]


def test_a_failed_fit_is_explained_on_the_page(window, forecast, settle):
    window.document.set(FitSettings(scale="log"), "Change")
    settle()
    assert "above zero" in forecast.lead.text() and not forecast.view.plots


def test_exports_of_the_plot_a_table_and_a_report(window, forecast, settle, tmp_path):
    def export(entry, name):
        with saving_to(tmp_path / name):
            window.entries[entry].trigger()
            for dialog in filter(QDialog.isVisible, window.findChildren(QDialog)):
                dialog.accept()
        settle()
        return (tmp_path / name).read_bytes()

    assert (
        QImage.fromData(export("Export plot", "a.png")).size() == forecast.view.plots[0].size() * 3
    )
    assert b"<polyline" in export("Export plot", "a.svg")
    window.entries["Copy plot"].trigger()
    settle()
    assert not QGuiApplication.clipboard().image().isNull()
    QGuiApplication.clipboard().clear()
    table = max(forecast.answer.tables, key=len)
    forecast.view.show_tab(table.tab)
    assert len(export("Export table", "a.csv").splitlines()) == len(table) + 1
    assert forecast.answer.lead in export("Export report", "a.html").decode()


def test_quitting_asks_before_it_drops_an_export(window, slow_fit, record, monkeypatch):
    window.jobs.start("export a.pdf", Study(record).fit_work(), pytest.fail)
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.No)
    assert not window.close()


def test_every_page_fits_1280_by_720_and_is_named_and_reached_by_tab(window, forecast, settle):
    for key in sections():
        view = window.show_section(key)
        window.jobs.stop()
        settle()
        assert window.size().toTuple() == (1280, 720)
        assert view.form.width() <= view.form.parentWidget().width(), key
        tabbed = [w for w in window.findChildren(QWidget) if w.isVisible() and w.isEnabled()]
        tabbed = [w for w in tabbed if w.focusPolicy() & Qt.FocusPolicy.TabFocus]
        tabbed = {w.focusProxy() or w for w in tabbed}
        for widget in tabbed:
            assert widget.accessibleName() or isinstance(widget, QAbstractButton), (key, widget)
        reached = set()
        for _ in range(len(tabbed) + 1):
            window.focusNextChild()
            reached.add(window.focusWidget())
        assert reached >= tabbed, key


def test_no_two_entries_share_a_key(window):
    keys = [key.toString() for action in window.entries.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_theme_and_layout_are_remembered(window, forecast):
    for name, expected in (("Dark theme", DARK), ("Light theme", LIGHT)):
        window.entries[name].trigger()
        assert colours() is expected
        assert forecast.view.plots[0].grab().toImage().pixelColor(1, 1).name() == expected.paper
    window.resize(790, 640)
    window.close()
    later = Window()
    assert later.height() == 640
    later.deleteLater()
