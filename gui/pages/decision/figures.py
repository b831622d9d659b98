"""Errors against the time between samples."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.band import Band
from engine.decisions.findings import Findings
from engine.decisions.target import Verdict
from gui.pages.decision.case import Case, capital
from gui.pages.decision.caveats import condition
from gui.pages.decision.words import like_for_like
from gui.plots.figure import Axis, Colour, Curve, Figure, Layer, Points, Ribbon, Rule

_VARIANT_COLOURS: tuple[Colour, ...] = ("green", "purple", "red", "sky")


def finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def line(intervals: Sequence[int], values: Floats, name: str, colour: Colour) -> list[Layer]:
    x, y = np.array(intervals, float), finite(values)
    return [Curve(x, y, name, colour), Points(x, y, name, colour, size=8)]


def banded(intervals: Sequence[int], band: Band, name: str, colour: Colour) -> list[Layer]:
    ends = finite(band.lower), finite(band.upper)
    ribbon = Ribbon(np.array(intervals, float), *ends, name, colour)
    return [ribbon, *line(intervals, band.centre, name, colour)]


def against_interval(
    case: Case, title: str, y: Axis, layers: Sequence[Layer], tab: str = "", caption: str = ""
) -> Figure:
    rates = case.problem.intervals
    x = Axis(
        "Time between samples",
        log=True,
        limits=(rates[0] / 1.15, rates[-1] * 1.15),
        ticks=tuple((rate, case.length(rate)) for rate in rates),
        readout=case.length,
    )
    now = Rule(case.problem.current, "now")
    return Figure(title, x, y, (*layers, now), tab=tab, caption=caption)


def error_figure(case: Case, findings: Findings, reach: Band, verdict: Verdict | None) -> Figure:
    problem, scale = case.problem, 100 if case.relative else 1
    x, plain = np.array(problem.intervals, float), problem.estimator == "plain"
    shown = Band(*(scale * part for part in (reach.centre, reach.lower, reach.upper)))
    name = "Plain estimate" if plain else "Multirate's estimate"
    layers = banded(problem.intervals, shown, name, "blue")
    colours, highest = iter(_VARIANT_COLOURS), np.nanmax(finite(shown.upper), initial=0)
    for variant in findings.variants:
        other = variant.promises.within(case.target.share, relative=case.relative).centre
        estimator = variant.differs == "estimator"
        name = capital(condition(case, variant).removeprefix("if the figure were "))
        name = ("Multirate's estimate" if plain else "Plain estimate") if estimator else name
        colour = "orange" if estimator else next(colours)
        y = scale * finite(other)
        near = bool(np.nanmax(y, initial=0) < 2 * highest)  # or it would flatten the answer
        layers.append(Curve(x, y, name, colour, dash="dashed", in_range=near))
    if case.tolerance:
        layers.append(Rule(scale * case.tolerance.size, "target", "ink", vertical=False))
    if verdict and verdict.rate is not None:
        at = slice(verdict.rate, verdict.rate + 1)
        layers.append(Points(x[at], shown.centre[at], "Advised", symbol="diamond", size=13))
    least = 1.1 * scale * case.tolerance.size if case.tolerance else 0.0
    top = least if least > highest else None
    label = "Margin of error" + (" (%)" if case.relative else case.in_unit)
    caption = (
        f"The error in {case.subject} stays below the line {case.odds}. The band shows how unsure "
        "the line is, with a chance of 90%."
    )
    title = "Margin of error at each rate"
    return against_interval(case, title, Axis(label, limits=(0, top)), layers, "Error", caption)


def replay_figure(case: Case, findings: Findings) -> Figure:
    plain, intervals = findings.plain, case.problem.intervals
    x, layers = np.array(intervals, float), banded(intervals, plain.band(), "Promised", "blue")
    whole = np.array([like_for_like(case, findings, rate) for rate in range(len(x))])
    part = ~whole & ~np.isnan(plain.replayed)
    if whole.any():
        fitted = np.array([p.replay.fitted if p.replay else np.nan for p in plain])
        layers.append(Curve(x[whole], fitted[whole], "By the fit alone", "grey", dash="dotted"))
        name = "Replayed on the record"
        layers.append(Points(x[whole], plain.replayed[whole], name, "orange", size=11))
    if part.any():
        name = "Replayed on slower or fewer values"
        layers.append(Points(x[part], plain.replayed[part], name, "orange", symbol="ring", size=11))
    ahead = case.about(plain.each[0].horizon)
    caption = (
        f"The typical error of the plain estimate. The band should hold the error of the next "
        f"{ahead}, 9 times in 10. A replay thins the record's own values at every starting phase; "
        "the promise draws on it and on the fit."
    )
    title = "Promised and replayed errors"
    if case.problem.estimator != "plain":
        title += " of the plain estimate"
        caption += " The hindcast test and the backtest try Multirate's own estimate."
    y = Axis(f"Typical error{case.in_unit}", limits=(0, None))
    return against_interval(case, title, y, layers, "Evidence", caption)
