"""A state-space model of a record less a fixed season, which is estimated with it.

The season's harmonics are regressors. The filter is linear, so running it on each of them whitens
the regression (de Jong), whatever the values' rates and kinds. Unlike seasonal states, that costs
time in proportion to their number, and not to its cube.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.forecasting.exploring.series import rates
from engine.forecasting.models.kalman import Observations, Smoothed, StateSpace, innovations, smooth
from engine.forecasting.models.seasonal import shown_seasons, waves
from engine.forecasting.models.state_space import estimate, first_guess
from engine.forecasting.settings import StateSpaceSettings
from engine.records.record import Record
from engine.work import Progress, Work, portion

_TEXT = "Estimating the season"
_NEGLIGIBLE = 0.005  # harmonics for each value, below which their error is left out of the band


@dataclass(frozen=True)
class SeasonalSpace:
    """`seen` has the season taken out, and `model` is of that. There may be no `seasons`."""

    seen: Observations
    model: StateSpace
    seasons: tuple[float, ...]
    coefficients: Floats
    covariance: Floats

    def season(self, steps: int) -> Floats:
        """At that many steps from the first."""
        total = np.zeros(steps)
        for wave, size in zip(
            waves(np.arange(steps), self.seasons, 1), self.coefficients, strict=True
        ):
            total += size * wave.values
        return total

    def series(self, result: Smoothed) -> Work[tuple[Floats, Floats]]:
        """The mean and sd of hindcast and forecast, with the season and the error in that."""
        mean, variance = result.moments()
        if len(self.coefficients) > _NEGLIGIBLE * len(self.seen.values):
            slopes, ahead = list[Floats](), len(mean) - len(self.seen.weights)
            for wave in waves(np.arange(len(mean)), self.seasons, 1):
                yield Progress(len(slopes) / len(self.coefficients), _TEXT)
                followed = smooth(_centred(self.model), self.seen.of_series(wave.values), ahead)
                slopes.append(wave.values - followed.moments()[0])
            variance = variance + ((self.covariance @ slopes) * slopes).sum(axis=0)
        return mean + self.season(len(mean)), np.sqrt(variance)


def estimate_seasonal(record: Record, settings: StateSpaceSettings) -> Work[SeasonalSpace]:
    """The season under a first guess at the model, then the model, then the season again."""
    yield Progress(0, _TEXT)
    seen = Observations.of(record)
    sizes = (yield from _season_sizes(record)) if settings.season else {}
    if not sizes:
        model = yield from estimate(seen, settings)
        return SeasonalSpace(seen, model, (), np.empty(0), np.empty((0, 0)))
    rough = yield from portion(_regress(seen, first_guess(seen, settings), sizes), 0, 0.1)
    yield Progress(0.1, _TEXT)
    model = yield from portion(estimate(rough.seen, settings), 0.1, 0.9)
    # As in any regression, the residuals are smaller than the errors.
    scale = len(seen.values) / max(len(seen.values) - len(rough.coefficients), 1)
    state, noise = (1 if settings.state_sds else scale), (scale if settings.noise_sd is None else 1)
    model = replace(
        model,
        disturbance=state * model.disturbance,
        covariance=state * model.covariance,
        noise=noise * model.noise,
    )
    return (yield from portion(_regress(seen, model, sizes), 0.9, 1))


def _season_sizes(record: Record) -> Work[dict[float, float]]:
    """The standard deviation, at one base step, of each season that some rate shows."""
    sizes: dict[float, float] = {}
    for series in rates(record) if record.seasons else ():
        steps = series.widths.mean() if series.kind == "sum" else 1
        for season, pattern in (yield from shown_seasons(series, record.seasons)).items():
            sizes[season] = max(sizes.get(season, 0), float(np.nanstd(pattern) / steps))
    return sizes


def _regress(
    seen: Observations, model: StateSpace, sizes: Mapping[float, float]
) -> Work[SeasonalSpace]:
    """A wide prior, narrower for higher harmonics, settles those that slow values cannot tell."""
    count = sum(1 for _ in waves(np.arange(1), sizes, 1))
    columns, sds = np.empty((count, len(seen.values))), np.empty(count)
    for index, wave in enumerate(waves(np.arange(len(seen.weights)), sizes, 1)):
        yield Progress(0.8 * index / count, _TEXT)
        sds[index] = 2 * sizes[wave.season] / wave.harmonic
        found = innovations(_centred(model), seen.of_series(wave.values))
        columns[index] = sds[index] * found.standardised
    yield Progress(0.8, _TEXT)
    covariance = np.linalg.inv(columns @ columns.T + np.eye(len(columns)))
    coefficients = sds * (covariance @ (columns @ innovations(model, seen).standardised))
    fitted = SeasonalSpace(seen, model, tuple(sizes), coefficients, covariance * np.outer(sds, sds))
    yield Progress(0.9, _TEXT)
    part = seen.of_series(fitted.season(len(seen.weights))).values
    return replace(fitted, seen=replace(seen, values=seen.values - part))


def _centred(model: StateSpace) -> StateSpace:
    """The model whose filter is linear in the values, with no constant."""
    return replace(model, mean=np.zeros_like(model.mean), level=0.0)
