"""Puts the Spectrum page together: the fit first, then the rivals and the checks."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.inference.diagnostics.checks import findings
from engine.inference.diagnostics.cycles import notable_seasons, prior_decides
from engine.inference.diagnostics.doubts import Finding
from engine.inference.diagnostics.peaks import Peak, find_peaks
from engine.inference.diagnostics.unexplained import unexplained
from engine.inference.estimators.rivals import by_source
from engine.inference.fitting.linear_bayes import LinearBayes
from engine.inference.posterior.fit import BandStyle, Fit
from engine.inference.surfaces.slices import slowest_interval
from engine.records.record import Record
from engine.spectra.classical import Estimate, periodogram
from engine.work import Progress, Work
from gui.analysis.answer import Answer, Column, Table
from gui.analysis.memory import remembered
from gui.analysis.section import Drag, Section
from gui.analysis.study import Study
from gui.pages.previews import previewing
from gui.pages.spectrum import figures, rivals, words
from gui.pages.spectrum.figures import Picture
from gui.pages.spectrum.rivals import RivalEstimate
from gui.pages.spectrum.settings import GROUPS, RivalSettings, SpectrumSettings
from gui.plots.figure import Figure
from gui.plots.frequencies import FrequencyScale, power_band

_POINTS = 400
_QUICK_DRAWS = 80
_CROWDED = 0.025  # cycles per step: what is slower would huddle at the left of a linear axis


def answer(study: Study) -> Work[Answer]:
    fit, settings = study.fit, study.settings(SpectrumSettings)
    picture = yield from remembered(_picture, fit, settings.bands, settings.frequency)
    dots = (yield from remembered(_periodograms, picture.values)) if settings.periodogram else {}
    found, notes, panels = list[RivalEstimate](), list[str](), list[Figure]()
    checks: tuple[Finding, ...] | None = None

    def so_far() -> Answer:
        log = settings.power == "log"
        main = figures.spectrum_figure(picture, dots, found, study.truth, log_power=log)
        return _answer(study, picture, (main, *panels), found, notes, checks)

    work = rivals.estimates(picture.values, study.settings(RivalSettings))
    found, notes = yield from previewing(work, so_far)
    if isinstance(fit.posterior, LinearBayes) and fit.settings.method == "auto":
        return so_far()  # the first picture, which the full fit is about to replace
    panels, checks = yield from previewing(_details(picture, found), so_far)
    return so_far()


def _details(
    picture: Picture, found: list[RivalEstimate]
) -> Work[tuple[list[Figure], tuple[Finding, ...]]]:
    fit, panels = picture.fit, []
    checks = yield from remembered(findings, fit)
    if isinstance(fit.posterior, LinearBayes) and len(fit.posterior.evidence) > 1:
        panels.append(figures.updating_figure(picture, fit.posterior))
    with suppress(MultirateError):  # a constant, or a handful of values, has none to show
        panels += yield from figures.covariance_figures(picture, found)
    return panels, checks


def _picture(fit: Fit, style: BandStyle, axis: str) -> Work[Picture]:
    peaks = yield from remembered(_peaks, fit)
    marked = [*(line.frequency for line in fit.lines), *(peak.frequency for peak in peaks)]
    marked += [k / season for season in fit.seasons for k in (1, 2, 3)]
    log = _crowded(fit, peaks) if axis == "auto" else axis == "log"
    lowest = min(1 / max(fit.rows.ends[-1] - fit.rows.starts[0], 1), 0.05)
    frequencies = _frequencies(lowest, marked, log)
    bands = {p: power_band(fit.log_spectrum(frequencies, p, style=style)) for p in (0.9, 0.5)}
    values = yield from remembered(_values_seen, fit)
    periodograms = yield from remembered(_periodograms, values)
    seasons = notable_seasons(fit, periodograms.values())
    lead = words.lead(fit, peaks, seasons, frequencies, bands[0.9])
    guessed = prior_decides(fit, frequencies)
    return Picture(fit, values, lead, peaks, frequencies, bands, guessed, log)


def _values_seen(fit: Fit) -> Work[Record]:
    try:
        return (yield from unexplained(fit))
    except MultirateError:  # nearly all are bounds, so there will be no dots either
        return fit.record


def _peaks(fit: Fit) -> Work[tuple[Peak, ...]]:
    yield Progress(0, "Finding the peaks")
    # Linear Bayes follows a slider, so it must be quick.
    return find_peaks(fit.thinned(_QUICK_DRAWS) if isinstance(fit.posterior, LinearBayes) else fit)


def _crowded(fit: Fit, peaks: tuple[Peak, ...]) -> bool:
    """Whether what matters is too slow for a linear axis."""
    record = fit.record
    slow = [0.5 / slowest_interval(record), *(1 / season for season in record.seasons)]
    slow += [peak.frequency for peak in peaks[:1]]
    return min(slow) < _CROWDED or (record.length > 2000 and fit.shares.trend >= 0.5)


def _frequencies(lowest: float, marked: list[float], log: bool) -> Floats:
    """Even on the axis, and closer around peaks, which may be as narrow as `lowest`."""
    near = np.add.outer(marked[:60], lowest * np.array([-4, -2, -1, -0.4, 0, 0.4, 1, 2, 4]))
    even = np.linspace(0, 0.5, _POINTS // 2 + 1 if log else _POINTS + 1)
    every = np.r_[even, np.geomspace(lowest, 0.5, _POINTS // 2 if log else 30), near.ravel()]
    return np.unique(every.clip(lowest, 0.5))


def _periodograms(record: Record) -> Work[dict[int, Estimate]]:
    yield Progress(0, "Computing periodograms")
    try:
        centred = yield from remembered(rivals.centred, record)
        return (yield from by_source(centred, partial(periodogram, tapered=0.2)))
    except MultirateError:
        return {}


def _answer(
    study: Study,
    picture: Picture,
    shown: tuple[Figure, ...],
    found: list[RivalEstimate],
    notes: list[str],
    checks: tuple[Finding, ...] | None,
) -> Answer:
    fit, peaks = picture.fit, picture.peaks
    tables = [*words.peak_tables(fit, peaks)]
    if fit.settings.method == "auto":
        tables += words.share_tables(fit)
    if found:
        table, moved = rivals.comparison(fit, found, study.truth)
        tables, notes = [*tables, table], [*notes, *moved]
    return Answer(
        picture.lead,
        shown,
        (*tables, _values(picture)),
        (*notes, *words.check_notes(fit, checks)),
        hint=words.dots_hint(fit, adjusted=picture.values is not fit.record),
        method=words.method(fit),
        results={
            "peaks": peaks,
            "lines": fit.lines,
            "shares": vars(fit.shares) | {"log_scale": fit.shares.log_scale},
            "findings": checks,
        },
        detail=next((rival.knots for rival in found if rival.kind == "spline"), ()),
    )


def _values(picture: Picture) -> Table:
    scale, wide, narrow = picture.scale, picture.bands[0.9], picture.bands[0.5]
    grid = scale.grid
    columns = (
        Column(f"Cycles per {scale.unit}", picture.x),
        Column(f"Period ({grid.unit})", grid.units_per_step / picture.frequencies),
        Column("Power", wide.centre),
        Column("Lower 90%", wide.lower),
        Column("Lower 50%", narrow.lower),
        Column("Upper 50%", narrow.upper),
        Column("Upper 90%", wide.upper),
    )
    return Table("Spectrum", columns, tab="Table", in_report=False)


def on_drag(study: Study, answer: Answer, drag: Drag) -> RivalSettings:
    """A knot dropped beyond either end is removed."""
    settings, inner = study.settings(RivalSettings), list(answer.detail)
    dropped = float(f"{drag.start / FrequencyScale.of(study.record).steps:.4g}")
    del inner[int(drag.handle.split()[1])]
    outer = [knot for knot in settings.knots if not 0 < knot < 0.5]
    knots = {*outer, *inner, *[dropped] * (0 < dropped < 0.5)}
    return replace(settings, knots=tuple(sorted(knots or {0.0, 0.5})))


SECTION = Section("spectrum", "Spectrum", answer, GROUPS, on_drag=on_drag)
