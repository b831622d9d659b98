"""A column's kind, period and unit come only from what the file says about that column."""

import pandas as pd
import pytest

from engine import MultirateError, read

MONTHS = pd.period_range("2015-01", periods=24, freq="M")
HOURS = pd.date_range("2021-05-01 10:00", periods=30, freq="h")
DAYS = pd.date_range("2022-01-14", periods=30).date


def rows(stamps, form="{t},{v},{w}"):
    return "".join(
        form.format(t=t, v=n * 7 % 11 + 0.5, w=n * 5 % 13 + 20.25) + "\n"
        for n, t in enumerate(stamps)
    )


@pytest.mark.parametrize(
    ("head", "kinds"),
    [
        ("Rainfall comes from a tipping bucket.\nmonth,tx,rr", ["mean", "mean"]),
        ("Sales office, weather\nmonth,tx,rr", ["mean", "mean"]),
        ("Monthly rainfall and temperature\nmonth,tx,rr", ["mean", "mean"]),
        ("Rain is given as monthly totals\nmonth,tx,rain", ["mean", "sum"]),
        ("Station 4\nrr = precipitation (mm)\ntx = warmest day\nmonth,tx,rr", ["mean", "sum"]),
        ("Monthly rainfall (mm)\nmonth,Ashby,Brent", ["sum", "sum"]),
        ("Station 4\nAll values are monthly totals.\nmonth,Ashby,Brent", ["sum", "sum"]),
        ("Rainfall (monthly totals), from a bucket, is on request\nmonth,tx,tn", ["mean", "mean"]),
        ("Monthly means, rainfall station 7\nmonth,tx,tn", ["mean", "mean"]),
        ("month,RIVER FLOW,Wind near rain gauge", ["mean", "mean"]),
        ("month,Head (m),Evap (mm)", ["mean", "sum"]),
        ("Monthly totals\nmonth,Temperature,Brent", ["mean", "sum"]),
        ("month,Total phosphorus (mg/l),Temp at rain gauge", ["mean", "mean"]),
        ('month,Total nitrogen,"Zinc, total"', ["mean", "mean"]),
        ("month,Total calls,Production (barrels per day)", ["sum", "mean"]),
        ("month,Niederschlagshöhe,Monatsmittel", ["sum", "mean"]),
        ("For the annual sales meeting\nmonth,tx,tn", ["mean", "mean"]),
        ("Station 4\nSum: 1234\nmonth,tx,tn", ["mean", "mean"]),
    ],
)
def test_only_words_about_a_column_give_its_kind(saved, head, kinds):
    records = read(saved(f"{head}\n{rows(MONTHS)}", "rainfall sales.csv"))
    assert [record.sources[0].kind for record in records] == kinds


def test_neither_the_files_name_nor_a_places_gives_a_kind(saved):
    (record,) = read(saved("month,value\n" + rows(MONTHS, "{t},{v}"), "sales office heat.csv"))
    assert record.sources[0].kind == "mean"
    text = "month,site,value\n" + rows(MONTHS, "{t},Rain Hill,{v}\n{t},Sales Creek,{w}")
    assert [record.sources[0].kind for record in read(saved(text))] == ["mean", "mean"]
    records = read(saved(text.replace("site", "parameter")))
    assert [record.sources[0].kind for record in records] == ["sum", "sum"]


@pytest.mark.parametrize(
    ("head", "form", "expected"),
    [
        (
            "Site 12 3400N, 40m amsl\n date         air   flow\n             degC      m",
            "{t} {v:6} {w:6}",
            {"air": "degC", "flow": "m"},
        ),
        ("date air flow\ndegC m3/s", "{t} {v} {w}", {"air": "degC", "flow": "m3/s"}),
        ("date air flow\n- K mm", "{t} {v} {w}", {"air": "K", "flow": "mm"}),
        ("Date,Air,Gas\nyyyy-mm-dd,K,torr", "{t},{v},{w}", {"Air": "K", "Gas": "torr"}),
        (
            "# TX : Warmest (in 0.1 degC)\n# Q : Discharge [m3/s]\ndate,TX,Q",
            "{t},{v},{w}",
            {"TX": "0.1 degC", "Q": "m3/s"},
        ),
        (
            "[Channel 1]\n Name =Head\n Unit =cm\n Zero =0.0 m\n[Channel 2]\n Name =Salt\n"
            " Unit =mS/cm\n[Data]\n30",
            "{t}  {v}  {w}",
            {"Head": "cm", "Salt": "mS/cm"},
        ),
        (
            "# Column 1: date\n# Column 2: depth (m)\n# Column 3: oxygen (mg/l)",
            "{t},{v},{w}",
            {"depth (m)": "m", "oxygen (mg/l)": "mg/l"},
        ),
        ("Elevation unit: ft\ndate,a,b", "{t},{v},{w}", {"a": "", "b": ""}),
        (
            "DATE,NH4 (MG/L),NO3\uff08mg/l\uff09",
            "{t},{v},{w}",
            {"NH4 (MG/L)": "MG/L", "NO3(mg/l)": "mg/l"},
        ),
        ("date,NO2,unit,O3,unit", "{t},{v},ug/m3,{w},ppb", {"NO2": "ug/m3", "O3": "ppb"}),
        ("date,Use,Unit,Cost", "{t},{v},kWh,{w}", {"Use": "kWh", "Cost": ""}),
        ("Value units: m\nUnit multiplier one\ndate,Stage", "{t},{v}", {"Stage": "m"}),
        (
            ",Ash,,Elm\ndate,A,B,A,B",
            "{t},{v},{w},{w},{v}",
            dict.fromkeys(["A", "B", "A (2)", "B (2)"], ""),
        ),
        ("date,Online %,Flow m3/s", "{t},{v},{w}", {"Online %": "%", "Flow m3/s": "m3/s"}),
    ],
)
def test_names_and_units_come_from_their_own_column(saved, head, form, expected):
    records = read(saved(f"{head}\n{rows(DAYS, form)}"))
    assert {record.name: record.unit for record in records} == expected


def covered(record):
    frame = record.to_frame()
    return record.sources[0].kind, str(frame.start[0]), str(frame.end[0])


@pytest.mark.parametrize(
    ("head", "period"),
    [
        ("All data GMT hour ending\nTime,NO2", ("mean", "09", "10")),
        ("Site 3\nTimes mark the end of each averaging period.\nTime,NO2", ("mean", "09", "10")),
        ("Hourly totals, hour-ending\nTime,Bikes", ("sum", "09", "10")),
        ("Hourly averages (hour beginning)\nTime,NO2", ("mean", "10", "11")),
        ("R = rain in the preceding hour\nTime,R", ("sum", "09", "10")),
        ("The trial ended in May.\nTime,NO2", ("point", "10", "10")),
        ("Site 3\nPeriod start: 2021-05-01\nTime,NO2", ("point", "10", "10")),
        ("For the period ending 2 May 2021\nTime,NO2", ("point", "10", "10")),
        ("Rain is that of the preceding hour\nTime,Temp", ("point", "10", "10")),
        ("Rain in the hour to the time shown\nTime,Precip", ("sum", "09", "10")),
    ],
)
def test_a_title_may_say_which_hour_a_stamp_stands_for(first, head, period):
    kind, *hours = period
    expected = kind, *(f"2021-05-01 {hour}:00:00" for hour in hours)
    assert covered(first(f"{head}\n{rows(HOURS, '{t},{v}')}")) == expected


def test_a_legend_for_one_column_moves_no_other(saved):
    text = "R = rain in the preceding hour\nT = temperatuur, 0 tot 50\nTime,T,R\n" + rows(HOURS)
    assert [covered(record)[:2] for record in read(saved(text))] == [
        ("point", "2021-05-01 10:00:00"),
        ("sum", "2021-05-01 09:00:00"),
    ]


def test_a_reading_in_a_numbered_hour_is_at_its_end(saved):
    stamps = [f"2018030{day},{hour}" for day in (1, 2) for hour in range(1, 25)]
    assert [covered(r) for r in read(saved("date,hour,Temp,Load (MW)\n" + rows(stamps)))] == [
        ("point", "2018-03-01 01:00:00", "2018-03-01 01:00:00"),
        ("mean", "2018-03-01 00:00:00", "2018-03-01 01:00:00"),
    ]


@pytest.mark.parametrize(
    ("head", "every", "count", "end"),
    [
        ("Date,Daily mean PM10", "3D", 30, "2022-01-17"),
        ("Date,Daily mean PM10", "6D", 2500, "2022-01-17"),
        ("Date,Lead 24-hour", "12D", 30, "2022-01-17"),
        ("Daily means\nDate,PM10", "2D", 30, "2022-01-17"),
        ("Date,Daily rainfall", "7D", 30, "2022-01-17"),
        ("Date,Weekly total", "28D", 30, "2022-01-23"),
        ("Date,Average daily flow", "3D", 30, "2022-01-19"),
        ("Week,Searches", "7D", 30, "2022-01-23"),
    ],
)
def test_a_value_covers_the_days_that_it_is_said_to(first, head, every, count, end):
    stamps = pd.date_range("2022-01-16", periods=count, freq=every).date
    record = first(f"{head}\n{rows(stamps, '{t},{v}')}")
    assert covered(record)[1:] == ("2022-01-16 00:00:00", f"{end} 00:00:00")
    (source,) = record.sources
    assert (len(source.times), source.moved) == (count, 0)


@pytest.mark.parametrize("row", [0, 3])
@pytest.mark.parametrize("name", ["Annual sales", "Yearly mean price", "GDP"])
@pytest.mark.parametrize("form", ["{0.year},{0.quarter}", "{0},", "{0.start_time:%Y-%m-%d},"])
def test_a_yearly_figure_on_one_quarters_row_covers_the_year(first, row, name, form):
    quarters = pd.period_range("2012Q1", periods=32, freq="Q")
    lines = [
        f"{form.format(q)},{400 + n * n if n % 4 == row else ''},{100 + n * 7 % 11}"
        for n, q in enumerate(quarters)
    ]
    record = first("\n".join([f"Year,Quarter,{name},Orders", *lines]), series=name)
    assert covered(record)[1:] == ("2012-01-01 00:00:00", "2013-01-01 00:00:00")


def test_a_yearly_figure_on_every_quarters_row_counts_once(first):
    quarters = pd.period_range("2012Q1", periods=32, freq="Q")
    record = first("quarter,Annual sales\n" + "".join(f"{q},{q.year**2 % 97}\n" for q in quarters))
    assert covered(record) == ("sum", "2012-01-01 00:00:00", "2013-01-01 00:00:00")
    assert record.sources[0].values.tolist() == [year**2 % 97 for year in range(2012, 2020)]


def test_a_days_total_on_its_last_hour_covers_the_day(first):
    hours = pd.date_range("2021-05-01", periods=200, freq="h")
    lines = (f"{t},{n % 7},{n % 11 if t.hour == 23 else ''}" for n, t in enumerate(hours))
    record = first("\n".join(["time,level,Daily rainfall", *lines]), series="Daily rainfall")
    assert covered(record) == ("sum", "2021-05-01 00:00:00", "2021-05-02 00:00:00")


@pytest.mark.parametrize(
    ("name", "wander", "period"),
    [
        ("Head", 4, ("point", "2015-01-13", "2015-01-13")),
        ("Head", 1, ("mean", "2015-01-01", "2015-02-01")),
        ("Daily mean flow", 1, ("mean", "2015-01-13", "2015-01-14")),
    ],
)
def test_a_date_in_each_month_is_a_visit_or_the_months_label(first, name, wander, period):
    stamps = [f"{month}-{13 + n % wander}" for n, month in enumerate(MONTHS)]
    kind, start, end = covered(first(f"date,{name}\n" + rows(stamps, "{t},{v}")))
    assert (kind, start[:10], end[:10]) == period


def test_a_visit_of_some_minutes_is_a_reading(first):
    visits = pd.date_range("2021-05-03 10:00", periods=20, freq="28D")
    stamps = [f"{t},{t + pd.Timedelta('10min')}" for t in visits]
    record = first("start,end,zinc\n" + rows(stamps, "{t},{v}"))
    assert (record.sources[0].kind, record.grid.step_text) == ("point", "4 weeks")


def test_an_hour_is_not_placed_by_a_date_alone(first):
    record = first("X = highest hourly mean wind\ndate,X\n" + rows(DAYS, "{t},{v}"))
    assert record.grid.step_text == "1 day"


def test_one_months_mean_in_each_year_covers_that_month(first):
    record = first("month,Monthly mean\n" + rows([f"{y}-07" for y in range(2000, 2012)], "{t},{v}"))
    assert covered(record)[1:] == ("2000-07-01 00:00:00", "2000-08-01 00:00:00")


@pytest.mark.parametrize("form", ["{0}", "{0.start_time:%F}"])
def test_a_quarters_monthly_average_covers_the_quarter(first, form):
    stamps = map(form.format, pd.period_range("2000Q1", periods=12, freq="Q"))
    record = first("time,Monthly average pay\n" + rows(stamps, "{t},{v}"))
    assert covered(record)[1:] == ("2000-01-01 00:00:00", "2000-04-01 00:00:00")


def test_a_column_may_give_the_duration_of_each_sample(first):
    stamps = pd.date_range("2022-01-16", periods=30, freq="6D").date
    record = first("date,Sample duration,Mean\n" + rows(stamps, "{t},24 HOUR,{v}"))
    assert covered(record) == ("mean", "2022-01-16 00:00:00", "2022-01-17 00:00:00")


def test_a_change_of_unit_is_converted_with_its_limits(saved):
    cells = [f"{20 + n},µg/L,5" if n < 15 else f"{(20 + n) / 1000},mg/l,0.005" for n in range(30)]
    cells[20], cells[21] = "<0.01,mg/l,0.005", "ND,,0.005"
    body = "".join(f"{day},Zinc,{cell}\n" for day, cell in zip(DAYS, cells, strict=True))
    record = read(saved("date,analyte,result,unit,MDL\n" + body))[0]
    frame = record.to_frame()
    assert record.unit == "µg/L"
    assert list(frame.value) == pytest.approx([*range(20, 40), 10, 5, *range(42, 50)])
    assert list(frame.censored[19:23]) == [0, -1, -1, 0]
    assert "Converted to µg/L: 15 rows in units such as mg/l." in record.notes


@pytest.mark.parametrize(
    ("step", "rise", "kind"), [("h", 9, "point"), ("h", 1, "sum"), ("YS", 9, "sum")]
)
def test_a_meters_dial_gives_readings(first, step, rise, kind):
    stamps = pd.date_range("1980-01-01", periods=40, freq=step)
    body = "".join(f"{t},{500 + rise * n + n * 7 % 5}\n" for n, t in enumerate(stamps))
    assert first("time,Meter (kWh)\n" + body).sources[0].kind == kind


def test_a_stated_uncertainty_is_no_part_of_the_value(first):
    record = first("date,Tritium\n" + rows(DAYS, "{t},{v} ± 0.3"))
    assert list(record.sources[0].values[:3]) == [0.5, 7.5, 3.5]


def test_values_in_no_known_form_are_quoted(first):
    with pytest.raises(MultirateError, match=r"“0\.5 x 10\^3” on line 2 is not read as a number"):
        first("date,Coliforms\n" + rows(DAYS, "{t},{v} x 10^3"))


@pytest.mark.parametrize(
    ("form", "start"),
    [("w/c {t:%d/%m/%Y}", "2022-01-09"), ("Week ending {t:%d %B %Y}", "2022-01-03")],
)
def test_a_week_may_be_named_by_its_first_or_last_day(first, form, start):
    weeks = pd.date_range("2022-01-09", periods=30, freq="7D")
    frame = first("Week,Cases\n" + rows(weeks, form + ",{v}")).to_frame()
    assert list(frame.start) == list(pd.date_range(start, periods=30, freq="7D"))
    assert set(frame.end - frame.start) == {pd.Timedelta(days=7)}


def test_times_in_no_known_form_are_not_split_into_values(first):
    with pytest.raises(MultirateError, match="“Round of 14 January 2022”, in no known form"):
        first("Visit,Cases\n" + rows(DAYS, "Round of {t:%d %B %Y},41"))


@pytest.mark.parametrize(
    ("parts", "start", "step"),
    [
        ("Q1 Q2 Q3 Q4", "2010-01", "QS"),
        ("Apr May Jun Jul Aug Sep Oct Nov Dec Jan Feb Mar", "2010-04", "MS"),
    ],
)
def test_the_parts_of_financial_years_make_one_series(saved, parts, start, step):
    stamps = [f"20{year}-{year + 1},{part}" for year in range(10, 15) for part in parts.split()]
    (record,) = read(saved("Fiscal year,Period,Receipts\n" + rows(stamps, "{t},{v}")))
    expected = pd.date_range(start, periods=len(stamps), freq=step)
    assert list(record.to_frame().start) == list(expected)


@pytest.mark.parametrize(
    ("count", "tail", "intervals"), [(700, 2, [1]), (700, 7, [1, 7]), (40, 3, [1, 3])]
)
def test_a_few_values_lost_at_the_end_of_a_long_record_make_no_rate(first, count, tail, intervals):
    days = [*range(count), *(count - 1 + tail * n for n in (1, 2, 3))]
    stamps = pd.to_datetime(days, unit="D", origin="2020-01-01").date
    record = first("date,level\n" + rows(stamps, "{t},{v}"))
    assert [source.interval for source in record.sources] == intervals
