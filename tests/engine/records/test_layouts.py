"""Series written in random layouts come back as they were."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

DAYS = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%Y%m%d",
    "%d %B %Y",
]
CLOCKS = [" %H:%M", " %H:%M:%S", " %I:%M %p", "|%H:%M", "|%H:%M:%S"]
# A bar separates columns of the time.
STAMPS = {
    "15min": [day + clock for day in DAYS[:6] for clock in CLOCKS] + ["%Y-%m-%dT%H:%M:%S"],
    "h": [day + clock for day in DAYS[:6] for clock in CLOCKS] + ["%Y|%m|%d|%H", "%Y%m%d%H"],
    "D": [*DAYS, "%Y|%m|%d", "%d/%m/%y", "%a %d %b %Y"],
    "B": DAYS,
    "7D": DAYS,
    "MS": [*DAYS, "%Y-%m", "%YM%m", "%b %Y", "%B %Y", "%Y %b", "%m/%Y", "%Y|%m", "%Y|%B", "%Y%m"],
    "QS": ["%Y Q{q}", "%YQ{q}", "Q{q} %Y", "%Y-Q{q}", "%Y|Q{q}", "%Y-%m-%d"],
    "YS": ["%Y", "%Y-%m-%d"],
}
STEPS = {"15min": "15 minutes", "h": "1 hour", "D": "1 day", "B": "1 business day"}
STEPS |= {"7D": "1 week", "MS": "1 month", "QS": "3 months", "YS": "1 year"}
TITLES = [
    [],
    [["Gauge 12 (2021 edition)"]],
    [["Source:", "a survey"], ["Updated", "2024-03-15"], []],
]
FOOTERS = [[], [[], ["Provisional after 2019."]], [["Rows: 40"]]]


def write(rng):
    def pick(options):
        return options[rng.integers(len(options))]

    rate, count = pick(list(STAMPS)), rng.integers(30, 300)
    start = pd.Timestamp(int(rng.integers(1970, 2020)), int(rng.integers(1, 13)), 13)
    times = pd.date_range(start, periods=min(count, 60) if rate == "YS" else count, freq=rate)
    level, places = pick([0, 20, 5000, 2e6]), pick([1, 2, 4])
    values = (level + (1 + level / 20) * rng.standard_normal((2, len(times)))).round(places)
    stamp, comma, grouped = pick(STAMPS[rate]), rng.random() < 0.4, rng.random() < 0.3
    sign, mark = (
        pick(["{}", "{}", "{}%", "€{}"]),
        pick(["", "NA", "n/a", ".", "***", "-9999", "..."]),
    )

    def spelt(value):
        text = f"{value:{',' * grouped}.{places}f}"
        return sign.format(text.translate(str.maketrans(",.", ".,")) if comma else text)

    known = rng.random(len(times)) > 0.06
    width = pick([1, 2])
    rows = [
        [
            *time.strftime(stamp.format(q=time.quarter)).split("|"),
            *[spelt(value) if seen else mark, spelt(other)][:width],
        ]
        for time, value, other, seen in zip(times, *values, known, strict=True)
    ]
    rows = rows[:: pick([1, 1, -1])]
    if rng.random() < 0.2:
        rows.insert(len(rows) // 2, [])
    parts = stamp.count("|") + 1
    names = ["Year", "Month", "Day", "Hour"] if stamp.startswith("%Y|") else ["Date", "Time"]
    if rng.random() < 0.8:
        rows = [*pick(TITLES), [*names[:parts], *["Höhe", "Spare"][:width]], *rows]
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=pick([",", ";", "\t", "|"]),
        lineterminator=pick(["\n", "\r\n", "\r"]),
        quoting=pick([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows([*rows, *pick(FOOTERS)])
    data = text.getvalue().encode(pick(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))
    return data, times[known], values[0, known], STEPS[rate]


@pytest.mark.parametrize("seed", range(150))
def test_a_series_survives_any_layout(seed, first):
    data, times, values, step = write(np.random.default_rng(seed))
    record = first(data)
    frame = record.to_frame().sort_values("start")
    np.testing.assert_allclose(frame.value, values, rtol=1e-14)
    starts, ends = frame.start.to_numpy(), frame.end.to_numpy()
    assert ((starts == times) | ((starts < times) & (times < ends))).all()
    assert record.grid.step_text == step
    assert len(record.sources) == 1
