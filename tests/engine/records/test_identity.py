"""Only parts of one series are joined, and angles are known as angles."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import read
from engine.records.combining import combine
from engine.records.errors import DifferentSeriesError
from engine.records.identity import series_among
from engine.records.record import Record

DAYS = pd.date_range("2015-01-01", "2020-12-31")
MONTHS = pd.period_range("2015-01", periods=72, freq="M")


def walk(seed, level):
    return pd.Series(level + 0.02 * np.random.default_rng(seed).normal(size=2192).cumsum(), DAYS)


WELL, NEIGHBOUR = walk(0, 370), walk(1, 373)
SALES = pd.Series(100 + 20 * np.sin(np.arange(72) * np.pi / 6) + np.arange(72) / 3, MONTHS)
YEARLY = SALES.groupby(MONTHS.asfreq("Y")).sum()


@pytest.fixture
def opened(saved):
    def records(*named):
        texts = [
            series.round(3).to_csv(header=[name], index_label="date") for name, series in named
        ]
        return [read(saved(text, f"file {'abc'[n]}.csv"))[0] for n, text in enumerate(texts)]

    return records


@pytest.mark.parametrize(
    "files",
    [
        [("Head (m)", WELL[:1000:30]), ("Head (m)", WELL[1000:])],
        [("Head (m)", WELL[::30] + 0.03), ("head [metres]", WELL)],
        [("Level", WELL[:30]), ("Water level", WELL[2000:2030])],
        [("Dip (m)", WELL[::30]), ("Logger (m)", WELL)],
        [("value", WELL[:1000]), ("value", WELL[1000:])],
        [("Head 2015", WELL["2015":"2015"]), ("Head 2016", WELL["2016":"2016"])],
        [("sales_a", YEARLY[:3]), ("sales_m", SALES[36:])],
        [("Annual sales", 1.06 * YEARLY), ("Monthly sales", SALES)],
    ],
    ids=["later", "dips", "years on", "same values", "no names", "years", "totals", "benchmarks"],
)
def test_parts_of_one_series_are_joined(opened, files):
    assert len(combine(opened(*files)).to_frame()) >= max(len(values) for _, values in files)


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ([("Head (m)", WELL[::30]), ("Rain (mm)", WELL - 360)], "in m and the other in mm"),
        ([("Head (m)", WELL[:900]), ("Head (ft)", WELL[900:])], "in m and the other in ft"),
        ([("Sales", YEARLY), ("Exports", 1.3 * SALES)], "names differ"),
        ([("Well 1", WELL[:900]), ("Well 2", WELL[900:])], "names differ"),
        ([("NO", WELL[:900]), ("NO2", WELL[900:])], "names differ"),
        ([("Head", WELL[:900]), ("Max head", WELL[900:])], "names differ"),
        ([("Head", WELL[::30]), ("Head", NEIGHBOUR)], "differ at the same times"),
        ([("value", YEARLY), ("value", 40 * SALES)], "differ at the same times"),
        ([("Head", WELL[:900]), ("Head", WELL[900:] + 40)], "levels are far apart"),
        ([("Sales", SALES[:36]), ("Sales", 1000 * SALES[36:])], "levels are far apart"),
    ],
)
def test_different_series_are_joined_only_on_insisting(opened, files, why):
    records = opened(*files)
    with pytest.raises(DifferentSeriesError, match=why):
        combine(records)
    assert len(combine(records, insist=True).to_frame()) == sum(len(v) for _, v in files)


def test_files_of_different_sites_are_not_joined(saved):
    def part(site, values):
        return read(saved(values.to_frame("Head").assign(Site=site).to_csv(index_label="date")))[0]

    assert combine([part("W1", WELL[:90]), part("w1", WELL[90:200])]).length == 200
    with pytest.raises(DifferentSeriesError, match="one is of “W1” and the other of “W2”"):
        combine([part("W1", WELL[:90]), part("W2", WELL[90:200])])


def test_files_are_sorted_into_their_series(opened):
    records = opened(("Head", WELL[:900]), ("Sales", SALES), ("Head", WELL[900:]))
    assert series_among(records) == [[0, 2], [1]]


NORTHERLY, ANY = np.arange(-20, 20) % 360, np.arange(0, 360, 9)


@pytest.mark.parametrize(
    ("name", "unit", "values", "angle"),
    [
        ("wind direction (deg)", "deg", NORTHERLY, True),
        ("WDIR", "degT", ANY[20:26], True),
        ("WindDir", "", ANY, True),
        ("heading (rad)", "", np.radians(NORTHERLY), True),
        ("Solar rad", "", ANY / 60, False),
        ("Phase", "°", ANY - 180, True),
        ("Air (deg)", "deg", ANY / 9 - 5, False),
        ("Oven", "°C", ANY, False),
        ("WindDir_SD", "Deg", ANY / 4, False),
        ("Direct radiation, dir", "W/m2", ANY, False),
        ("Direction", "", ANY % 2, False),
    ],
)
def test_angles_are_known_by_name_unit_and_values(name, unit, values, angle):
    record = Record.from_arrays(range(len(values)), values)
    assert replace(record, name=name, unit=unit).is_angle is angle
