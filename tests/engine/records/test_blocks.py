"""Tables side by side, blocks under captions, and labels that are written only once."""

import pandas as pd
import pytest

from engine import read

WEEKS = pd.date_range("2020-01-01", periods=10, freq="7D")
HOURS = pd.date_range("2021-05-01", periods=72, freq="h")


def test_tables_side_by_side_keep_their_own_dates(saved):
    later = pd.date_range("2021-03-01", periods=15)
    lefts = [f"{day:%F},{n % 4}" for n, day in enumerate(WEEKS)] + [","] * 5
    lines = [f"{left},,{day:%F},{day.day % 7}" for left, day in zip(lefts, later, strict=True)]
    flow, level = read(saved("\n".join(["Date,Flow,,Date,Level", *lines])))
    assert flow.to_frame().start.tolist() == list(WEEKS)
    assert level.to_frame().start.tolist() == list(later)


@pytest.mark.parametrize("layout", ["caption", "caption and names", "first row"])
def test_a_site_that_is_named_once_has_all_the_rows_below(saved, layout):
    lines = {"caption": ["Date,Flow"], "first row": ["Site,Date,Flow"]}.get(layout, [])
    for place, site in enumerate(["Ash", "Elm"]):
        rows = [f"{t + pd.Timedelta(days=place):%F},{10 * place + t.day % 7}" for t in WEEKS]
        if layout == "first row":
            lines += [f"{site * (not n)},{row}" for n, row in enumerate(rows)]
        else:
            lines += [f"Site: {site}", *["Date,Flow"] * (layout != "caption"), *rows]
    found = {r.name: (r.to_frame().value // 10).tolist() for r in read(saved("\n".join(lines)))}
    assert found == {"Flow: Ash": [0] * 10, "Flow: Elm": [1] * 10}


def test_an_event_is_no_caption(saved):
    lines = [f"{time},{time.hour % 7}" for time in HOURS]
    lines.insert(30, "Sensor: restarted")
    (record,) = read(saved("\n".join(["Sensor: X2", "time,level", *lines])))
    assert record.length == 72


@pytest.mark.parametrize("opening", ["{t:%F},", "Date: {t:%F}\nTime,Flow\n", "{t:%F}\n"])
def test_a_date_that_is_written_once_holds_for_its_day(first, opening):
    beside = opening.endswith(",")
    lines = [
        ("," * beside if t.hour else opening.format(t=t)) + f"{t:%R},{t.hour % 7}.5" for t in HOURS
    ]
    assert first("Date,Time,Flow\n" * beside + "\n".join(lines)).to_frame().start.tolist() == list(
        HOURS
    )
