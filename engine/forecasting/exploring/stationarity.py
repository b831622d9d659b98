"""Whether a series keeps to a level: the augmented Dickey-Fuller and KPSS tests together."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.forecasting.exploring.quiet import quietly

Verdict = Literal["stationary", "trend", "wanders", "slow", "unclear"]

FEWEST_VALUES = 12
_MOST_VALUES = 3000
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Stationarity:
    verdict: Verdict
    adf_p: float  # small: evidence against a unit root
    kpss_p: float  # small: evidence against a fixed level; its table runs from 0.01 to 0.1
    block: int  # values averaged together before testing


def stationarity(observed: Floats) -> Stationarity | None:
    """Of values in order, gaps closed up; None if there are too few.

    A long series is tested as means of blocks, which keep a unit root and keep stationarity.
    """
    from statsmodels.tsa.stattools import adfuller, kpss

    block = -(-len(observed) // _MOST_VALUES)
    values = observed[len(observed) % block :].reshape(-1, block).mean(axis=1)
    if len(values) < FEWEST_VALUES or np.ptp(values) == 0:
        return None
    values = (values - values.mean()) / values.std()
    if np.ptp(np.diff(values)) < 1e-9:
        return Stationarity("trend", np.nan, np.nan, block)
    lags = min(int(12 * (len(values) / 100) ** 0.25), len(values) // 4)

    def p_values(terms: str) -> tuple[float, float]:
        with quietly():
            unit_root = adfuller(values, lags, terms)[1]
            try:
                return float(unit_root), float(kpss(values, terms)[1])
            except OverflowError, ValueError:  # an exact cycle has no long-run variance
                return float(unit_root), 0.1

    adf_p, kpss_p = p_values("c")
    returns = adf_p < _SIGNIFICANCE
    level = kpss_p > (0.01 if returns else _SIGNIFICANCE)  # to overrule ADF takes more evidence
    verdict: Verdict = "stationary" if returns else "unclear"
    if not level:
        line_adf_p, line_kpss_p = p_values("ct")
        verdict = "slow" if min(adf_p, line_adf_p) < _SIGNIFICANCE else "wanders"
        if line_adf_p < _SIGNIFICANCE and line_kpss_p > 0.01:
            verdict = "trend"
    return Stationarity(verdict, adf_p, kpss_p, block)
