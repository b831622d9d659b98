"""Plain files, odd times, event messages, long tables and the default series."""

import datetime
from itertools import pairwise

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine import read
from engine.records.errors import AmbiguousFileError, ReadError

TIMES = pd.date_range("2021-06-14 08:00", periods=40, freq="15min")
VALUES = [n * 7 % 11 + 0.5 for n in range(40)]


def table(head, stamps, form="{t},{v}"):
    lines = (form.format(t=t, v=v, n=int(9 * v)) for t, v in zip(stamps, VALUES, strict=False))
    return "\n".join([head, *lines]).strip("\n") + "\n"


@pytest.mark.parametrize("head", ["time,count", "time, count", ""])
@pytest.mark.parametrize("form", ["{t},{n}", "{t}, {n}", "{t:%Y-%m-%dT%H:%M:%S},{n}", "{t} , {n}"])
def test_two_plain_columns_are_no_question(first, head, form):
    frame = first(table(head, TIMES, form)).to_frame()
    assert (frame.start == TIMES).all() and frame.value.tolist() == [int(9 * v) for v in VALUES]


@pytest.mark.parametrize(
    ("head", "form"),
    [
        ("End,Start,NO2", "{b},{a}"),
        ("date_to,date_from,NO2", "{b},{a}"),
        ("Slut,Start,NO2", "{b},{a}"),
        ("Collected,Deployed,NO2", "{b},{a}"),
        ("", "{b},{a}"),
        ("TIMESTAMP_END,TIMESTAMP_START,NO2", "{b:%Y%m%d%H%M},{a:%Y%m%d%H%M}"),
        ("End date,End time,Start date,Start time,NO2", "{b:%F,%R},{a:%F,%R}"),
        ("Start date,Start time,End date,End time,NO2", "{a:%F,%R},{b:%F,%R}"),
    ],
)
@pytest.mark.parametrize("length", ["1h", "7D"])
def test_an_end_may_stand_before_its_start(first, head, form, length):
    edges = pd.date_range("2021-01-13 09:00", periods=31, freq=length)
    stamps = [form.format(a=a, b=b) for a, b in pairwise(edges)]
    frame = first(table(head, stamps)).to_frame()
    assert (frame.start == edges[:-1]).all() and (frame.end == edges[1:]).all()


def test_an_end_time_of_day_may_stand_before_its_start(first):
    stamps = [f"{t:%F},{t + pd.Timedelta('15min'):%R},{t:%R}" for t in TIMES]
    assert (first(table("Date,To,From,kWh", stamps)).to_frame().start == TIMES).all()


@pytest.mark.parametrize("every", ["1h", "2h"])
def test_spreadsheet_days_keep_the_time_of_day_beside_them(first, every):
    times = pd.date_range("2021-06-14 08:00", periods=40, freq=every)
    stamps = [f"{(t - pd.Timestamp('1899-12-30')).days},{t:%T}" for t in times]
    assert (first(table("Date,Time,level", stamps)).to_frame().start == times).all()


def test_visits_are_dated_by_the_sample_and_keep_to_whole_days(first):
    late = pd.to_timedelta(np.random.default_rng(0).integers(200, size=40), "min")
    visits = pd.date_range("2018-01-09 10:00", periods=40, freq="21D") + late
    stamps = [f"{t + pd.Timedelta(days=t.minute % 9):%F},{t}" for t in visits]
    record = first(table("Analysis date,Sampled,zinc", stamps))
    assert (record.to_frame().start == visits).all() and record.grid.step_text == "3 weeks"


def watch(form, step, start=0):
    seconds = start + step * np.arange(40)
    parts = ({"d": s // 86400, "h": s // 3600, "m": s // 60, "s": s % 60} for s in seconds.tolist())
    parts = [p | {"M": p["m"] % 60, "H": p["h"] % 24} for p in parts]
    return [form.format(**p) for p in parts], seconds


@pytest.mark.parametrize(
    ("name", "form", "step", "start"),
    [
        ("Time", "{m:02.0f}:{s:04.1f}", 0.5, 0),
        ("Time", "{m:02.0f}:{s:05.2f}", 0.25, 55),
        ("Time (mm:ss)", "{m}:{s:02}", 200, 0),
        ("Time", "{M:02}:{s:02}", 200, 0),
        ("Elapsed", "{h}:{M:02}:{s:02}", 50_000, 0),
        ("Time", "{d} days {H:02}:{M:02}:{s:02}", 9000, 0),
        ("Time", "{H:02}:{M:02}", 1800, 30_600),
        ("Time", "{h}:{M:02}", 3600, 0),
    ],
)
def test_a_stopwatch_or_clock_gives_seconds(first, name, form, step, start):
    stamps, seconds = watch(form, step, start)
    assert first(table(f"{name},level", stamps)).to_frame().start.tolist() == seconds.tolist()


def test_a_stopwatch_that_could_be_a_clock_is_a_question(first):
    stamps, seconds = watch("{m}:{s:02}", 15)
    with pytest.raises(AmbiguousFileError, match=r"Line 41 has “9:45”.*--time-kind mm:ss"):
        first(table("Time,level", stamps))
    for kind, scale in ("mm:ss", 1), ("hh:mm", 60):
        frame = first(table("Time,level", stamps), time_kind=kind).to_frame()
        assert frame.start.tolist() == (scale * seconds).tolist()


@pytest.mark.parametrize(("row", "year"), [(0, 2012), (0, 2022), (-1, 2020), (-1, 2201)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_mistyped_year_at_an_end_of_a_fast_series_is_mended(first, row, year, order):
    stamps = list(TIMES)
    stamps[row] = stamps[row].replace(year=year)
    record = first(table("time,level", stamps[::order]))
    assert (record.to_frame().start == TIMES).all()
    assert "is mistyped. It was read as 14 Jun 2021" in record.notes[0]


@pytest.mark.parametrize("every", ["MS", "14D", "YS"])
def test_in_a_slow_series_it_is_a_question(first, every):
    stamps = list(pd.date_range("2001-03-01", periods=30, freq=every))
    text = table("date,level", [stamps[0].replace(year=1901), *stamps[1:]], "{t:%F},{v}")
    with pytest.raises(AmbiguousFileError, match=r"Line 2 is dated .* 1901.*--stray-times drop"):
        first(text)
    starts = [
        first(text, stray_times=r).to_frame().start.min() for r in ("correct", "drop", "keep")
    ]
    assert starts == [stamps[0], stamps[1], stamps[0].replace(year=1901)]


def test_an_early_visit_is_no_slip(first):
    stamps = [pd.Timestamp("1998-08-20"), *pd.date_range("2001-03-01", periods=39, freq="60D")]
    assert first(table("date,level", stamps, "{t:%F},{v}")).notes == ()


@pytest.mark.parametrize(
    ("mark", "event"),
    [
        (",", "Power lost at 210614 100000"),
        (",", "Event,wiper 3 stalled"),
        (",", "# restart 2021-06-14 08:00:00"),
        (",", "{t:%F %T} Probe restarted"),
        (",", "{t:%F,%T},Battery low"),
        (",", "{t:%F,%T},EVENT,12,restart"),
        (" ", "Power lost at 210614 100000"),
        (" ", "Time was set by host"),
        (" ", "{t:%F %T} Battery 11.2 V low"),
        (" ", "{t:%F %T} *** POWER UP ***"),
        (" ", "Sensor 2 error 17"),
        ("\t", "*** 3 samples skipped ***"),
    ],
)
@pytest.mark.parametrize("many", [1, 12])
def test_messages_between_the_rows_are_counted_and_skipped(saved, mark, event, many):
    lines = [mark.join(["Date", "Time", "Temp", "Level"])]
    for time, value in zip(TIMES, VALUES, strict=True):
        lines += [event.format(t=time)] * many * (time > TIMES[0])
        lines.append(mark.join([f"{time:%F}", f"{time:%T}", str(value), str(2 * value)]))
    temp, level = read(saved("\n".join(lines)))
    assert (temp.name, level.name) == ("Temp", "Level")
    assert temp.to_frame().value.tolist() == (level.to_frame().value / 2).tolist() == VALUES
    assert (temp.to_frame().start == TIMES).all()
    assert any(f" {39 * many} " in note for note in temp.notes)


def test_no_row_is_lost_to_early_or_countless_messages(first):
    lines = ["Date Time Temp", "-------"]
    for time, value in zip(TIMES[:12], VALUES, strict=False):
        lines += [f"{time} {value}", *["Slope 0.98 offset 1.2 saved"] * 300]
    for text in "\n".join(lines), "\n".join(lines).replace(":00 ", ":00,"):
        assert first(text).to_frame().value.tolist() == VALUES[:12]


def test_events_under_a_tag_of_their_own_are_no_values(first):
    form = "DATA,{t},{v},{n}\nEVENT,{t},3,Wiper stalled\nEVENT,{t},4,Wiper on"
    assert first(table("Type,Time,Temp,Cond", TIMES, form)).to_frame().value.tolist() == VALUES


def test_a_garbled_first_date_is_counted(first):
    notes = first(table("time,level", ["221-06-14 08:00", *TIMES[1:]])).notes
    assert "Left out: 1 row whose time cannot be read (line 2: “221-06-14 08:00”)." in notes


def test_a_name_may_give_the_order_of_day_and_month(first):
    text = table("Date (MM/DD/YYYY),Time,level", TIMES, "04/02/2020,{t:%I:%M} {t:%p},{v}")
    frame = first(text.replace("AM,", "a,").replace("PM,", "p,")).to_frame()
    assert frame.start.iloc[-1] == pd.Timestamp("2020-04-02 17:45")


def results(names, sites=("A1", "B2", "C3")):
    rng, lines = np.random.default_rng(0), []
    for visit, day in enumerate(pd.date_range("2018-04-10", periods=14, freq="14D").date):
        for place, site in enumerate(sites):
            for kind, (what, part) in enumerate(
                [("Zn", "Total"), ("Zn", "Dissolved"), ("Cu", "Total")]
            ):
                value = 100 * place + 10 * kind + rng.integers(90) / 10
                batch, analyst = f"b{visit // 3}-{place}", rng.choice(["Ann", "Bo", "Cy"])
                ids = f"v{visit}-{place},{7000 + len(lines)},{batch},{analyst}"
                lines.append(f"{ids},{day},{site},{what},{part},{value:.1f}")
    return [f"Visit,ResultId,Batch,Analyst,Date,{names},Value", *lines]


@pytest.mark.parametrize("names", ["Site,Substance,Fraction", "Plats,Ämne,Del"])
@pytest.mark.parametrize("sites", [("A1", "B2", "C3"), (5011, 5012, 5013)])
def test_a_long_table_splits_by_what_makes_its_times_unique(saved, names, sites):
    lines = results(names, sites)
    lines.append(lines[1].replace(",7000,", ",9000,") + "5")  # a replicate
    with pytest.raises(AmbiguousFileError, match=f"Lines 2 and {len(lines)}"):
        read(saved("\n".join(lines)))
    records = read(saved("\n".join(lines)), duplicates="mean")[:9]
    assert records[0].name == f"{sites[0]}, Zn, Total"
    frames = [record.to_frame() for record in records]
    assert [(len(frame), len(set(frame.value // 10))) for frame in frames] == [(14, 1)] * 9


def test_sites_that_share_few_dates_or_none_are_not_pooled(saved):
    days = pd.date_range("2020-01-01", periods=40, freq="9D").date
    stamps = [f"{day},{4100 + n % 8}" for n, day in enumerate(days)]
    assert len(read(saved(table("date,station_id,nitrate", stamps)))) == 8
    stamps = [f"{days[min(n, 38)]},{'Total' if n % 3 else 'Dissolved'}" for n in range(1, 41)]
    text = table("date,Sample Fraction,zinc", stamps[:-1])
    assert [len(r.to_frame()) for r in read(saved(text), duplicates="mean")] == [26, 13]


def test_places_that_are_visited_in_rounds_are_told_from_the_weather(saved):
    days = pd.date_range("2020-01-01", periods=20, freq="30D")
    stamps = [
        f"{day + pd.Timedelta(days=n):%F},{('dry', 'wet')[day.day % 3 == n]},{place}"
        for day in days
        for n, place in enumerate(["Nord", "Süd"])
    ]
    records = read(saved(table("Datum,Wetter,Ort,Zink", stamps)))
    assert [record.name for record in records] == ["Zink: Nord", "Zink: Süd"]


def test_a_row_with_a_misspelt_site_is_counted(first):
    stamps = [f"{time},{'Ash' if n != 7 else 'Ahs'}" for n, time in enumerate(TIMES)]
    notes = first(table("time,site,zinc", stamps)).notes
    assert notes == ("Left out: 1 row with labels that no other row has (line 9).",)


def test_values_in_units_that_do_not_convert_are_different_series(saved):
    units = ["mg/l"] * 10 + ["mg/L", ""] * 5 + ["mg/kg"] * 20
    stamps = [f"{time},{unit}" for time, unit in zip(TIMES, units, strict=True)]
    records = read(saved(table("time,unit,zinc", stamps)))
    assert [(r.unit, len(r.to_frame())) for r in records] == [("mg/l", 20), ("mg/kg", 20)]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("WindDir", lambda n: n * 47 % 360),
        ("Vane (deg)", lambda n: n * 47 % 360),
        ("Rec", lambda n: 1 + n % 7 // 5),
        ("Record type", lambda n: 1 + n % 7 // 5),
        ("Visibility", lambda n: 99.0),
        ("Weekday", lambda n: n % 7),
        ("Sample number", lambda n: 100 + n * n),
        ("Easting", lambda n: 512_000 + n % 7),
        ("Detection limit", lambda n: 0.1 + n // 9 / 10),
    ],
)
def test_the_default_series_is_a_measured_quantity(first, name, cells):
    stamps = [f"{time},{cells(n)}" for n, time in enumerate(TIMES)]
    assert first(table(f"time,{name},Max gust", stamps)).name == "Max gust"


def test_a_slow_series_before_fast_ones_is_the_default_but_a_patchy_one_is_not(first):
    for known, name in (range(0, 40, 5), "Head"), (range(8), "Rain"):
        stamps = [f"{time},{30 + n * n % 7 if n in known else ''}" for n, time in enumerate(TIMES)]
        assert first(table("time,Head,Rain", stamps)).name == name


def meter(*channels, count=48):
    lines = ["100,HEAD,202207120900"]
    for place, channel in enumerate(channels):
        lines.append(f"200,ZZ1,{channel},kWh,30")
        for day in range(1, 5):
            values = ",".join(f"{place + n * day % 7 / 10}" for n in range(count))
            lines += [f"300,2022070{day},{values},A,,20220712090000", "400,1,20,A"]
    return "\n".join([*lines, "900"])


def test_a_day_on_each_row_with_no_names(saved):
    records = read(saved(meter("E1", "B1")))
    assert [(r.name, r.unit, r.grid.step_text, r.length) for r in records] == [
        ("ZZ1 E1", "kWh", "30 minutes", 192),
        ("ZZ1 B1", "kWh", "30 minutes", 192),
    ]
    assert records[1].sources[0].values[48:51].tolist() == [1, 1.2, 1.4]


def test_dates_in_an_unknown_layout_are_refused_and_not_counted(first):
    with pytest.raises(ReadError, match=r"Line 3 has the date “20220701”.*no known layout"):
        first(meter("E1", count=17))


def test_a_hidden_sheet_is_read_only_on_request(tmp_path):
    book = openpyxl.Workbook()
    for sheet, name in (book.active, "scratch"), (book.create_sheet("Data"), "level"):
        for row in [("time", name), *zip(TIMES.to_pydatetime(), VALUES, strict=True)]:
            sheet.append(row)
    book.active = 1
    book["Sheet"].sheet_state = "hidden"
    book.save(path := tmp_path / "book.xlsx")
    assert [record.name for record in read(path)] == ["level"]
    assert read(path, sheet="Sheet")[0].name == "scratch"


@pytest.mark.parametrize(("step", "text"), [(1, "1 millisecond"), (60_000, "1 minute")])
def test_a_workbooks_milliseconds_count_only_where_it_has_them(tmp_path, step, text):
    book, start = openpyxl.Workbook(), datetime.datetime(2020, 1, 1)
    for n in range(1100):
        slip = -1 if step > 1 and n % 3 == 0 else 0
        book.active.append([start + datetime.timedelta(milliseconds=n * step + slip), n % 7])
    book.save(path := tmp_path / "book.xlsx")
    (record,) = read(path)
    assert (record.grid.step_text, record.length, record.sources[0].moved) == (text, 1100, 0)
