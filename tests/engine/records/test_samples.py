"""Each file in samples/ has one trap, and invented values. samples.csv says what it holds."""

import csv
from pathlib import Path

import pandas as pd
import pytest

from engine import read

HERE = Path(__file__).parent
CASES = list(csv.DictReader((HERE / "samples.csv").read_text(encoding="utf-8").splitlines()))


def holds(row, text):
    """Whether the time is the row's stamp, or lies in its period."""
    if not isinstance(row.start, pd.Timestamp):
        return row.start == pytest.approx(float(text))
    moment, start, end = pd.Timestamp(text), row.start, row.end
    if moment.tz is None:
        start, end = start.tz_localize(None), end.tz_localize(None)
    return moment == start or start < moment < end


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_sample_is_read_with_no_options(case):
    records = read(HERE / "samples" / case["file"])
    wanted = int(case["count"]), pytest.approx(float(case["sum"]))
    tried = records[:1] if case["leads"] == "yes" else records
    frames = [record.to_frame().sort_values("start") for record in tried]
    found = [(len(frame), frame.value.sum()) for frame in frames]
    assert wanted in found
    frame, record = frames[found.index(wanted)], records[found.index(wanted)]
    assert holds(frame.iloc[0], case["first"])
    assert holds(frame.iloc[-1], case["last"])
    assert record.grid.step_text == case["step"]
    assert not frame.duplicated(["start", "end"]).any()


def test_every_sample_is_listed():
    files = {path.name for path in (HERE / "samples").glob("[!.]*")}
    assert files == {case["file"] for case in CASES}


@pytest.mark.parametrize(
    ("file", "name", "unit", "kind"),
    [
        ("date-start-end-clock.csv", "Gesamt [MWh]", "MWh", "sum"),
        ("dollars-newest-first.csv", "Close/Last", "$", "point"),
        ("fixed-width-flags-provisional.txt", "tmax", "degC", "mean"),
        ("header-in-comment-packed-dates.txt", "TG", "0.1 degrees Celsius", "mean"),
        ("long-with-scalar-columns.csv", "All-items", "2002=100", "mean"),
        ("names-of-several-words.txt", "Water level", "", "point"),
        ("percent-signs.tsv", "Rate", "%", "mean"),
        ("site-table-above-data.csv", "temperature_2m (°C)", "°C", "point"),
        ("three-header-rows-tickers.csv", "Close", "", "point"),
        ("total-row.csv", "Visitors", "", "sum"),
    ],
)
def test_labels_give_name_unit_and_kind(file, name, unit, kind):
    record = read(HERE / "samples" / file)[0]
    assert (record.name, record.unit, record.sources[0].kind) == (name, unit, kind)
