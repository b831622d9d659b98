"""Writes resources/examples from public-domain data sets and a seeded simulation.

python -m scripts.make_examples [tests/data_02239501.csv of hydrotoolbox's source archive]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from statsmodels.datasets import co2, elnino, sunspots

from gui.examples import ALIASED_AR

FOLDER = Path(__file__).parents[1] / "resources" / "examples"


def write(name: str, times: object, column: str, values: object) -> None:
    frame = pd.DataFrame({"Date": times, column: values})
    frame.to_csv(FOLDER / f"{name}.csv", index=False, float_format="%.6g")


def main() -> None:
    noise = np.random.default_rng(2).standard_normal(1280)
    process = lfilter([1], [1, *(-a for a in ALIASED_AR)], noise)[1000:]
    kept = np.r_[0:256:2, 256:280]
    months = pd.period_range("2001-01", periods=280, freq="M")
    write("aliased", months[kept], "Simulated signal", process[kept].round(3))

    sea = elnino.load_pandas().data.set_index("YEAR").loc[1981:].to_numpy().ravel()
    months = pd.period_range("1981-01", periods=len(sea), freq="M")
    quarters = months[:-24:3].asfreq("Q").strftime("%Y Q%q")
    name = "Sea temperature (°C)"
    write("sea_quarterly", quarters, name, sea[:-24].reshape(-1, 3).mean(axis=1).round(2))
    write("sea_monthly", months[-24:], name, sea[-24:])

    air = co2.load_pandas().data.loc["1980":]
    write("co2", air.index, "Carbon dioxide (ppm)", air["co2"].to_numpy())

    spots = sunspots.load_pandas().data
    write("sunspots", spots["YEAR"].astype(int), "Sunspot number", spots["SUNACTIVITY"])

    for path in sys.argv[1:]:
        gauge = pd.read_csv(path, index_col=0, parse_dates=True).loc["2011":"2020"]
        flow = gauge["USGS_02239501_196782_00060_00003:ft^3/s"]
        write("river", gauge.index, "Silver River flow (ft³/s)", flow.to_numpy())


if __name__ == "__main__":
    main()
