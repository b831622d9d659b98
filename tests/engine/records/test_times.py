"""Zones, calendars, rates and workbooks."""

import datetime
import time

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine import read
from engine.records.errors import ReadError


def table(stamps, name="level", values=None):
    values = np.arange(len(stamps)) * 7 % 11 + 0.5 if values is None else values
    return f"time,{name}\n" + "".join(f"{t},{v}\n" for t, v in zip(stamps, values, strict=True))


@pytest.fixture
def far_away(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("The computer's zone cannot be changed here.")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "Pacific/Chatham")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("zone", ["Europe/London", "America/Denver", "Australia/Sydney"])
@pytest.mark.parametrize("form", ["offsets", "stated", "unnamed", "newest first"])
def test_both_clock_changes(first, far_away, zone, form):
    times = pd.date_range("2021-03-01", "2021-12-01", freq="h", tz=zone)
    stamps = times if form == "offsets" else times.tz_localize(None)
    values, order = np.arange(len(times)) % 17 + 0.5, -1 if form == "newest first" else 1
    record = first(table(stamps[::order], values=values[::order]), zone=zone * (form == "stated"))
    frame = record.to_frame()
    assert (frame.start.dt.tz_localize(None) == times.tz_localize(None)).all()
    assert (frame.start == times).all() or form in ("unnamed", "newest first")
    assert (frame.value == values).all()
    assert (record.sources[0].times == np.arange(len(times))).all()


def test_local_days_stay_one_step_apart_across_a_clock_change(first):
    record = first(table(pd.date_range("2021-03-20", periods=20, tz="Europe/Berlin")))
    assert (record.grid.step_text, record.length, record.sources[0].moved) == ("1 day", 20, 0)


@pytest.mark.parametrize(
    "stamps",
    [
        pd.period_range("2004Q1", periods=12, freq="Q"),
        pd.date_range("2004-01-01", periods=12, freq="QS").date,
        pd.date_range("2004-01-01", periods=12, freq="QE").date,
        pd.date_range("2004-03-01", periods=12, freq="3MS").strftime("%b-%Y"),
        2004 + np.arange(12) / 4,
    ],
    ids=["labels", "starts", "ends", "last months", "decimal years"],
)
def test_stamps_at_either_end_mean_the_same_period(first, stamps):
    frame = first(table(stamps, "sales")).to_frame()
    edges = pd.date_range("2004-01-01", periods=13, freq="QS")
    assert (frame.start == edges[:-1]).all()
    assert (frame.end == edges[1:]).all()


def test_a_row_about_the_series_end_does_not_move_the_months(first):
    text = table(pd.date_range("2004-01-01", periods=12, freq="MS").date, "sales")
    record = first(text.replace("time,sales", ",sales\nSeries End,2004-12-01"))
    assert record.grid.label(0) == "Jan 2004"


def test_business_days_have_no_weekend_gaps(first):
    record = first(table(pd.bdate_range("2021-01-04", periods=30).delete(11).date))
    assert record.sources[0].times.tolist() == [*range(11), *range(12, 30)]
    assert record.grid.label(5) == "11 Jan 2021"


def test_a_change_of_rate_makes_two_sources_and_an_outage_none(first):
    hours = np.r_[0:240:6, 240:270, 300:330]
    record = first(table(pd.Timestamp("2020-01-01") + pd.to_timedelta(hours, "h")))
    assert [source.name for source in record.sources] == ["Every 6 hours", "Hourly"]
    assert np.concatenate([source.times for source in record.sources]).tolist() == hours.tolist()


def test_named_months_can_change_rate_too(first):
    months = pd.period_range("2001-01", periods=80, freq="M")[np.r_[0:60:2, 60:80]]
    assert [(s.interval, len(s.values)) for s in first(table(months)).sources] == [(2, 30), (1, 20)]


def test_jitter_is_moved_to_the_grid_and_stated(first):
    late = np.random.default_rng(0).uniform(-3, 3, 200).round()
    record = first(
        table(pd.Timestamp("2020-01-01") + pd.to_timedelta(60 * np.arange(200) + late, "s"))
    )
    assert record.grid.step_text == "1 minute"
    assert record.sources[0].times.tolist() == list(range(200))
    assert record.sources[0].moved == pytest.approx(3 / 60)


def test_spacing_that_drifts_is_one_source(first):
    ages = np.cumsum(20 * 1.01 ** np.arange(400)).round(1)
    record = first(table(ages).replace("time", "Age (yr BP)"))
    assert len(record.sources) == 1
    assert record.to_frame().start.tolist() == ages[::-1].tolist()


@pytest.mark.parametrize(("summary", "kind"), [(np.sum, "sum"), (np.mean, "mean")])
def test_overlapping_blocks_show_what_the_values_are(first, summary, kind):
    months = np.random.default_rng(0).normal(50, 5, 36).round(1)
    stamps = [*pd.period_range("2001Q1", periods=12, freq="Q")]
    stamps += [*pd.period_range("2001-01", periods=36, freq="M")]
    record = first(table(stamps, "x1", np.r_[summary(months.reshape(12, 3), axis=1), months]))
    assert [(s.name, s.kind) for s in record.sources] == [("Quarterly", kind), ("Monthly", kind)]
    assert record.sources[0].times.tolist() == list(range(2, 36, 3))


def test_a_workbook_with_a_cover_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Released", datetime.date(2024, 5, 1)])
    sheet = book.create_sheet("Data")
    times = pd.date_range("2020-01-01", periods=30, freq="10min")
    for row in [["Gauge 4"], [], [None, "Time", "Level", "Flow"]]:
        sheet.append(row)
    for index, moment in enumerate(times.to_pydatetime()):
        sheet.append([None, moment, index * 7 % 11 + 0.125, "#N/A" if index == 3 else index % 5])
    book.save(path := tmp_path / "gauge.xlsx")
    level, flow = read(path)
    assert (level.name, flow.name, len(flow.to_frame())) == ("Level", "Flow", 29)
    assert (level.to_frame().start == times).all()
    assert level.to_frame().value[1] == 7.125
    with pytest.raises(ReadError, match="no sheet “Other”, only Sheet, Data"):
        read(path, sheet="Other")


def test_each_guess_can_be_overruled(first):
    text = "a;b;c\n" + "".join(f"{2000 + i};{43000 + i};{i * 7 % 11}\n" for i in range(12))
    assert first(text).grid.step_text == "1 year"
    record = first(
        text, time_column="b", time_kind="excel", series="c", kind="total", stamped="end"
    )
    assert (record.name, record.sources[0].kind, record.grid.label(0)) == (
        "c",
        "sum",
        "21 Sep 2017",
    )
    assert first(text, time_column="none", series="1").untimed
    assert first(text, base_step="3 months", kind="mean").sources[0].widths[0] == 4
    with pytest.raises(ReadError, match="Give --series a number from 1 to 2"):
        first(text, series="z")
