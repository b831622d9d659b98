"""The usual estimators, each as curves on the scale of the fit and a row of one table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.inference.diagnostics.cycles import mean_density
from engine.inference.estimators import rivals
from engine.inference.estimators.sarma import Starts, fit_sarmas
from engine.inference.estimators.splines import spline_work
from engine.inference.posterior.fit import Fit
from engine.inference.surfaces.slices import slowest_interval
from engine.records.record import Record
from engine.spectra import classical
from engine.spectra.classical import Estimate
from engine.work import Progress, Work, portion
from gui.analysis.answer import Column, Table
from gui.analysis.memory import remembered
from gui.analysis.study import Truth
from gui.formats import number, percent
from gui.pages.spectrum.settings import RIVAL_NAMES, Rival, RivalSettings
from gui.plots.figure import Colour, Dash
from gui.plots.frequencies import FrequencyScale, squared_unit

FREQUENCIES = (np.arange(2048) + 0.5) / 4096
_SARMAS: dict[Rival, tuple[Starts, str, Dash]] = {
    "sarma-one": ("one", "one start", "dotted"),
    "sarma-spaced": ("spaced", "spaced starts", "dashed"),
    "sarma-aliases": ("aliases", "alias starts", "solid"),
}


@dataclass(frozen=True, eq=False)
class RivalEstimate:
    """A model also has a density at any frequency and an autocovariance."""

    kind: Rival | None
    name: str
    colour: Colour
    estimate: Estimate
    dash: Dash = "solid"
    detail: str = ""
    density: Callable[[Floats], Floats] | None = None
    autocovariance: Callable[[int], Floats] | None = None
    knots: tuple[float, ...] = ()

    @property
    def whole(self) -> Floats:
        """The density at FREQUENCIES, each alias of a slow source with the same."""
        return self.estimate.at(FREQUENCIES)


def centred(record: Record) -> Work[Record]:
    yield from ()
    return rivals.centred(record)


def estimates(
    record: Record, settings: RivalSettings
) -> Work[tuple[list[RivalEstimate], list[str]]]:
    """Those that are ticked, and a sentence for each that cannot be had."""
    found, failures = list[RivalEstimate](), dict[str, list[str]]()
    for i, kind in enumerate(settings.shown):
        done = i / len(settings.shown), (i + 1) / len(settings.shown)
        try:
            found += yield from portion(_estimate(record, kind, settings), *done)
        except MultirateError as error:
            failures.setdefault(str(error), []).append(RIVAL_NAMES[kind])
    return found, [f"Left out: {'; '.join(names)}. {why}" for why, names in failures.items()]


def _estimate(record: Record, kind: Rival, settings: RivalSettings) -> Work[list[RivalEstimate]]:
    if kind in _SARMAS:
        starts, words, dash = _SARMAS[kind]
        fits = yield from remembered(fit_sarmas, record, starts)
        best = min(fits, key=lambda fit: fit.criterion(settings.criterion))
        score = f"{settings.criterion.upper()} {number(best.criterion(settings.criterion), 5)}"
        score += f" on {best.values:,} values"
        name, curve = f"{best.family.name}, {words}", _curve(best.density)
        return [
            RivalEstimate(kind, name, "red", curve, dash, score, best.density, best.autocovariance)
        ]
    if kind == "spline":
        spline = yield from remembered(
            spline_work, record, settings.knots, settings.degree, exact=settings.exact
        )
        knots = tuple(knot for knot in spline.basis.knots if 0 < knot < 0.5)
        return [
            RivalEstimate(
                kind,
                "B-spline",
                "green",
                _curve(spline.density),
                detail=f"{spline.basis.size} weights",
                density=spline.density,
                autocovariance=lambda lags: spline.autocovariance(np.arange(float(lags))),
                knots=knots,
            )
        ]
    record = yield from remembered(centred, record)
    if kind == "welch":
        return (yield from remembered(_welch, record, settings.segments))
    if kind == "multitaper":
        return (yield from remembered(_multitaper, record, settings.bandwidth))
    if kind == "lomb-scargle":
        return (yield from remembered(_lomb_scargle, record))
    return (yield from remembered(_interpolation, record, settings.bandwidth, settings.cubic))


def _curve(density: Callable[[Floats], Floats]) -> Estimate:
    return Estimate(FREQUENCIES, density(FREQUENCIES), 1)


def _welch(record: Record, segments: int) -> Work[list[RivalEstimate]]:
    found = yield from rivals.by_source(record, lambda s: classical.welch(s, segments))
    return _named(record, found, "welch", "sky")


def _multitaper(record: Record, bandwidth: float) -> Work[list[RivalEstimate]]:
    found = yield from rivals.by_source(record, lambda s: classical.multitaper(s, bandwidth))
    return _named(record, found, "multitaper", "purple")


def _named(
    record: Record, found: dict[int, Estimate], kind: Rival, colour: Colour
) -> list[RivalEstimate]:
    """The fastest source's curve is solid."""
    dashes: tuple[Dash, ...] = ("solid", "dashed", "dotted")
    named = []
    for rank, place in enumerate(sorted(found, key=lambda place: found[place].step)):
        name = kind.capitalize() + f", {record.sources[place].name}" * (len(found) > 1)
        named.append(RivalEstimate(kind, name, colour, found[place], dashes[min(rank, 2)]))
    return named


def _lomb_scargle(record: Record) -> Work[list[RivalEstimate]]:
    yield Progress(0, "Lomb–Scargle")
    stretch = rivals.pooled_stretch(record)
    estimate, detail = classical.lomb_scargle(stretch), f"{len(stretch.times):,} values"
    return [RivalEstimate("lomb-scargle", "Lomb–Scargle", "yellow", estimate, detail=detail)]


def _interpolation(record: Record, bandwidth: float, cubic: bool) -> Work[list[RivalEstimate]]:
    yield Progress(0, "Interpolating")
    estimate = rivals.interpolation_estimate(record, bandwidth, cubic=cubic)
    return [RivalEstimate("interpolation", "Interpolated first", "orange", estimate)]


def comparison(
    fit: Fit, found: list[RivalEstimate], truth: Truth | None
) -> tuple[Table, list[str]]:
    """The table, and a note on what interpolation moves."""
    ours = RivalEstimate(None, "This fit", "blue", _curve(partial(mean_density, fit)))
    record, every, step = fit.record, [ours, *found], slowest_interval(fit.record)
    if truth:
        even = np.linspace(0, 0.5, len(truth.log_density))
        true = np.exp(np.interp(FREQUENCIES, even, truth.log_density))
        every += [replace(ours, name="True spectrum", estimate=Estimate(FREQUENCIES, true, 1))]
    variances = [rival.estimate.variance for rival in every]
    columns = [
        Column("Estimate", [rival.name for rival in every]),
        Column(f"Variance{squared_unit(record)}", variances),
    ]
    notes = []
    if step > 1:
        limit = FrequencyScale.of(record).period(0.5 / step)
        above = [rivals.share_above(FREQUENCIES, rival.whole, 0.5 / step) for rival in every]
        columns.append(Column(f"In cycles under {limit}", above, percent))
        notes = [
            f"Interpolating first leaves {percent(share)} of the variance in cycles shorter than "
            f"{limit}, where the fit finds {percent(above[0])}."
            for rival, share in zip(every, above, strict=True)
            if rival.kind == "interpolation"
        ]
    if truth:
        drawn = [np.exp(fit.log_spectrum(FREQUENCIES).centre), *(r.whole for r in every[1:])]
        errors = [rivals.log_error(density, true) for density in drawn]
        columns.append(Column("Squared error of log", errors))
    columns.append(Column("Detail", [rival.detail for rival in every]))
    return Table("Rivals", tuple(columns), tab="Rivals", highlight=0), notes
