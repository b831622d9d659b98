"""Reading files, beside pandas.read_csv when it is told their format."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import engine
from benchmarks.measure import Result, seconds

ROWS, SITES = 1_000_000, 500
FORMS = {
    "ISO dates": ("%Y-%m-%d %H:%M:%S", ",", "."),
    "day-first dates, decimal commas": ("%d.%m.%Y %H:%M", ";", ","),
}


def write(path: Path, rows: int, dates: str, separator: str, decimal: str) -> None:
    times = pd.date_range("2020-01-01", periods=rows, freq="min")
    values = np.random.default_rng(0).standard_normal(rows).cumsum().round(3)
    pd.DataFrame({"time": times, "level": values}).to_csv(
        path, index=False, date_format=dates, sep=separator, decimal=decimal
    )


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "level.csv"
        for name, (dates, separator, decimal) in FORMS.items():
            write(path, ROWS, dates, separator, decimal)
            told = partial(
                pd.read_csv,
                path,
                sep=separator,
                decimal=decimal,
                parse_dates=["time"],
                date_format=dates,
                dtype={"level": float},
            )
            ours, theirs = (seconds(call, repeats=3) for call in (partial(engine.read, path), told))
            note = f"{ours:.2f} s against {theirs:.2f} s"
            title = f"Read a million rows, {name}: time over pandas'"
            yield Result(title, ours / theirs, "×", at_most=2, note=note)
        days = pd.date_range("2000-01-01", periods=ROWS // SITES)
        places = pd.MultiIndex.from_product([days, range(SITES)], names=["date", "site_id"])
        pd.Series(np.arange(ROWS) % 97 / 10, places, name="level").to_csv(path)
        taken = seconds(partial(engine.read, path), repeats=1)
        yield Result(f"Read a million rows as {SITES} sites", taken, "s", at_most=3)
        write(path, 500, *FORMS["ISO dates"])
        yield Result("Read 500 rows", seconds(partial(engine.read, path)), "s", at_most=0.1)
