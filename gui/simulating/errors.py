"""Experiment: the error of the log-spectrum over random spectra, by length and sampling step."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.simulation.experiments import ErrorSettings, ErrorTable, spectrum_error
from engine.work import Work
from gui.analysis.answer import Answer, Column, Table
from gui.analysis.controls import Group, Numbers
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import number, percent
from gui.pages.previews import presenting
from gui.plots.figure import Axis, Curve, Figure, Layer, Points, series_colour
from gui.simulating.controls import METHOD, SEED, STEPS, count, smoothness


def answer(study: Study) -> Work[Answer]:
    settings = study.settings(ErrorSettings)
    lengths, steps = (tuple(sorted(set(each))) for each in (settings.lengths, settings.steps))
    settings = replace(settings, lengths=lengths, steps=steps)
    return presenting(spectrum_error(settings), partial(_present, settings))


def _present(settings: ErrorSettings, found: ErrorTable) -> Answer:
    lengths, steps, layers = np.array(settings.lengths, float), settings.steps, list[Layer]()
    for i, step in enumerate(steps):
        look = lengths, found.error[i], f"Step {step}", series_colour(i)
        layers += [Curve(*look), Points(*look, size=6)]
    x = Axis("Values observed", log=True, ticks=tuple((n, number(n)) for n in lengths))
    columns = (
        Column("Step", np.repeat(steps, len(lengths))),
        Column("Values", np.tile(lengths, len(steps))),
        Column("Mean squared error", found.error.ravel(), number),
        Column("Its standard error", found.standard_error.ravel(), lambda value: number(value, 2)),
        Column("90% band covers", found.coverage.ravel(), percent),
    )
    ends = dict.fromkeys(f"{number(found.error[i, -1], 2)} at step {steps[i]}" for i in (0, -1))
    y = Axis("Mean squared error of the log-spectrum", log=True)
    return Answer(
        f"Over {found.spectra:,} random spectra, {number(lengths[-1])} values leave an error of "
        f"{' and '.join(ends)}.",
        (Figure("Error", x, y, tuple(layers), tab="Error"),),
        (Table("Error and coverage", columns, tab="Table"),),
        ("At a step above 1, no number of values tells aliases apart, so the error has a floor.",),
        method="Log-spectra are drawn from the prior of linear Bayes, and the squared error of "
        "each estimate is averaged over 128 evenly spaced frequencies.",
    )


CONTROLS = (
    count("spectra", "Spectra", "How many are drawn.", 2),
    count("lengths", "Values", "The numbers observed.", 8, Numbers),
    STEPS,
    METHOD,
    smoothness("Of the spectra that are drawn, and of the prior of linear Bayes."),
    SEED,
)
GROUPS = (Group("Experiment", ErrorSettings, CONTROLS),)
SECTION = Section("errors", "Error by length and step", answer, GROUPS, needs_fit=False)
