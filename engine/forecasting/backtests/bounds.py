"""Testing on values of which some are only bounds, such as <0.05."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import FitError
from engine.forecasting.exploring.series import Series
from engine.inference.likelihood.imputation import censored_normal


def limits_at(series: Series, places: Ints) -> tuple[Floats, Floats] | None:
    """The least and the greatest that could have been reported at each place.

    A measured value is taken to have had the limit of the nearest bound. Were only the bounds'
    forecasts held to their limits, it would pay never to forecast beyond one.
    """
    if series.censored is None:
        return None
    low, high = np.full(places.shape, -np.inf), np.full(places.shape, np.inf)
    for side, limits in (-1, low), (1, high):
        if len(bounds := np.flatnonzero(series.censored == side)):
            nearest = np.searchsorted((bounds[:-1] + bounds[1:]) / 2, places)
            limits[:] = series.values[bounds[nearest]]
    return np.fmin(low, series.values[places]), np.fmax(high, series.values[places])


def with_stand_ins(series: Series) -> Series:
    """For the rivals: each bound as the mean expected beyond it, where enough was measured."""
    if series.censored is None:
        return series
    try:
        law = censored_normal(series.observed, series.censored[series.seen])
    except FitError:
        return series
    at, values = np.flatnonzero(series.censored), series.values.copy()
    values[at] = law.expected(values[at], series.censored[at])
    return replace(series, values=values, censored=None, resolution=0.0)
