"""`fit`: from a record to its posterior."""

from collections.abc import Iterable
from typing import Any, get_args

import numpy as np
from threadpoolctl import threadpool_limits

from engine.errors import FitError
from engine.inference.causes import NO_CAUSES, Causes, Shock
from engine.inference.fitting import adjusted
from engine.inference.fitting.averaging import average
from engine.inference.fitting.linear_bayes import linear_bayes
from engine.inference.fitting.spikes import find_spikes
from engine.inference.model.rows import Rows
from engine.inference.model.scaling import Scaling, can_be_logged, log_shift
from engine.inference.model.wild import wild_rows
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
    rows = Rows.of(record)
    if len(rows) < FEWEST_VALUES:
        raise FitError(f"A fit needs at least {FEWEST_VALUES} values, and there are {len(rows)}.")
    if settings.scale == "log" and not can_be_logged(rows):
        raise FitError("The log scale needs values above zero. Choose the linear scale.")
    known = rows
    if settings.method == "auto" and len(wild := wild_rows(known)):
        rows = known.take(np.delete(np.arange(len(known)), wild))
    first = Scaling.of(rows, log=settings.scale == "log")
    if settings.method == "linear-bayes":
        return _linear_bayes(record, settings)
    if preview and max(len(source.values) for source in record.active) > 1:
        yield Progress(0.0, "Weighing models", _linear_bayes(record, settings))
    scalings = [first]
    if settings.scale == "auto" and (shift := log_shift(rows)) is not None:
        scalings.append(Scaling.of(rows, log=True, shift=shift))
    seasons = _usable_seasons(record, rows, settings)
    posterior = yield from average(rows, seasons, find_spikes(record, seasons), scalings, settings)
    return Fit(record, settings, posterior, seasons, known, causes)


def _linear_bayes(record: Record, settings: FitSettings) -> Fit:
    scaled = adjusted.logged(record) if settings.scale == "log" else record
    return Fit(record, settings, linear_bayes(scaled, settings))


def _usable_seasons(record: Record, rows: Rows, settings: FitSettings) -> tuple[float, ...]:
    """A pattern can be told from chance only once it has begun to repeat."""
    span = int(rows.ends[-1] - rows.starts[0]) + 1
    cycles = {"no": np.inf, "auto": 1.25, "yes": 0.0}[settings.season]
    return tuple(season for season in record.seasons if season >= 2 and span >= cycles * season)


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
