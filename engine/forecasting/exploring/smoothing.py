"""Smoothers that skip gaps, and what the linear ones do to each frequency."""

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.forecasting.settings import Smoother


def smooth(values: Floats, smoother: Smoother, window: int) -> Floats:
    """A window that is less than half full, or that passes an end of the values, gives NaN.

    A value stands for a gap beside it of under a quarter of the window, so that sparse and dense
    stretches weigh alike. An even centred window is the mean of its two positions. The exponential
    smoother has weight 2 / (window + 1), which gives its values a trailing window's mean age.
    """
    if not 1 <= window <= len(values):
        raise MultirateError(f"The smoothing window must be 1 to {len(values)} values long.")
    series = pd.Series(_held(values, window / 4, past_only=smoother in ("trailing", "exponential")))
    if smoother == "exponential":
        return series.ewm(span=window, adjust=False).mean().where(series.notna()).to_numpy()
    rolling = series.rolling(window, min_periods=(window + 1) // 2)
    result = rolling.median() if smoother == "median" else rolling.mean()
    result.iloc[: window - 1] = np.nan
    if smoother != "trailing":
        result = (result.shift(-(window // 2)) + result.shift(-((window - 1) // 2))) / 2
    return result.to_numpy()


def _held(values: Floats, longest: float, past_only: bool) -> Floats:
    """Short gaps take the nearest value, or the last one."""
    seen, gaps = np.flatnonzero(~np.isnan(values)), np.flatnonzero(np.isnan(values))
    gaps = gaps[(seen[0] < gaps) & (gaps < seen[-1])]
    place = np.searchsorted(seen, gaps)
    before, after = seen[place - 1], seen[place]
    nearest = np.where(past_only | (gaps - before <= after - gaps), before, after)
    held = values.copy()
    held[gaps] = np.where(after - before - 1 < longest, values[nearest], np.nan)
    return held


def response(smoother: Smoother, window: int, frequencies: Floats) -> Floats | None:
    """The share of a cycle's amplitude that is kept, by cycles per value. A median has none."""
    if smoother == "exponential":
        weight = 2 / (window + 1)
        return np.asarray(weight / np.abs(1 - (1 - weight) * np.exp(-2j * np.pi * frequencies)))
    if smoother not in ("centred", "trailing"):
        return None
    kept: Floats = np.abs(np.sinc(window * frequencies) / np.sinc(frequencies))
    halved = smoother == "centred" and window % 2 == 0
    return kept * np.cos(np.pi * frequencies) if halved else kept
