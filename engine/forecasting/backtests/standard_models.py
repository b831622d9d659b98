"""statsmodels' ETS and ARIMA as rivals, each chosen from a few forms by AICc."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.band import Band
from engine.errors import MultirateError
from engine.forecasting.backtests.rivals import Task
from engine.forecasting.exploring.quiet import load_statsmodels, quietly
from engine.forecasting.exploring.stationarity import stationarity
from engine.forecasting.models.seasonal import harmonics
from engine.work import Progress, Work

_HISTORY = 300
_LONGEST_SEASON = 24  # a longer one makes the state too large, and is taken out as harmonics


def ets(task: Task) -> Work[Band]:
    """With and without a damped trend and a season. It takes no gaps, so lines fill them."""
    yield from load_statsmodels()
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    data = _Prepared.of(task)
    values, season = pd.Series(data.values).interpolate(), data.season
    # Searching for a whole season of first states is several times slower, and no better.
    quick = len(values) >= 10 + 2 * season

    def fitted(trend: bool, seasonal: bool) -> Any:
        result = ETSModel(
            values,
            trend="add" if trend else None,
            damped_trend=trend,
            seasonal="add" if seasonal else None,
            seasonal_periods=season if seasonal else None,
            initialization_method="heuristic" if quick else "estimated",
        ).fit(disp=False, maxiter=60)
        result.df_model += quick * (trend + seasonal * season)  # AICc must count the first states
        return result

    seasonals = {False, 0 < 2 * season <= len(values)}
    forms = task.kept.get("ETS") or [(t, s) for t in (False, True) for s in seasonals]
    best = yield from _best([partial(fitted, *form) for form in forms], "ETS")
    task.kept["ETS"] = [(best.model.has_trend, best.model.has_seasonal)]
    with quietly():
        future = best.get_prediction(len(values), len(values) + task.horizon - 1)
        return data.restored(future.predicted_mean, future.pred_int(1 - task.level))


def arima(task: Task) -> Work[Band]:
    """A seasonal difference if the season is strong, a difference if KPSS asks, drift if clear."""
    yield from load_statsmodels()
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    data = _Prepared.of(task)
    values, season = data.values, data.season if len(data.values) > data.season + 8 else 0
    left = values[season:] - values[:-season] if season else values
    seasonal = int(bool(season) and _power(np.diff(left)) < _power(np.diff(values)))
    left = left if seasonal else values
    test = stationarity(left[~np.isnan(left)])
    differences = int(test is None or test.kpss_p < 0.05)

    changes = np.diff(left, differences)
    changes = changes[~np.isnan(changes)]
    drifts = len(changes) > 1 and len(changes) * changes.mean() ** 2 > 4 * changes.var()
    constant = differences + seasonal == 0 or (differences + seasonal == 1 and drifts)
    form = task.kept.setdefault("differences", (season, seasonal, differences, constant))
    season, seasonal, differences, constant = form

    def model(ar: int, ma: int, **options: bool) -> Any:
        return SARIMAX(
            values,
            order=(ar, differences, ma),
            seasonal_order=(0, seasonal, 1, season) if season > 2 else (0, 0, 0, 0),
            trend="c" if constant else "n",
            concentrate_scale=True,
            **options,
        )

    def fitted(ar: int, ma: int) -> Any:
        # Differencing first halves the state and so speeds the search, but it widens any gaps.
        quick = model(ar, ma, simple_differencing=bool(np.isfinite(values).all()))
        return quick.fit(disp=False, cov_type="none", low_memory=True, factr=1e10)

    if "ARIMA" not in task.kept:
        forms = [partial(fitted, *form) for form in ((0, 1), (1, 1), (2, 0))]
        task.kept["ARIMA"] = yield from _best(forms, "ARIMA")
    best = task.kept["ARIMA"]
    with quietly():
        whole = model(best.model.k_ar_params, best.model.k_ma_params)
        future = whole.filter(best.params, cov_type="none").get_forecast(task.horizon)
        return data.restored(future.predicted_mean, future.conf_int(alpha=1 - task.level))


def _best(candidates: Sequence[Callable[[], Any]], name: str) -> Work[Any]:
    results = []
    for index, candidate in enumerate(candidates):
        yield Progress(index / len(candidates), f"Fitting {name}")
        with quietly():
            try:
                if np.isfinite((result := candidate()).aicc):
                    results.append(result)
            except ValueError, IndexError:  # too few values for this form, or a singular one
                continue
    if not results:
        raise MultirateError(f"No {name} model could be fitted.")
    return min(results, key=lambda result: result.aicc)


def _power(changes: Floats) -> float:
    changes = changes[~np.isnan(changes)]
    return float(np.mean(changes**2)) if len(changes) else np.inf


@dataclass(frozen=True)
class _Prepared:
    """The latest values, logged if their changes are likelier so, and free of units."""

    values: Floats
    season: int
    log: bool
    scale: float
    future_offsets: Floats

    @classmethod
    def of(cls, task: Task) -> _Prepared:
        long = task.season > _LONGEST_SEASON
        values = task.history.values[-max(_HISTORY, 4 * task.season) :]
        values = values[np.argmax(~np.isnan(values)) :]
        seen = ~np.isnan(values)
        observed = values[seen]
        if np.ptp(observed) == 0:
            raise MultirateError("The latest values are all the same.")
        log = bool(
            observed.min() > 0
            and np.diff(np.log(observed)).std() * np.exp(np.log(observed).mean())
            < 0.97 * np.diff(observed).std()
        )
        log = task.kept.setdefault("log", log) and bool(observed.min() > 0)
        values, times = np.log(values) if log else values, np.arange(len(values) + task.horizon)
        offsets = np.full(len(times), values[seen].mean())
        if long and len(values) >= 2 * task.season:
            waves = np.array([*harmonics(times, task.season, 1, 6)]).T
            columns = np.column_stack([waves, np.ones(len(times)), times])[: len(values)][seen]
            offsets += waves @ np.linalg.lstsq(columns, values[seen])[0][:-2]
        scale = float(values[seen].std())
        standard = ((values - offsets[: len(values)]) / scale)[-_HISTORY:]
        standard = standard[np.argmax(~np.isnan(standard)) :]
        return cls(standard, 0 if long else task.season, log, scale, offsets[len(values) :])

    def restored(self, centre: Any, limits: Any) -> Band:
        parts = self.future_offsets + self.scale * np.vstack([centre, np.asarray(limits).T])
        return Band(*(np.exp(parts) if self.log else parts))
