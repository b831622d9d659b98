"""The hindcast backtest: known fast values are hidden, a stretch at a time.

What is left of them is their totals, or the readings that a slower rate would have taken.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.band import Band
from engine.errors import MultirateError
from engine.forecasting.backtests.bounds import limits_at, with_stand_ins
from engine.forecasting.backtests.scores import DRAWS, FIT, LEVEL, Scores
from engine.forecasting.exploring.series import Series, rates
from engine.forecasting.outlook import Periods, predict_values
from engine.inference.causes import NO_CAUSES, Causes
from engine.inference.fitting.fit import fit_work
from engine.inference.settings import FitSettings
from engine.records.record import Record, Source
from engine.records.source import merged_sides, take_sides
from engine.work import Progress, Work, portion

Behind = Literal["auto", "totals", "readings"]

PRO_RATA, STRAIGHT = "Pro-rata", "Straight lines"
STRETCHES = 3
_MOST_HIDDEN = 400  # values in a stretch


@dataclass(frozen=True)
class HindcastTest:
    series: Series
    places: Ints  # (slow values, parts): where the hidden values are in the series
    width: float  # base steps from one slow value to the next
    stretches: int  # done so far
    scores: Scores  # by slow value and part


def hindcast_test(
    record: Record,
    settings: FitSettings,
    width: float | None = None,
    behind: Behind = "auto",
    causes: Causes = NO_CAUSES,
) -> Work[HindcastTest]:
    """Slow values are `width` base steps apart. By default they are like the record's own."""
    series, *slower = sorted(rates(record), key=lambda series: series.step)
    if behind == "readings" and series.kind != "point":
        raise MultirateError("The fastest values are not readings. Hide them behind totals.")
    sparse = not slower or slower[0].kind == "point"
    thin = behind == "readings" or (behind == "auto" and series.kind == "point" and sparse)
    stretches = _stretches(series, slower, width, series.season(record), thin)
    apart = stretches[0].shape[1] * series.step
    stretches = [places[:, :-1] if thin else places for places in stretches]
    name, rule = (STRAIGHT, _straight) if thin else (PRO_RATA, _pro_rata)
    found, plain = [], with_stand_ins(series)
    for index, places in enumerate(stretches):
        edges = (index + np.array([0, 0.8, 1])) / len(stretches)
        hidden = hide(record, series, places, totals=not thin)
        work = fit_work(hidden, settings, causes, preview=False)
        fit = yield from portion(work, edges[0], edges[1])
        hindcast = predict_values(fit.thinned(DRAWS), series, places.ravel(), LEVEL)
        band = yield from portion(hindcast, edges[1], edges[2])
        found.append(np.reshape([band.centre, band.lower, band.upper], (3, *places.shape)))
        done = np.vstack(stretches[: index + 1])
        bands = {FIT: Band(*np.hstack(found)), name: rule(plain, done)}
        scores = Scores.of(series.values[done], bands, limits=limits_at(series, done))
        result = HindcastTest(series, done, apart, index + 1, scores)
        yield Progress(edges[2], f"Hindcast {index + 1} of {len(stretches)} stretches", result)
    return result


@dataclass(frozen=True)
class Gain:
    share: float  # of the hindcast's error without the cause, which the cause removes
    beyond_chance: bool

    @classmethod
    def of(cls, test: HindcastTest, without: HindcastTest) -> Gain:
        scores, other = test.scores, without.scores.fit
        clear = scores.beats(scores.fit, other) or scores.beats(other, scores.fit)
        return cls(1 - scores.fit.error / other.error if other.error else 0.0, clear)


def hide(record: Record, series: Series, places: Ints, *, totals: bool = True) -> Record:
    """The record with only each row's total, or the readings between rows, left of a stretch."""
    widths, ends = series.widths[places].sum(axis=1), series.times[places[:, -1]]
    first, last = Periods.of(series).starts[places[0, 0]], ends[-1]
    touching = [
        (index, int(time))
        for index, source in enumerate(record.sources)
        for time in source.times[(source.times >= first) & (source.times - source.widths < last)]
    ]
    if totals:
        amounts, rows = _amounts(series, places), np.arange(len(places)).repeat(places.shape[1])
        sides = merged_sides(take_sides(series.censored, places.ravel()), amounts.ravel(), rows)
        kept = Source("Totals", "sum", ends, amounts.sum(axis=1), widths, censored=sides)
    else:
        edges = np.union1d(places[:, 0] - 1, places[:, -1] + 1)
        edges = edges[(series.times[edges] > first) & (series.times[edges] < last)]
        left = series.take(edges)
        kept = Source(
            "Readings", "point", left.times, left.values, left.widths, censored=left.censored
        )
    noise = series.noise * (places.shape[1] ** 0.5 if totals else 1)
    noise *= series.widths[0] if series.kind == "mean" else 1
    kept = replace(kept, resolution=series.resolution, noise=float(noise))
    return replace(record, sources=(*record.sources, kept)).without(touching)


def _amounts(series: Series, places: Ints) -> Floats:
    return series.values[places] * (series.widths[places] if series.kind == "mean" else 1)


def _pro_rata(series: Series, places: Ints) -> Band:
    widths = series.widths[places]
    per_step = (_amounts(series, places).sum(axis=1) / widths.sum(axis=1))[:, None]
    centre = per_step * (np.ones(widths.shape) if series.kind == "mean" else widths)
    return Band(centre, *np.full((2, *centre.shape), np.nan))


def _straight(series: Series, places: Ints) -> Band:
    before, after = series.values[places[:, :1] - 1], series.values[places[:, -1:] + 1]
    centre = before + (after - before) * np.arange(1, places.shape[1] + 1) / (places.shape[1] + 1)
    return Band(centre, *np.full((2, *centre.shape), np.nan))


def _stretches(
    series: Series, slower: list[Series], width: float | None, season: int, thin: bool
) -> list[Ints]:
    """The latest whole runs, in step with the slower values if there are any."""
    parts = round((width or (slower[0].step if slower else 0)) / series.step)
    if width is None and not 2 <= parts <= len(series.values) // (2 * STRETCHES):
        parts = 3 if season == 12 else 7 if season == 7 else 4
    if parts < 2:
        raise MultirateError("The slow values must be at least two of the fastest values apart.")
    ends = np.flatnonzero(np.isin(series.times, slower[0].times if slower else []))
    first = (ends[-1] + 1) % parts if len(ends) else 0
    count = max(0, (len(series.values) - first) // parts)
    places = first + np.arange(count * parts).reshape(count, min(parts, len(series.values)))
    times, widths = series.times[places], series.widths[places]
    whole = series.seen[places].all(axis=1)
    if thin:
        whole &= (places[:, 0] > 0) & series.seen[places[:, 0] - 1]
    else:
        whole &= (np.diff(times) == widths[:, 1:]).all(axis=1)
    places = places[whole][-STRETCHES * max(1, _MOST_HIDDEN // parts) :]
    if len(places) < STRETCHES or series.kind == "filter":
        raise MultirateError(
            f"This test needs {STRETCHES} runs of {parts:,} values to hide, with no gap in them"
            + ("." if thin else " and no base step left out.")
        )
    return np.array_split(places, STRETCHES)
