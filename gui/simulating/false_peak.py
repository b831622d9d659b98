"""Experiment: the mean log-likelihood of an aliased AR(2) as each part of the record grows."""

import math

from engine.simulation.false_peak import FREQUENCIES, FalsePeakSettings, MeanCurve, false_peak
from engine.work import Work
from gui.analysis.answer import Answer, Column, Table
from gui.analysis.controls import Group, Numbers
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import counted, number, percent
from gui.plots.figure import Axis, Curve, Figure, Rule, series_colour
from gui.plots.frequencies import STEPS
from gui.simulating.controls import MODULUS, PEAK, SEED, STEP, count


def answer(study: Study) -> Work[Answer]:
    settings = study.settings(FalsePeakSettings)
    by_fast, by_slow = yield from false_peak(settings)
    most = max(by_fast, key=lambda curve: curve.fast)
    fate = (
        "the false peak has gone from the mean log-likelihood"
        if math.isnan(most.gap)
        else f"the false peak is {number(most.gap)} below the true one, but is still a local peak"
    )
    curves = [*by_fast, *by_slow]
    columns = (
        Column("Slow values", [curve.slow for curve in curves]),
        Column("Fast values", [curve.fast for curve in curves]),
        Column("False peak below the true", [curve.gap for curve in curves]),
        Column("Sets with a false peak", [curve.trapped for curve in curves], percent),
        Column("Sets where it wins", [curve.fooled for curve in curves], percent),
    )
    log_likelihoods = (Column(f"{c.slow} slow, {c.fast} fast", c.log_likelihoods) for c in curves)
    return Answer(
        f"With {counted(most.fast, 'fast value')} {fate}.",
        (
            _figure(f"After {settings.slow:,} slow values", by_fast, "fast", settings),
            _figure(f"Before {settings.fast:,} fast values", by_slow, "slow", settings),
        ),
        (
            Table("False peaks", columns, tab="Summary"),
            Table(
                "Curves",
                (Column("Frequency", FREQUENCIES), *log_likelihoods),
                tab="Table",
                in_report=False,
            ),
        ),
        ("More slow values sharpen both peaks, so a local optimiser is no safer for having them.",),
        method=f"The exact log-likelihood of an AR(2) over its peak frequency, with modulus and "
        f"innovation variance known, averaged over {counted(settings.sets, 'data set')}.",
    )


def _figure(title: str, curves: list[MeanCurve], part: str, settings: FalsePeakSettings) -> Figure:
    layers = (
        Curve(
            FREQUENCIES,
            c.log_likelihoods - c.log_likelihoods.max(),
            f"{getattr(c, part):,} {part}",
            series_colour(i),
        )
        for i, c in enumerate(curves)
    )
    true = Rule(settings.peak, colour="ink", name="True peak")
    return Figure(title, STEPS.axis(), Axis("Mean log-likelihood"), (*layers, true), tab="Curves")


GROUPS = (
    Group(
        "Process",
        FalsePeakSettings,
        (count("sets", "Data sets", "The curves are their mean.", 1), PEAK, MODULUS, STEP, SEED),
    ),
    Group(
        "As the fast part grows",
        FalsePeakSettings,
        (
            count("slow", "Slow values", "The same for each curve.", 2),
            count("fast_counts", "Fast values", "One number for each curve.", 0, Numbers),
        ),
    ),
    Group(
        "As the slow part grows",
        FalsePeakSettings,
        (
            count("slow_counts", "Slow values", "One number for each curve.", 2, Numbers),
            count("fast", "Fast values", "The same for each curve.", 0),
        ),
    ),
)
SECTION = Section("false-peak", "The false peak", answer, GROUPS, needs_fit=False)
