from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from engine import Record
from engine.work import finish
from gui.analysis.section import Click, Drag
from gui.analysis.study import Selection, Study
from gui.pages.data import explore, overview
from gui.pages.data.explore import ExploreSettings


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
            overview.on_click(study, shown(study), Click("", 7, 0, (name, 0, 7.0, 0.0)))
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


def test_the_mouse_excludes_a_value_and_limits_the_range(window, settle, record, qtbot):
    window.open_record(record)
    view = window.show_section("data")
    settle()
    (plot,) = view.view.plots
    port = plot.viewport()

    def pixel(x, y):
        return plot.mapFromScene(plot._box.mapViewToScene(QPointF(x, y)))

    values = record.sources[0].values
    qtbot.mouseClick(port, Qt.MouseButton.LeftButton, pos=pixel(20, values[10]))
    settle(lambda: window.document.study.settings(Selection).excluded)
    settle()
    assert 20 not in window.document.study.record.sources[0].times
    qtbot.mouseMove(port, pixel(-0.5, 0))
    qtbot.mousePress(port, Qt.MouseButton.LeftButton, pos=pixel(-0.5, 0))
    for x in (10, 20, 29.5):
        qtbot.wait(25)  # pyqtgraph drops moves that come too close together
        qtbot.mouseMove(port, pixel(x, 0))
    qtbot.mouseRelease(port, Qt.MouseButton.LeftButton, pos=pixel(29.5, 0))
    settle()
    assert view.lead.text().startswith("From step 30 to step 99")
    assert window.document.study.whole is record
