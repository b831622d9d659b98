"""Indicators, holidays, events and spans: as settings, and in the sources panel."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QDialog, QFileDialog

from engine import Record
from engine.errors import MultirateError
from engine.inference.causes import Shock
from engine.records.grid import Grid
from gui.analysis.catalogue import check_settings
from gui.analysis.causes import CauseSettings
from gui.analysis.moments import span_steps, span_text, without_span
from gui.analysis.study import Selection, Study

MONTHS, DAYS = Grid("month", 1, 12 * 50), Grid("day", 1, 18262)  # from January 2020
HOURS = Grid("second", 3600, 18262 * 86400)


def series(grid, count=40, **more):
    values = np.random.default_rng(count).normal(size=count)
    return Record.from_arrays(np.arange(count), values, grid=grid, **more)


@pytest.mark.parametrize(
    ("grid", "text", "steps"),
    [
        (MONTHS, "2020-03 to 2021-02", (2, 13)),
        (MONTHS, "2021", (12, 23)),
        (MONTHS, "2020-03-20/2020-04-02", (2, 3)),
        (MONTHS, "Mar 2020 to february 2021", (2, 13)),
        (MONTHS, "2020 Q2 to 2020q3", (3, 8)),
        (DAYS, "2020-02", (31, 59)),
        (DAYS, "2020-Q1", (0, 90)),
        (HOURS, "1 Jan 2020 05:00 to 2 Jan 2020", (5, 47)),
        (HOURS, "2020-01-02", (24, 47)),
        (HOURS, "2020-01-01 05:30..2020-01-02 00:00", (5, 24)),
        (Grid(), "-3 to 7", (-3, 7)),
        (Grid(origin=-100, backwards=True), "80 to 90", (10, 20)),
    ],
)
def test_a_span_covers_the_periods_that_it_names(grid, text, steps):
    assert span_steps(grid, text) == steps
    assert span_steps(grid, span_text(grid, *steps)) == steps


def test_a_span_can_be_cut_out_of_others():
    left = without_span(MONTHS, ("2020", "2022"), 2, 10)
    assert left == ("2020-01 to 2020-02", "2020-12", "2022")


def test_marked_times_keep_their_dates_on_another_grid():
    chosen = CauseSettings(events=("2020-02-20",), shocks=("2020-02",), level_shifts=("2020-03",))
    study = Study(series(MONTHS)).with_settings(chosen)
    assert (study.causes.events, study.causes.shocks) == ((1,), (Shock(1, 1), Shock(2)))
    daily = study.causes_on(DAYS)
    assert (daily.events, daily.shocks) == ((50,), (Shock(31, 59), Shock(60)))


def test_a_span_left_out_takes_every_total_that_touches_it():
    totals = Record.from_arrays(np.r_[2:24:3], np.arange(8.0), 3, "sum", grid=MONTHS)
    study = Study(totals).with_settings(Selection(leave_out=("2020-06 to 2020-07",), end="2021"))
    np.testing.assert_array_equal(study.record.sources[0].values, [0, 3, 4, 5, 6, 7])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (CauseSettings(indicators=("snow",)), "--indicators: No one .* “Rain \\(mm\\)”"),
        (CauseSettings(holidays="XX"), "--holidays: No holidays"),
        (CauseSettings(shocks=("2021 to 2020",)), "--shocks: .* ends before"),
        (CauseSettings(events=("soon",)), "--events: Enter a date"),
    ],
)
def test_bad_causes_are_refused_by_name(settings, message):
    study = Study(series(DAYS), others=(series(DAYS, name="Rain (mm)"),))
    with pytest.raises(MultirateError, match=message):
        check_settings(study.with_settings(settings))


def test_an_indicator_is_added_removed_and_restored(window, settle):
    rain = series(DAYS, 50, name="Rain")
    window.open_record(series(DAYS), others=(series(DAYS, name="Wind"), rain))
    indicators = window.workspace.sources.indicators
    indicators.box.activated.emit(indicators.box.findText("Rain"))
    settle()
    assert window.fitter.fit.causes.indicators == (rain,)
    assert indicators.box.findText("Rain") < 0
    indicators.rows[0].remove.click()
    assert not (indicators.rows or window.document.study.causes.indicators)
    window.document.undo()
    assert [row.name.text() for row in indicators.rows] == ["Rain"]


def test_a_faster_indicator_offers_its_step_and_is_drawn_with_the_record(window, settle):
    study = Study(series(MONTHS, 8)).with_indicators([series(DAYS, 240, name="Rain")])
    window.open_study(study)
    view, finer = window.show_section("data"), window.workspace.sources.indicators.finer
    assert finer.text() == "Fill in every day"
    finer.click()
    settle()
    assert window.document.study.whole.grid.step_text == "1 day"
    assert not finer.isVisible()
    assert view.answer.figures[-1].title == "Indicator: Rain"


def test_a_file_like_the_record_becomes_an_indicator_and_no_part_of_it(
    window, settle, tmp_path, monkeypatch
):
    path, own = tmp_path / "neighbour.csv", series(DAYS, name="level")
    frame = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=60), "level": np.r_[:60] % 7})
    frame.to_csv(path, index=False)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
    window.open_record(own)
    box = window.workspace.sources.indicators.box
    box.activated.emit(box.count() - 1)
    settle()
    next(filter(QDialog.isVisible, window.findChildren(QDialog))).accept()
    settle()
    study = window.document.study
    assert study.whole is own
    assert [record.length for record in study.causes.indicators] == [60]
    assert [origin.beside for origin in study.origins] == [True]


def test_the_zone_proposes_holidays_and_a_region_can_be_chosen(window, settle):
    window.open_record(series(replace(HOURS, zone="Europe/Berlin")))
    calendar = window.workspace.sources.calendar
    settle()
    assert calendar.proposal.text() == "Use holidays of Germany?"
    assert not window.document.study.causes.holidays
    calendar.proposal.click()
    settle()
    assert calendar.country.box.currentText() == "Germany"
    calendar.region.box.activated.emit(calendar.region.box.findText("Bayern"))
    settle()
    assert window.fitter.fit.causes.holidays == "DE-BY"
    window.document.undo()
    window.document.undo()
    settle()
    assert calendar.proposal.isVisible()
    assert calendar.country.box.currentText() == "None"
