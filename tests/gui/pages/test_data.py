from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from engine import Record
from engine.inference.causes import Causes, FittedShock, Shock
from engine.work import finish
from gui.analysis.causes import CauseSettings
from gui.analysis.section import Click, Drag
from gui.analysis.study import Selection, Study
from gui.pages.data import explore, overview
from gui.pages.data.explore import ExploreSettings
from gui.plots.figure import Points


def shown(study):
    return finish(overview.answer(study))


def test_the_lead_counts_each_rate(record):
    lead = shown(Study(record)).lead
    assert lead.startswith("From step 0 to step 99: ")
    assert "readings 2 steps apart and " in lead


def test_a_click_leaves_a_total_out_and_another_brings_it_back():
    study = Study(Record.from_arrays(np.r_[2:30:3], np.arange(10.0), 3, "sum"))

    def click(study, name):
        return study.with_settings(
            overview.on_click(study, shown(study), Click("Series", 7, 0, (name, 0, 7.0, 0.0)))
        )

    less = click(study, study.whole.sources[0].name)
    np.testing.assert_array_equal(less.record.sources[0].values, [0, 1, *range(3, 10)])
    assert len(less.whole.sources[0].values) == 10
    assert "leaves out 1 value" in shown(less).notes[-1]
    assert click(less, overview.EXCLUDED).record is study.whole


def test_an_empty_range_keeps_the_plot_so_that_it_can_be_widened(record):
    study = Study(record)
    study = study.with_settings(overview.on_drag(study, None, Drag("range", 2.2, 3.8)))
    assert "holds no values" in shown(study).lead
    assert shown(study).figures
    assert overview.on_drag(study, None, Drag("range", -5, 200)) == Selection()


def test_the_verdict_allows_for_the_season_and_follows_the_transform():
    walk = np.cumsum(np.random.default_rng(1).normal(size=300))
    values = walk + 20 * np.sin(np.arange(300) * np.pi / 6)
    study = Study(Record.from_arrays(np.arange(300), values, period=12))
    plain = finish(explore.answer(study))
    assert plain.lead.startswith("Apart from its season of 12 steps, the series is not stationary")
    changes = replace(ExploreSettings().series, deseason=True, difference=True)
    after = finish(explore.answer(study.with_settings(ExploreSettings(changes))))
    assert after.lead.startswith("The series looks stationary")
    assert abs(after.results["acf"][0]) < 0.15


@pytest.mark.parametrize("smoother", explore.SMOOTHERS)
def test_only_linear_smoothers_have_a_response(record, smoother):
    study = Study(record).with_settings(ExploreSettings(smoother=smoother, window="10"))
    tabs = {figure.tab for figure in finish(explore.answer(study)).figures}
    assert ("Response" in tabs) == (smoother not in ("median", "none"))


def test_the_window_plays_no_part_without_a_smoother(record):
    chosen = ExploreSettings(smoother="none", window="0.1")
    assert finish(explore.answer(Study(record).with_settings(chosen))).figures


def with_found(study, *shocks):
    fit = SimpleNamespace(shocks=shocks, bounds=(0, np.inf), causes=Causes(), forms={})
    return replace(study, fitted=fit)


def chosen(study, label, start, end):
    offers = overview.offers(study, shown(study), start, end)
    return study.with_settings(next(o.settings for o in offers if o.label.startswith(label)))


def test_found_shocks_are_named_with_their_dates(record):
    answer = shown(with_found(Study(record), FittedShock(10, 14, -3.0), FittedShock(50, None, 2.0)))
    texts = [getattr(layer, "text", "") for layer in answer.figures[0].layers]
    assert [*filter(None, texts)] == ["Shock: step 10 to step 14", "Level shift: step 50"]
    assert answer.tables[-1].columns[2].values == [-3.0, 2.0]


def test_a_found_shock_is_moved_or_dismissed_by_dragging(record):
    study = with_found(Study(record), FittedShock(10, 14, -3.0), FittedShock(50, None, 2.0))

    def dropped(*drag):
        causes = study.with_settings(overview.on_drag(study, shown(study), Drag(*drag))).causes
        return causes.shocks, causes.dismissed

    assert dropped("shock 0", 9.5, 20.2) == ((Shock(10, 20),), (Shock(10, 14),))
    assert dropped("shock 0", 120, 125) == ((), (Shock(10, 14),))
    assert dropped("shock 1", 59.5, 59.5) == ((Shock(60),), (Shock(50, 50),))
    assert dropped("shock 1", -8, -8) == ((), (Shock(50, 50),))


def test_a_selected_span_is_marked_dismissed_left_out_and_brought_back(record):
    marked = chosen(Study(record), "Mark as a shock", 9.6, 20.4)
    assert marked.causes.shocks == (Shock(10, 20),)
    assert chosen(marked, "Mark a level", 4.5, 30).causes.shocks == (Shock(10, 20), Shock(5))
    dismissed = chosen(marked, "Dismiss", 12.2, 12.4)
    assert (dismissed.causes.shocks, dismissed.causes.dismissed) == ((), (Shock(10, 20),))
    assert chosen(dismissed, "Look for", 0, 30).causes == Causes()
    less = chosen(Study(record), "Leave", 84.5, 200)
    assert less.record.length == 85
    assert chosen(less, "Bring", 0, 99).record is record
    assert not overview.offers(less, shown(less), 150, 200)


def test_nothing_is_offered_while_no_source_is_in_use(record):
    unused = replace(record, sources=tuple(replace(s, enabled=False) for s in record.sources))
    assert overview.offers(Study(unused), shown(Study(record)), 10, 20) == []


def test_bounds_are_drawn_and_summarised_as_bounds():
    values, sides = [0.05, 0.3, 0.05, 0.05, 0.2, 9.0, 0.4], [0, 0, -1, -1, 0, 1, 0]
    study = Study(Record.from_arrays(range(7), values, censored=sides))
    answer = shown(study)
    assert answer.lead.endswith("with 2 below a limit and 1 above a limit.")
    assert [column.text(0) for column in answer.tables[0].columns[-2:]] == ["<0.05", ">9"]
    points = {p.symbol: p for p in answer.figures[0].layers if isinstance(p, Points)}
    drawn = {symbol: layer.x.tolist() for symbol, layer in points.items()}
    assert drawn == {"circle": [0, 1, 4, 6], "below": [2, 3], "above": [5]}
    clicked = overview.on_click(
        study, answer, Click("Series", 5, 9, (points["above"].name, 0, 5, 9))
    )
    assert 5 not in study.with_settings(clicked).record.sources[0].times


def test_explore_sees_no_trend_in_a_falling_limit():
    truth = np.exp(np.random.default_rng(0).normal(-3.2, 0.5, 300))
    limits = np.repeat([0.06, 0.02], 150)
    values, sides = np.maximum(truth, limits), -(truth < limits).astype(int)
    bounded, plain = (
        finish(explore.answer(Study(Record.from_arrays(range(300), values, censored=censored))))
        for censored in (sides, None)
    )
    assert "looks stationary" in bounded.lead
    assert "not stationary" in plain.lead


class Mouse:
    """Works the Data page's plot, in the units of its axes."""

    def __init__(self, window, settle, qtbot):
        self.view, self.settle, self.qtbot = window.show_section("data"), settle, qtbot
        settle()
        (self.plot,) = self.view.view.plots

    def pixel(self, x, y=0):
        return self.plot.mapFromScene(self.plot._box.mapViewToScene(QPointF(x, y)))

    def drag(self, start, end):
        port, qtbot = self.plot.viewport(), self.qtbot
        qtbot.wait(25)
        qtbot.mouseMove(port, self.pixel(start))
        qtbot.mousePress(port, Qt.MouseButton.LeftButton, pos=self.pixel(start))
        for x in np.linspace(start, end, 4)[1:]:
            qtbot.wait(25)  # pyqtgraph drops moves that come too close together
            qtbot.mouseMove(port, self.pixel(x))
        qtbot.mouseRelease(port, Qt.MouseButton.LeftButton, pos=self.pixel(end))
        self.settle()


def test_the_mouse_excludes_a_value_and_limits_the_range(window, settle, record, qtbot):
    window.open_record(record)
    mouse = Mouse(window, settle, qtbot)
    place = mouse.pixel(20, record.sources[0].values[10])
    qtbot.mouseClick(mouse.plot.viewport(), Qt.MouseButton.LeftButton, pos=place)
    settle(lambda: window.document.study.settings(Selection).excluded)
    settle()
    assert 20 not in window.document.study.record.sources[0].times
    mouse.drag(-0.5, 29.5)
    assert mouse.view.lead.text().startswith("From step 30 to step 99")
    assert window.document.study.whole is record


def test_the_mouse_marks_a_shock_and_slides_it(window, settle, record, qtbot):
    window.open_record(record)
    mouse = Mouse(window, settle, qtbot)
    mouse.drag(39.5, 50.5)
    menu = QApplication.activePopupWidget()
    menu.actions()[0].trigger()
    menu.close()
    settle()
    assert window.fitter.fit.causes.shocks == (Shock(40, 50),)
    mouse.drag(45, 65)
    assert window.fitter.fit.causes.shocks == (Shock(60, 70),)
    window.document.undo()
    assert window.document.undo_text == "Mark as a shock"


def test_explore_sees_visits_that_stray_by_a_step_at_their_own_rate():
    rng = np.random.default_rng(0)
    times = 2 * np.arange(200) + (rng.random(200) < 0.25)
    answer = finish(explore.answer(Study(Record.from_arrays(times, rng.normal(size=200)))))
    assert len(answer.tables[0]) == 200


def test_a_right_click_dismisses_a_level_shift(window, settle, record, qtbot):
    window.open_study(Study(record).with_settings(CauseSettings(level_shifts=("60",))))
    mouse = Mouse(window, settle, qtbot)
    place = mouse.pixel(59.5)
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, mouse.plot.mapToGlobal(place))
    QApplication.sendEvent(mouse.plot.viewport(), event)
    menu = QApplication.activePopupWidget()
    next(a for a in menu.actions() if a.text() == "Dismiss this level shift").trigger()
    menu.close()
    assert window.document.study.causes == Causes(dismissed=(Shock(60, 60),))
