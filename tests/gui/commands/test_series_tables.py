"""The whole series as one table for a spreadsheet."""

from datetime import datetime

import numpy as np
import pytest
from openpyxl import load_workbook

from tests.gui.commands.shell import months, multirate, rows_of, table, wave


def test_csv_and_workbook_hold_the_same_observed_hindcast_and_forecast_values():
    values = wave(12, 300)
    table("sales.csv", months(12, every=3), sales=values)
    given = "--kind total --base-step '1 month' --method linear-bayes --forecast-until '6 months'"
    assert multirate(f"sales.csv {given} --report t.csv --report t.xlsx") == 0
    rows = rows_of("t.csv")
    assert [row["Status"] for row in rows] == ["hindcast"] * 36 + ["forecast"] * 6
    name = next(name for name in rows[0] if name.startswith("Estimate"))
    estimates = np.array([float(row[name]) for row in rows])
    assert estimates[:36].reshape(-1, 3).sum(axis=1) == pytest.approx(values, abs=0.05)
    names, *cells = load_workbook("t.xlsx").active.values
    assert names == tuple(rows[0])
    assert cells[0][0] == datetime(2015, 1, 1)
    assert [row[names.index(name)] for row in cells] == pytest.approx(estimates, rel=1e-14)
