"""Other ways to forecast a series, for the backtest. Each sees only the values it is given."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.band import Band, band_of_draws, normal_band
from engine.errors import MultirateError
from engine.forecasting.exploring.series import Series
from engine.forecasting.models import kalman
from engine.forecasting.models.regimes import regimes_work
from engine.forecasting.models.regression import LeastSquares, posterior
from engine.forecasting.models.seasonal import Adjusted
from engine.forecasting.models.state_space import estimate
from engine.forecasting.settings import StateSpaceSettings, Structure
from engine.records.record import Record
from engine.work import Work

_LONGEST_HISTORY = 10_000


@dataclass(frozen=True)
class Task:
    history: Series  # its last value is observed
    season: int  # values in a season, or 0
    horizon: int
    level: float
    kept: dict[Any, Any] = field(default_factory=dict)  # parameters from an earlier origin

    @property
    def leads(self) -> Floats:
        return np.arange(1.0, self.horizon + 1)

    @property
    def recent(self) -> Series:
        return self.history.tail(_LONGEST_HISTORY)


Rival = Callable[[Task], Work[Band]]


def naive(task: Task) -> Work[Band]:
    """The last value, with a random walk's band."""
    yield from ()
    changes, gaps = np.diff(task.history.observed), np.diff(np.flatnonzero(task.history.seen))
    sd = np.sqrt(np.mean(changes**2 / gaps) * task.leads)
    return normal_band(np.full(task.horizon, task.history.values[-1]), sd, task.level)


def drift(task: Task) -> Work[Band]:
    """The line through the first and last values, with the error of its slope in the band."""
    yield from ()
    changes, gaps = np.diff(task.history.observed), np.diff(np.flatnonzero(task.history.seen))
    slope = changes.sum() / gaps.sum()
    variance = ((changes - slope * gaps) ** 2 / gaps).sum() / (len(gaps) - 1)
    sd = np.sqrt(variance * task.leads * (1 + task.leads / gaps.sum()))
    return normal_band(task.history.values[-1] + slope * task.leads, sd, task.level)


def seasonal_naive(task: Task) -> Work[Band]:
    """The latest value at the same point of the season, or the last value if there is none."""
    yield from ()
    values, season = task.history.values, task.season
    changes = values[season:] - values[: max(len(values) - season, 0)]
    if np.isnan(changes).all():
        raise MultirateError("No two values are a season apart.")
    latest, seen = np.full(season, len(values) - 1), np.flatnonzero(task.history.seen)
    latest[seen % season] = seen  # of repeated places, the last assignment stays
    targets = len(values) + np.arange(task.horizon)
    used = latest[targets % season]
    sd = np.sqrt(np.nanmean(changes**2) * np.ceil((targets - used) / season))
    return normal_band(values[used], sd, task.level)


def with_season(rival: Rival) -> Rival:
    """For a model that has none: a season that the history shows is taken out, and put back."""

    def forecast(task: Task) -> Work[Band]:
        adjusted = yield from Adjusted.of(task.recent, [task.season * task.history.step])
        band = yield from rival(replace(task, history=adjusted.series))
        return band.shifted(adjusted.ahead(task.horizon))

    return forecast


def state_space(structure: Structure) -> Rival:
    def forecast(task: Task) -> Work[Band]:
        values = task.recent.values
        seen = kalman.Observations.of(Record.from_arrays(np.arange(len(values)), values))
        if structure not in task.kept:
            task.kept[structure] = yield from estimate(seen, StateSpaceSettings(structure))
        band = kalman.smooth(task.kept[structure], seen, task.horizon).series(task.level)
        return Band(*(part[-task.horizon :] for part in (band.centre, band.lower, band.upper)))

    return forecast


def regimes(task: Task) -> Work[Band]:
    found = yield from regimes_work(task.recent, states=2, starts=4)
    return found.forecast(task.horizon, task.level)


def bayesian_mean(task: Task) -> Work[Band]:
    yield from ()
    belief = posterior(LeastSquares.of(task.recent), autocorrelated=True, draws=2000)
    return band_of_draws(belief.predictive(task.horizon), task.level)
