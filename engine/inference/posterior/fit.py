"""A fit: equally weighted posterior draws of the whole model, and what follows from them."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from engine import band
from engine.arrays import Floats
from engine.band import Band
from engine.errors import MultirateError
from engine.inference.causes import NO_CAUSES, Causes, FittedShock
from engine.inference.fitting import adjusted
from engine.inference.fitting.linear_bayes import LinearBayes
from engine.inference.model.rows import Rows
from engine.inference.posterior import prediction
from engine.inference.posterior.draws import Draws, thin
from engine.inference.posterior.lines import Line, Pattern, seasonal_pattern
from engine.inference.posterior.prediction import Components
from engine.inference.posterior.predictive import Predictive, Sign
from engine.inference.settings import FitSettings
from engine.records.record import Record
from engine.work import Work, finish

BandStyle = Literal["pointwise", "simultaneous", "conservative"]


@dataclass(frozen=True)
class Shares:
    """Posterior probabilities: of each family, largest first, and of each part of the model."""

    families: tuple[tuple[str, float], ...]
    trend: float
    season: float
    log_scale: float


@dataclass(frozen=True, eq=False)
class Fit:
    """Spectra and covariances are in data units; draws on the log scale are converted at the
    series' latest level. Every method lists the draws in the same order."""

    record: Record
    settings: FitSettings
    posterior: tuple[Draws, ...] | LinearBayes
    seasons: tuple[float, ...] = ()  # those of the record that were tried
    with_wild: Rows | None = None  # `rows` and the wild ones, which predictions must honour too
    causes: Causes = NO_CAUSES
    shocks: tuple[FittedShock, ...] = ()

    @cached_property
    def groups(self) -> tuple[Draws, ...]:
        if isinstance(self.posterior, LinearBayes):
            seed, log = self.settings.seed, self.settings.scale == "log"
            return (adjusted.draws_of(self.posterior, self.record, seed, log=log),)
        return self.posterior

    @property
    def rows(self) -> Rows:
        return self.groups[0].evidence.rows

    @property
    def known(self) -> Rows:
        return self.with_wild or self.rows

    def thinned(self, count: int) -> "Fit":
        """The fit with at most that many draws."""
        return replace(self, posterior=thin(self.groups, count))

    def log_spectrum(
        self, frequencies: ArrayLike, level: float = 0.9, *, style: BandStyle = "pointwise"
    ) -> Band:
        """The posterior mean of log f with its band, random trend and season included."""
        if style == "simultaneous":
            return band.simultaneous_band(self.log_spectrum_draws(frequencies), level)
        if style not in ("pointwise", "conservative"):
            raise MultirateError(
                f"A band is pointwise, simultaneous or conservative, not “{style}”."
            )
        if isinstance(self.posterior, LinearBayes):
            mean, sd = self.posterior.moments(_frequencies(frequencies))
            mean = mean + (2 * np.log(self._level) if self.settings.scale == "log" else 0)
            if style == "pointwise":
                return band.normal_band(mean, sd, level)
            return band.conservative_band(mean, sd, level)
        draws = self.log_spectrum_draws(frequencies)
        if style == "pointwise":
            return band.band_of_draws(draws, level)
        return band.conservative_band(draws.mean(axis=0), draws.std(axis=0), level)

    def log_spectrum_draws(self, frequencies: ArrayLike) -> Floats:
        """(draws, frequencies)."""
        asked = _frequencies(frequencies)
        return np.concatenate(
            [g.model.log_density(g.theta, asked) + 2 * np.log(self._unit(g)) for g in self.groups]
        )

    def autocovariance_draws(self, lags: int) -> Floats:
        """(draws, lags) of the process with that spectrum: no level, slope or fixed pattern."""
        parts = []
        for group in self.groups:
            keep = np.array([1.0] + [not term.fixed for term in group.model.structure.terms])
            parts.append(
                group.model.autocovariance(group.theta, lags, keep) * self._unit(group) ** 2
            )
        return np.concatenate(parts)

    def predict(self, times: ArrayLike, level: float = 0.9) -> Band:
        """At any base steps. The centre is the median, moved to add up to the exact totals."""
        return finish(self.predict_work(times, (level,)))[0]

    def predict_work(
        self, times: ArrayLike, levels: tuple[float, ...] = (0.9,)
    ) -> Work[list[Band]]:
        """`predict` as work, with a band for each level."""
        for level in levels:
            band.tails(level)
        return prediction.predict(
            self.groups, self.known, prediction.whole_steps(times, self.rows), levels, self._sign
        )

    def predictive(self, times: ArrayLike, width: int = 1, kind: str = "point") -> Work[Predictive]:
        """The law of readings, or of totals or means of `width` steps that end at the times."""
        if kind not in ("point", "sum", "mean") or width < 1:
            raise MultirateError(
                "A prediction is of a “point”, or a “sum” or “mean” of whole steps."
            )
        width = 1 if kind == "point" else width
        ends, weight = (
            prediction.whole_steps(times, self.rows),
            1 / width if kind == "mean" else 1.0,
        )
        return prediction.predictive(self.groups, self.known, ends, width, weight, self._sign)

    def paths(self, times: ArrayLike, count: int, seed: int = 0) -> Floats:
        """(count, times) joint sample paths."""
        return prediction.paths(
            self.groups, prediction.whole_steps(times, self.rows), count, seed, self._sign
        )

    def components(self, times: ArrayLike) -> Components:
        """Trend, season and remainder, which add up to the centre of `predict`."""
        return finish(self.components_work(times))

    def components_work(self, times: ArrayLike) -> Work[Components]:
        return prediction.components(
            self.groups, self.known, prediction.whole_steps(times, self.rows), self._sign
        )

    @cached_property
    def pattern(self) -> Pattern:
        seasons = self.seasons if self.shares.season else ()
        return seasonal_pattern(self.groups, seasons, self._level if self.shares.log_scale else 1)

    @property
    def lines(self) -> tuple[Line, ...]:
        return self.pattern.lines if self.shares.season >= 0.5 else ()

    @cached_property
    def shares(self) -> Shares:
        total = sum(len(group) for group in self.groups)
        families: Counter[str] = Counter()
        parts = np.zeros(3)
        for group in self.groups:
            families[group.model.name] += len(group)
            has, fixed = group.model.structure.has, group.evidence.fixed
            trend = has("trend") or bool(fixed and fixed.coefficients[1])
            season = has("season") or bool(fixed and fixed.amplitudes.any())
            parts += len(group) * np.array([trend, season, group.evidence.scaling.log])
        weights = tuple((name, count / total) for name, count in families.most_common())
        return Shares(weights, *(parts / total).tolist())

    @cached_property
    def _level(self) -> float:
        return prediction.latest_level(self.rows, self.seasons)

    def _unit(self, group: Draws) -> float:
        scaling = group.evidence.scaling
        return scaling.unit(self._level) if scaling.log else scaling.spread

    @cached_property
    def _sign(self) -> Sign:
        """On the linear scale zero is a value like any other."""
        rows = self.known
        lowest = rows.values.min()
        if self.settings.scale == "linear" or lowest < 0 or any(w.min() < 0 for w in rows.filters):
            return "any"
        return "positive" if lowest > 0 else "not negative"


def _frequencies(frequencies: ArrayLike) -> Floats:
    asked = np.atleast_1d(np.asarray(frequencies, dtype=float))
    if asked.ndim != 1 or not np.all((asked >= 0) & (asked <= 0.5 + 1e-12)):
        raise MultirateError(
            "Frequencies are a list of numbers from 0 to 0.5 cycles per base step."
        )
    return asked
