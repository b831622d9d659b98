"""What the usual estimators are given: the record's values by source, or interpolated."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import scipy

from engine.arrays import Floats, Ints
from engine.errors import FitError
from engine.inference.likelihood.residual_rows import residual_rows
from engine.inference.model.rows import Rows
from engine.records.record import Record
from engine.spectra.classical import LEAST_VALUES, Estimate, multitaper
from engine.spectra.ordinates import Stretch, stretches
from engine.work import Progress, Work

_MOST_INTERPOLATED = 2**21  # the latest steps


def centred(record: Record, *, trend: bool = True) -> Record:
    """The record less its level and straight line, and less the values that finer ones determine.

    Sources keep their places, and one with nothing left is switched off.
    """
    rows = residual_rows(record, trend=trend)
    sources, place = [], 0
    for source in record.sources:
        if source.enabled:
            own, place = rows.sources == place, place + 1
            times, values, widths = rows.ends[own], rows.values[own], rows.widths[own]
            kept = replace(
                source, times=times, values=values, widths=widths, stamps=None, censored=None
            )
            source = kept if own.any() else replace(source, enabled=False)
        sources.append(source)
    return replace(record, sources=tuple(sources))


def source_stretches(record: Record) -> list[tuple[int, Stretch]]:
    """Each active source's place, with its longest stretch that shares one filter."""
    found = (
        (place, max(stretches(source), key=lambda stretch: len(stretch.times)))
        for place, source in enumerate(record.sources)
        if source.enabled
    )
    return [(place, stretch) for place, stretch in found if len(stretch.times) >= LEAST_VALUES]


def by_source(
    record: Record, estimator: Callable[[Stretch], Estimate]
) -> Work[dict[int, Estimate]]:
    """An estimate from each source that has enough values, by its place in the record."""
    found = {}
    for place, stretch in source_stretches(record):
        yield Progress(place / len(record.sources), "Estimating from each source")
        found[place] = estimator(stretch)
    return {place: estimate for place, estimate in found.items() if len(estimate.density) > 1}


def pooled_stretch(record: Record) -> Stretch:
    """All the values that share the narrowest filter, whatever their rate."""
    parts = [stretch for _, stretch in source_stretches(record)]
    if not parts:
        raise FitError(f"This needs a source with at least {LEAST_VALUES} values.")
    finest = min(parts, key=lambda part: (len(part.weights), part.interval))
    parts = [part for part in parts if np.array_equal(part.weights, finest.weights)]
    times, first = np.unique(np.concatenate([part.times for part in parts]), return_index=True)
    return replace(finest, times=times, values=np.concatenate([p.values for p in parts])[first])


def interpolated(record: Record, *, cubic: bool = False) -> Stretch:
    """A value at every step, on lines or a cubic spline through each row's mean at its middle."""
    rows = Rows.of(record)
    rows = rows.take(np.flatnonzero(np.abs(rows.masses) > 1e-9))
    middles, first = np.unique(rows.ends - (rows.widths - 1) / 2, return_index=True)
    if len(middles) < LEAST_VALUES:
        raise FitError(f"Interpolation needs at least {LEAST_VALUES} values.")
    last = int(middles[-1])
    steps: Ints = np.arange(max(int(np.ceil(middles[0])), last - _MOST_INTERPOLATED + 1), last + 1)
    means = (rows.values / rows.masses)[first]
    if cubic:
        values = scipy.interpolate.CubicSpline(middles, means, bc_type="natural")(steps)
    else:
        values = np.interp(steps, middles, means)
    return Stretch(steps, values, np.ones(1), 1)


def interpolation_estimate(
    record: Record, bandwidth: float = 4.0, *, cubic: bool = False
) -> Estimate:
    """Interpolate first, then estimate by multitaper as if every step had been seen."""
    return multitaper(interpolated(record, cubic=cubic), bandwidth)


def share_above(frequencies: Floats, density: Floats, limit: float) -> float:
    """The share of the variance at frequencies above the limit."""
    power = density * np.gradient(frequencies)
    return float(power[frequencies > limit].sum() / power.sum())


def log_error(density: Floats, truth: Floats) -> float:
    """The mean squared error of log f. An estimate of zero counts as a millionth of the truth."""
    return float(np.mean(np.log(np.maximum(density / truth, 1e-6)) ** 2))
