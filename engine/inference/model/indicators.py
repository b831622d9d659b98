"""The forms in which an indicator may enter the design, of which the evidence takes one or none."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import FitError
from engine.inference.causes import Causes
from engine.inference.model import priors
from engine.inference.model.blocks import STEPS_AT_ONCE, Block, Choices
from engine.inference.model.calendars import EASTER, EVENTS, TRADING_DAYS
from engine.inference.model.holiday_effects import HOLIDAYS
from engine.inference.model.indicator_values import Forecaster, IndicatorValues
from engine.inference.model.regressors import (
    DRIFT_ORDERS,
    LAGS,
    LONGEST_DELAY,
    SHIFTS,
    Columns,
    Make,
    Regressor,
    seasonal_part,
)
from engine.inference.model.rows import Rows
from engine.inference.model.shocks import SHOCK
from engine.inference.model.transforms import Scaling
from engine.records.record import Record


@dataclass(frozen=True, eq=False, kw_only=True)
class Form(Block):
    columns: Columns
    words: str  # how the indicator acts

    def season(self, steps: Ints, coefficients: Floats) -> Floats:
        """The part of its effect that repeats with the record's seasons."""
        target = self.columns.regressor.values.target
        seen = np.arange(max(target.length - STEPS_AT_ONCE, 0), target.length)
        return seasonal_part(self.effect(seen, coefficients), seen, target.seasons)(steps)

    def errors(self, last: int, coefficients: Floats, count: int, seed: int) -> Floats | None:
        """(steps, count) draws of the effect's error, from the record's last step to `last`.

        None if the indicator is known throughout.
        """
        regressor, make = self.columns.regressor, self.columns.make
        values, end = regressor.values, regressor.values.target.length - 1
        if not values.doubtful(end + 1, last).any():
            return None
        first = max(min(end, values.span[1]) - int(LAGS[-1]), end - LONGEST_DELAY, 0)
        steps = np.arange(first, last + 1)

        def effect(series: Floats) -> Floats:
            return make(regressor, regressor.of(series), steps)[end - first :] @ coefficients

        draws = np.column_stack([effect(path) for path in values.draws(first, last, count, seed)])
        errors = draws - draws.mean(axis=1, keepdims=True)
        # Whatever error there was by the record's last step, the remainder has taken up.
        known = errors[0] / (np.linalg.norm(errors[0]) + 1e-9 * np.abs(errors).max() + 1e-300)
        return np.asarray(errors - np.outer(errors @ known, known))


def indicator_names(causes: Causes) -> tuple[str, ...]:
    """Their own names, numbered where several share one, or another cause has it."""
    names = [indicator.name for indicator in causes.indicators]
    counts = Counter([*names, HOLIDAYS, TRADING_DAYS, EASTER, EVENTS, SHOCK])
    return tuple(
        f"{name} {names[: index + 1].count(name)}" if counts[name] > 1 else name
        for index, name in enumerate(names)
    )


def indicator_values(
    record: Record, causes: Causes, forecaster: Forecaster
) -> dict[str, IndicatorValues]:
    """By name, of those that vary within the record."""
    found = {}
    for name, indicator in zip(indicator_names(causes), causes.indicators, strict=True):
        if not indicator.active:
            raise FitError(f"The indicator “{name}” has no source in use.")
        values = IndicatorValues(indicator, record, forecaster)
        if name not in causes.left_out and np.ptp(values.shared) > 1e-12 * abs(values.shared[0]):
            found[name] = values
    return found


def indicator_choices(
    indicators: dict[str, IndicatorValues], rows: Rows, scaling: Scaling
) -> Choices:
    scaled = {name: _Scaled.of(values, rows, scaling) for name, values in indicators.items()}
    rivals = [found for found in scaled.values() if found]
    return tuple(
        (
            *([found.form(name, rivals, rows.interval)] if found else []),
            *_free(name, indicators[name], scaling),
        )
        for name, found in scaled.items()
    )


def _form(name: str, words: str, regressor: Regressor, make: Make, shapes: Floats) -> Form:
    odds, columns = priors.INDICATOR_LOG_ODDS[words], Columns(regressor, make)
    return Form(name, "indicator", shapes=shapes, log_odds=odds, columns=columns, words=words)


@dataclass(frozen=True)
class _Scaled:
    """g(ratio · indicator), which is what the series would be if it were in proportion."""

    regressor: Regressor
    likeness: float  # the correlation of the two, at the series' own rate
    weight: float  # its claim among several, by the correlation of their changes

    @classmethod
    def of(cls, values: IndicatorValues, rows: Rows, scaling: Scaling) -> _Scaled | None:
        (first, last), floor = values.span, values.shared.min(keepdims=True) / 2
        inside = np.flatnonzero((first <= rows.starts) & (rows.ends <= last) & (rows.masses > 0))
        if min(floor[0], rows.per_step.min()) <= 0 or len(inside) < 3:
            return None
        seen = rows.take(inside[-STEPS_AT_ONCE:])
        own = seen.apply(lambda steps: values.shared[steps - max(first, 0)]) / seen.masses
        ratio = seen.per_step.mean() / own.mean()
        if scaling.transform.power is None or not np.isfinite(scaling.forward(ratio * floor)).all():
            return None
        regressor = Regressor(values, lambda x: scaling.forward(ratio * x.clip(min=floor)), False)
        logs = np.log([own, seen.per_step])
        return cls(regressor, _correlation(logs), max(_correlation(np.diff(logs)), 0.1) ** 2)

    def form(self, name: str, rivals: list[_Scaled], interval: float) -> Form:
        """With coefficients that add up to about 1 among the rivals, of which it is one."""
        seasonal = self.regressor.seasonality
        share = self.weight / sum(rival.weight for rival in rivals)
        claims = sum(rival.weight * (rival.regressor.seasonality + 0.01) for rival in rivals)
        of_season = self.weight * (seasonal + 0.01) / claims
        shown = interval < max(self.regressor.values.target.seasons, default=0)
        sds = np.repeat(priors.ELASTICITY_SDS[shown], [1, 1, 1, len(SHIFTS)])
        shapes = sds**2 * np.r_[max(share, 0.3), of_season, share, np.full(len(SHIFTS), of_season)]
        form = _form(name, "in proportion", self.regressor, Regressor.in_parts, shapes[None])
        unlike = np.interp(self.likeness, priors.LIKENESS, (priors.UNLIKE_LOG_ODDS, 0))
        return replace(
            form,
            log_odds=share * form.log_odds + float(unlike) * (1 - seasonal) ** 2,
            means=np.r_[share, of_season, np.zeros(1 + len(SHIFTS))],
            least_size=1.0,
            unseen=len(SHIFTS),
        )


def _correlation(pair: Floats) -> float:
    one, other = pair - pair.mean(axis=1, keepdims=True)
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-300))


def _free(name: str, values: IndicatorValues, scaling: Scaling) -> Iterator[Form]:
    """Levels and logs at once, and the other forms on the scale that is nearer the series' own."""
    lowest, parts = (
        values.shared.min(),
        np.array([[1, *np.square(priors.PART_SDS)]]),
    )
    regressor = Regressor(values, lambda x: x)
    yield _form(name, "at once", regressor, Regressor.at_once, parts)
    if values.shared.max() > priors.TRANSFORM_RANGES[0] * lowest > 0:
        logs = Regressor(values, lambda x: np.log(x.clip(min=lowest / 2)))
        yield _form(name, "at once, by its log", logs, Regressor.at_once, parts)
        regressor = regressor if scaling.linear else logs
    yield _form(name, "along a curve", regressor, Regressor.curved, np.ones((1, 4)))
    lags = np.vstack([np.eye(len(LAGS))[1:] + 0.01, 0.5**LAGS])
    yield _form(name, "with a lag", regressor, Regressor.lagged, lags)
    own = np.eye(len(regressor.time_scales))
    near = own + 0.1 * (np.eye(len(own), k=1) + np.eye(len(own), k=-1))
    gains = [0.15 * own] * 3 * bool(regressor.year)
    delays = np.hstack([np.full((len(own), 1), 0.01), near, *gains])
    yield _form(name, "with a delay", regressor, Regressor.delayed, delays)
    drifts = np.array([np.r_[1, size / DRIFT_ORDERS**2] for size in (0.03, 0.3)])
    yield _form(name, "with a drifting coefficient", regressor, Regressor.drifting, drifts)
