"""`fit`: from a record to its posterior."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import numpy as np
from threadpoolctl import threadpool_limits

from engine.errors import FitError
from engine.inference.causes import NO_CAUSES, Causes, Shock
from engine.inference.fitting import adjusted
from engine.inference.fitting.averaging import average
from engine.inference.fitting.linear_bayes import linear_bayes
from engine.inference.fitting.pilots import designed, settled
from engine.inference.fitting.problem import Problem
from engine.inference.model.indicators import indicator_values
from engine.inference.model.rows import Rows
from engine.inference.model.shocks import Episode
from engine.inference.model.support import Support
from engine.inference.model.transforms import Scaling, transforms
from engine.inference.posterior.draws import Draws
from engine.inference.posterior.fit import Fit
from engine.inference.settings import FitSettings, Method, Presence, Scale
from engine.records.record import Record
from engine.work import Progress, Work, finish

FEWEST_VALUES = 4

# The matrices here are small, and BLAS threads would slow them several times over.
threadpool_limits(1, "blas")


def fit(
    record: Record,
    method: Method = "auto",
    scale: Scale = "auto",
    seed: int = 0,
    *,
    indicators: Iterable[Record] = (),
    holidays: str | None = None,
    events: Iterable[int] = (),
    shocks: Iterable[Shock] = (),
    dismissed: Iterable[Shock] = (),
    **others: Any,
) -> Fit:
    """Fit the record's active sources. `others` are the remaining fields of `FitSettings`."""
    settings = FitSettings(method, scale, seed=seed, **others)
    causes = Causes(
        tuple(indicators), holidays or "", tuple(events), tuple(shocks), tuple(dismissed)
    )
    return finish(fit_work(record, settings, causes, preview=False))


def fit_work(
    record: Record, settings: FitSettings, causes: Causes = NO_CAUSES, *, preview: bool = True
) -> Work[Fit]:
    """With `preview`, the first partial result is the instant linear Bayes fit."""
    _check(settings)
    rows = _rows(record, settings)
    support = Support.of(record, rows, settings)
    first, *others = transforms(rows, support, settings.scale)
    scalings = [Scaling.of(rows, first, support)]
    if settings.method == "linear-bayes":
        return _linear_bayes(record, rows, settings, scalings[0])
    if preview and max(len(source.values) for source in record.active) > 1:
        yield Progress(0.0, "Weighing models", _linear_bayes(record, rows, settings, scalings[0]))
    scalings += [Scaling.of(rows, transform, support) for transform in others]
    problem = Problem(
        record, rows, settings, causes, scalings, indicator_values(record, causes, fit)
    )
    return Fit(record, settings, (yield from average(problem)), causes)


def updated(old: Fit, record: Record, causes: Causes | None = None) -> Work[Fit]:
    """The fit's parameter draws and shocks, given other values of the series on the same grid.

    It costs a small part of a fit. Values that its transforms cannot take are fitted afresh.
    """
    settings, causes = old.settings, causes or old.causes
    rows = _rows(record, settings)
    datasets = list(dict.fromkeys(group.data for group in old.groups))
    scalings = [data.scaling for data in datasets]
    ends = np.array([rows.per_step.min(), rows.per_step.max()])
    support = scalings[0].support
    room = min(ends[0] - support.lower, support.upper - ends[1])
    inside = room >= 0 if support.reached else room > 0
    usable = inside and all(np.isfinite(scaling.forward(ends)).all() for scaling in scalings)
    if not usable or not isinstance(old.posterior, tuple):
        return (yield from fit_work(record, settings, causes, preview=False))
    problem = Problem(
        record, rows, settings, causes, scalings, indicator_values(record, causes, fit)
    )
    groups: list[Draws] = []
    for before in datasets:
        kept = tuple(
            (block,)
            for block in before.design.blocks
            if block.role not in ("calendar", "indicator", "one-off")
            and not (isinstance(block, Episode) and block.marked)
        )
        data = replace(problem.dataset(before.scaling), level_variance=before.level_variance)
        own = tuple(group for group in old.groups if group.data is before)
        leader, choices = max(own, key=len), kept + problem.outside(before.scaling)
        gamma = leader.model.autocovariance(leader.typical, data.layout.lags)[0]
        data = designed(data, choices, gamma + data.level_variance)
        for _ in range(2 if data.curved or len(data.observations.bounded) else 0):
            data = yield from settled(tuple(replace(group, data=data) for group in own), choices)
        groups += [replace(group, data=data) for group in own]
        yield Progress(len(groups) / len(old.groups), "Updating the fit")
    return Fit(record, settings, tuple(groups), causes)


def _rows(record: Record, settings: FitSettings) -> Rows:
    if record.is_angle and settings.scale != "linear":
        raise FitError(
            f"“{record.name}” is a direction, in which 359° and 1° are neighbours, so its means "
            "and bands would be wrong. Analyse its east and north components instead or, if it "
            "never crosses north, choose the linear scale."
        )
    rows = Rows.of(record)
    if len(rows) < FEWEST_VALUES:
        raise FitError(f"A fit needs at least {FEWEST_VALUES} values, and there are {len(rows)}.")
    if (measured := int(np.sum(rows.censored == 0))) < FEWEST_VALUES:
        raise FitError(
            f"A fit needs at least {FEWEST_VALUES} measured values. There are {measured}, and the "
            "rest are only bounds."
        )
    return rows


def _linear_bayes(record: Record, rows: Rows, settings: FitSettings, scaling: Scaling) -> Fit:
    estimate = linear_bayes(record if scaling.linear else adjusted.logged(record), settings)
    draw = partial(adjusted.draws_of, estimate, rows, scaling, settings.seed)
    return Fit(record, settings, estimate, draw=draw)


def _check(settings: FitSettings) -> None:
    for name, kind in (
        ("method", Method),
        ("scale", Scale),
        ("trend", Presence),
        ("season", Presence),
    ):
        if (value := getattr(settings, name)) not in get_args(kind):
            known = ", ".join(f"“{choice}”" for choice in get_args(kind))
            raise FitError(f"The {name} is one of {known}; “{value}” is none of them.")
    if settings.seed < 0:
        raise FitError("The seed is a whole number, zero or more.")
