"""The hindcast backtest: known fast values are hidden behind their totals, a stretch at a time."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.band import Band
from engine.errors import MultirateError
from engine.forecasting.outlook import Periods, predict
from engine.forecasting.scores import FIT, LEVEL, Scores
from engine.forecasting.series import Series, rates
from engine.inference.fitting import fit_work
from engine.inference.settings import FitSettings
from engine.records.record import Record, Source
from engine.work import Progress, Work, portion

PRO_RATA = "Pro-rata"
STRETCHES = 3
_MOST_HIDDEN = 400  # values in a stretch


@dataclass(frozen=True)
class HindcastTest:
    series: Series
    places: Ints  # (totals, parts): where the hidden values are in the series
    stretches: int  # done so far
    scores: Scores  # by total and part


def hindcast_test(
    record: Record, settings: FitSettings, width: float | None = None
) -> Work[HindcastTest]:
    """Totals span `width` base steps: by default, as many as the record's slower values do."""
    series, *slower = sorted(rates(record), key=lambda series: series.step)
    stretches = _stretches(series, slower, width, series.season(record))
    periods, found = Periods.of(series), []
    for index, places in enumerate(stretches):
        edges = (index + np.array([0, 0.8, 1])) / len(stretches)
        work = fit_work(hide(record, series, places), settings, preview=False)
        fit = yield from portion(work, edges[0], edges[1])
        hidden = periods.take(places.ravel())
        (band,) = yield from portion(predict(fit, hidden, (LEVEL,)), edges[1], edges[2])
        found.append(np.reshape([band.centre, band.lower, band.upper], (3, *places.shape)))
        done = np.vstack(stretches[: index + 1])
        bands = {FIT: Band(*np.hstack(found)), PRO_RATA: _pro_rata(series, done)}
        result = HindcastTest(series, done, index + 1, Scores.of(series.values[done], bands))
        yield Progress(edges[2], f"Hindcast {index + 1} of {len(stretches)} stretches", result)
    return result


def hide(record: Record, series: Series, places: Ints) -> Record:
    """The record with only these totals in place of all that it says about their stretch."""
    widths, ends = series.widths[places].sum(axis=1), series.times[places[:, -1]]
    first, last = ends[0] - widths[0] + 1, ends[-1]
    touching = [
        (index, int(time))
        for index, source in enumerate(record.sources)
        for time in source.times[(source.times >= first) & (source.times - source.widths < last)]
    ]
    totals = Source("Totals", "sum", ends, _amounts(series, places).sum(axis=1), widths)
    return replace(record, sources=(*record.sources, totals)).without(touching)


def _amounts(series: Series, places: Ints) -> Floats:
    return series.values[places] * (series.widths[places] if series.kind == "mean" else 1)


def _pro_rata(series: Series, places: Ints) -> Band:
    widths = series.widths[places]
    per_step = (_amounts(series, places).sum(axis=1) / widths.sum(axis=1))[:, None]
    centre = per_step * (np.ones(widths.shape) if series.kind == "mean" else widths)
    return Band(centre, *np.full((2, *centre.shape), np.nan))


def _stretches(
    series: Series, slower: list[Series], width: float | None, season: int
) -> list[Ints]:
    """The latest whole totals, in step with the slower values if there are any."""
    parts = round((width or (slower[0].step if slower else 0)) / series.step)
    if width is None and not 2 <= parts <= len(series.values) // (2 * STRETCHES):
        parts = 3 if season == 12 else 7 if season == 7 else 4
    if parts < 2:
        raise MultirateError("A total must hide at least two of the fastest values.")
    ends = np.flatnonzero(np.isin(series.times, slower[0].times)) if slower else []
    first = (ends[-1] + 1) % parts if len(ends) else 0
    count = max(0, (len(series.values) - first) // parts)
    places = first + np.arange(count * parts).reshape(count, min(parts, len(series.values)))
    times, widths = series.times[places], series.widths[places]
    whole = series.seen[places].all(axis=1) & (np.diff(times) == widths[:, 1:]).all(axis=1)
    places = places[whole][-STRETCHES * max(1, _MOST_HIDDEN // parts) :]
    if len(places) < STRETCHES or series.kind == "filter":
        raise MultirateError(
            f"This test needs {STRETCHES} runs of {parts:,} values that leave no base step out, "
            "to hide behind their totals."
        )
    return np.array_split(places, STRETCHES)
