"""Experiment: interpolating first against the multirate fit, with power above the slow limit."""

from functools import partial

import numpy as np

from engine.simulation.experiments import (
    FREQUENCIES,
    Comparison,
    InterpolationSettings,
    interpolation_comparison,
)
from engine.work import Work
from gui.analysis.answer import Answer, Column, Table
from gui.analysis.controls import Group, Tick
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import counted, percent
from gui.pages.previews import presenting
from gui.plots.figure import Curve, Figure, Ribbon, Rule
from gui.plots.frequencies import STEPS, power_axis, true_curve
from gui.simulating.controls import METHOD, MODULUS, PEAK, SEED, STEP, count

_NAMES = ("Interpolated first", "Multirate fit")


def answer(study: Study) -> Work[Answer]:
    settings = study.settings(InterpolationSettings)
    return presenting(interpolation_comparison(settings), partial(_present, settings))


def _present(settings: InterpolationSettings, found: Comparison) -> Answer:
    rival, ours = np.exp(found.log_densities)
    layers = (
        Ribbon(FREQUENCIES, rival, np.exp(found.truth), "Power moved", "orange", opacity=0.14),
        Curve(FREQUENCIES, rival, _NAMES[0], "orange"),
        Curve(FREQUENCIES, ours, _NAMES[1]),
        true_curve(FREQUENCIES, found.truth),
        Rule(0.5 / settings.step, name="Nyquist limit"),
    )
    columns = (
        Column("Estimate", _NAMES),
        Column("Mean squared error of log", found.errors),
        Column("Variance above the limit", found.shares_above, percent),
    )
    title = f"Mean of {counted(found.sets, 'data set')}"
    return Answer(
        f"{percent(found.true_share_above)} of the variance lies above the slow Nyquist limit. The "
        f"multirate fit finds {percent(found.shares_above[1])} there, and interpolation "
        f"{percent(found.shares_above[0])}.",
        (Figure(title, STEPS.axis(), power_axis(), layers, top=STEPS.periods()),),
        (Table("Errors", columns),),
        method="An AR(2) is read slowly and then at every step. The rival fills in the missing "
        "steps and takes a multitaper estimate. Curves are geometric means over the data sets.",
    )


CONTROLS = (
    count("sets", "Data sets", "The curves are their mean.", 1),
    PEAK,
    MODULUS,
    STEP,
    count("slow", "Slow values", "These come first.", 8),
    count("fast", "Fast values", "Readings at every step.", 0),
    Tick("cubic", "Interpolate by cubic spline", "Otherwise by straight lines."),
    METHOD,
    SEED,
)
GROUPS = (Group("Experiment", InterpolationSettings, CONTROLS),)
SECTION = Section("interpolation", "Interpolation against the fit", answer, GROUPS, needs_fit=False)
