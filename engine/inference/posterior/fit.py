"""A fit: equally weighted posterior draws of the whole model, and what follows from them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from engine import band
from engine.arrays import Floats, Ints
from engine.band import Band
from engine.errors import MultirateError
from engine.inference.causes import NO_CAUSES, Causes, FittedShock
from engine.inference.likelihood.gaussian import evenly
from engine.inference.model.components import SLOPE
from engine.inference.model.observations import censored_normal, open_sides
from engine.inference.model.priors import FEW_BOUNDS
from engine.inference.model.rows import Rows
from engine.inference.model.seasons import Harmonics
from engine.inference.model.transforms import Scaling
from engine.inference.posterior import parts, prediction
from engine.inference.posterior.draws import Draws, thin
from engine.inference.posterior.ensemble import Member, members_of
from engine.inference.posterior.lines import Line, Pattern, seasonal_pattern
from engine.inference.posterior.margins import calibrated
from engine.inference.posterior.parts import Components
from engine.inference.posterior.paths import paths
from engine.inference.posterior.predictive import Predictive
from engine.inference.posterior.totals import totals_given
from engine.inference.settings import FitSettings
from engine.records.record import Record
from engine.work import Progress, Work, finish

if TYPE_CHECKING:
    from engine.inference.fitting.linear_bayes import LinearBayes

BandStyle = Literal["pointwise", "simultaneous", "conservative"]


@dataclass(frozen=True)
class Shares:
    """Posterior probabilities: of each family, largest first, and of each part of the model."""

    families: tuple[tuple[str, float], ...]
    trend: float
    season: float
    transforms: tuple[tuple[str, float], ...]

    @property
    def log_scale(self) -> float:
        return dict(self.transforms).get("log", 0.0)


@dataclass(frozen=True, eq=False)
class Fit:
    """Spectra and covariances are in data units; draws under a transform are converted at the
    series' latest level. Every method lists the draws in the same order."""

    record: Record
    settings: FitSettings
    posterior: tuple[Draws, ...] | LinearBayes
    causes: Causes = NO_CAUSES
    # Makes draws from a linear Bayes estimate, whose first picture does not wait for them.
    draw: Callable[[], tuple[Draws, ...]] = field(default=tuple, repr=False)
    indicators_known: bool = False  # their forecasts are taken as exact, as if they were observed

    @cached_property
    def groups(self) -> tuple[Draws, ...]:
        return self.posterior if isinstance(self.posterior, tuple) else self.draw()

    @cached_property
    def members(self) -> list[Member]:
        """The draws that predict: fewer in a long record, which pins the parameters down."""
        size = max(len(self.rows), int(self.rows.widths.sum()) // 12)
        most = int(np.clip(12_000 // size, 12, 100))
        return calibrated(members_of(self.groups, most, self.indicators_known))

    @property
    def rows(self) -> Rows:
        return self.groups[0].data.rows

    @property
    def bounds(self) -> tuple[float, float]:
        """Of one step's value; infinite where there is none."""
        support = self.groups[0].data.scaling.support
        return support.lower, support.upper

    @cached_property
    def seasons(self) -> tuple[float, ...]:
        """Those of the record that were tried."""
        blocks = self.groups[0].data.design.blocks
        return tuple(block.season for block in blocks if isinstance(block, Harmonics))

    @cached_property
    def shocks(self) -> tuple[FittedShock, ...]:
        return parts.named_shocks(members_of((max(self.groups, key=len),), 1)[0])

    def thinned(self, count: int) -> Fit:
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
        if not isinstance(self.posterior, tuple):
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
            [
                g.model.log_density(g.theta, asked) + 2 * np.log(self._units[g.data.scaling])
                for g in self.groups
            ]
        )

    def autocovariance_draws(self, lags: int) -> Floats:
        """(draws, lags) of the process with that spectrum: no level, slope or fixed pattern."""
        return np.concatenate(
            [
                g.model.autocovariance(g.theta, lags, g.model.structure.random)
                * self._units[g.data.scaling] ** 2
                for g in self.groups
            ]
        )

    def predict(
        self, times: ArrayLike, level: float = 0.9, width: int = 1, kind: str = "point"
    ) -> Band:
        """At any base steps, or the "sum" or "mean" of the `width` steps that end at each.

        The centre of a hindcast, a total or a mean is the expected value, and adds up to the exact
        totals. That of a single step outside the record is the median.
        """
        return finish(self.predict_work(times, (level,), width, kind))[0]

    def predict_work(
        self,
        times: ArrayLike,
        levels: tuple[float, ...] = (0.9,),
        width: int = 1,
        kind: str = "point",
    ) -> Work[list[Band]]:
        """`predict` as work, with a band for each level."""
        for level in levels:
            band.tails(level)
        times = self._steps(times)
        at = np.arange(len(times))
        if _width(width, kind) > 1:
            law = yield from self.predictive(times, width, kind)
            centre = law.centre
        else:
            totals, steps = prediction.with_totals(self.rows, times)
            given = yield from prediction.steps_given(self.members, steps)
            law, at = given.law, np.searchsorted(steps, times)
            centre = prediction.reconciled(law.centre, given, totals)
        bands = []
        for level in levels:
            yield Progress(1.0, "Predicting")
            whole = law.band(level, centre)
            bands.append(Band(centre[at], whole.lower[at], whole.upper[at]))
        return bands

    def predictive(self, times: ArrayLike, width: int = 1, kind: str = "point") -> Work[Predictive]:
        """The law of readings, or of totals or means of `width` steps that end at the times."""
        ends, width = self._steps(times), _width(width, kind)
        if width == 1:
            return (yield from prediction.steps_given(self.members, ends)).law
        self._steps(ends - width + 1)
        return (
            yield from totals_given(self.members, ends, width, 1 / width if kind == "mean" else 1)
        )

    def paths(self, times: ArrayLike, count: int, seed: int = 0) -> Floats:
        """(count, times) joint sample paths."""
        return finish(self.paths_work(times, count, seed))

    def paths_work(self, times: ArrayLike, count: int, seed: int = 0) -> Work[Floats]:
        return paths(self.members, self._steps(times), count, seed)

    def components(self, times: ArrayLike) -> Components:
        """Trend, season and remainder, which add up to the centre of `predict`."""
        return finish(self.components_work(times))

    def components_work(self, times: ArrayLike) -> Work[Components]:
        (whole,) = yield from self.predict_work(times, (0.5,))
        return (yield from parts.components(self._few(24), self._steps(times), whole.centre))

    def effects(self, times: ArrayLike) -> dict[str, Floats]:
        """What each indicator, each part of the calendar and "Shock" add, where they are in use."""
        return finish(self.effects_work(times))

    def effects_work(self, times: ArrayLike) -> Work[dict[str, Floats]]:
        return parts.effects(self._few(12), self._steps(times))

    @cached_property
    def forms(self) -> dict[str, str]:
        """The indicators and parts of the calendar in use, and how each most probably acts."""
        found: dict[str, str] = {}
        for group in sorted(self.groups, key=len, reverse=True):
            for block, own in group.data.design.parts(group.data.design.variances):
                if own.any() and block.role in ("indicator", "calendar"):
                    found.setdefault(block.name, getattr(block, "words", "on its dates"))
        return found

    @cached_property
    def pattern(self) -> Pattern:
        members = self._few(12)
        return seasonal_pattern(members, [self._units[m.data.scaling] for m in members])

    @property
    def lines(self) -> tuple[Line, ...]:
        return self.pattern.lines if self.shares.season >= 0.5 else ()

    @cached_property
    def shares(self) -> Shares:
        total = sum(len(group) for group in self.groups)
        families, transforms, present = Counter[str](), Counter[str](), np.zeros(2)
        for group in self.groups:
            families[group.model.name] += len(group)
            transforms[group.data.scaling.transform.name] += len(group)
            has, beta = group.model.structure.has, group.data.coefficients
            slope = beta.design.only(lambda block: block.name == SLOPE and block.role == "trend")
            climbs = np.any(beta.mean[slope.used] ** 2 > 4 * (beta.rows_of(slope) ** 2).sum(axis=1))
            repeats = len(beta.design.only(lambda block: block.role == "season").used)
            present += len(group) * np.array([has("trend") or climbs, has("season") or repeats > 0])
        by_family, by_transform = (
            tuple((name, count / total) for name, count in counts.most_common())
            for counts in (families, transforms)
        )
        trend, season = (present / total).tolist()
        return Shares(by_family, trend, season, by_transform)

    def _steps(self, times: ArrayLike) -> Ints:
        return prediction.whole_steps(times, self.rows)

    def _few(self, count: int) -> list[Member]:
        return [self.members[k] for k in evenly(len(self.members), count)]

    @cached_property
    def _level(self) -> float:
        """The mean over the last season or few values, or over all if they reach a bound."""
        rows = self.rows
        since = min(rows.ends[-1] - max(self.seasons, default=0), rows.ends[-min(7, len(rows))])
        recent = slice(int(np.searchsorted(rows.ends, since, side="right")), None)
        recent = slice(None) if self.groups[0].data.scaling.support.reached else recent
        return float(np.average(rows.per_step[recent], weights=rows.widths[recent]))

    @cached_property
    def _units(self) -> dict[Scaling, float]:
        return {s: self._unit(s) for s in {group.data.scaling for group in self.groups}}

    def _unit(self, scaling: Scaling) -> float:
        """How much x changes with z. Where a bound is often reached, the ratio of their spreads."""
        sides = open_sides(self.rows, scaling.support) if scaling.support.reached else None
        if sides is not None and np.mean(sides != 0) > FEW_BOUNDS:
            values = self.rows.per_step
            return float(values.std()) / censored_normal(scaling.forward(values), sides)[1]
        return scaling.spread if scaling.linear else 1 / scaling.slope(np.array([self._level]))[0]


def _width(width: int, kind: str) -> int:
    if kind not in ("point", "sum", "mean") or not width >= 1 or width % 1:
        raise MultirateError("A prediction is of a “point”, or a “sum” or “mean” of whole steps.")
    return 1 if kind == "point" else int(width)


def _frequencies(frequencies: ArrayLike) -> Floats:
    asked = np.atleast_1d(np.asarray(frequencies, dtype=float))
    if asked.ndim != 1 or not np.all((asked >= 0) & (asked <= 0.5 + 1e-12)):
        raise MultirateError(
            "Frequencies are a list of numbers from 0 to 0.5 cycles per base step."
        )
    return asked
