"""Experiment: bands for three known processes at several sampling steps."""

import numpy as np

from engine.simulation.experiments import FREQUENCIES, BandSettings, ExampleBand, example_bands
from engine.simulation.processes import require
from engine.work import Work
from gui.analysis.answer import Answer, Column, Table
from gui.analysis.controls import Group, Tick
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import percent
from gui.plots.figure import Figure
from gui.plots.frequencies import STEPS as SCALE
from gui.plots.frequencies import power_axis, power_band, true_curve
from gui.plots.series import fan
from gui.simulating.controls import METHOD, SEED, STEPS, count, smoothness

_MOST_STEPS = 6


def answer(study: Study) -> Work[Answer]:
    settings = study.settings(BandSettings)
    require(len(settings.steps) <= _MOST_STEPS, f"Give at most {_MOST_STEPS} sampling steps.")
    found = yield from example_bands(settings)
    columns = (
        Column("Process", [each.process.name for each in found]),
        Column("Step", [each.step for each in found]),
        Column("Mean squared error", [each.error for each in found]),
        Column("90% band covers", [each.coverage for each in found], percent),
    )
    covered = float(np.mean([each.coverage for each in found]))
    return Answer(
        f"The 90% bands hold the true spectrum at {percent(covered)} of all frequencies.",
        tuple(_figure(each, found) for each in found),
        (Table("Error and coverage", columns, tab="Table"),),
        ("At a step above 1 a band allows for each peak at every one of its aliases.",),
        method=f"Each band rests on {settings.values:,} readings of one draw of the process.",
    )


def _figure(example: ExampleBand, every: list[ExampleBand]) -> Figure:
    """The figures of one process share their range of power."""
    own = [e for e in every if e.process is example.process]
    logs = np.array([(e.band.lower, e.band.upper, e.truth) for e in own])
    limits = float(np.exp(logs.min() - 0.2)), float(np.exp(logs.max() + 0.2))
    layers = (
        *fan(FREQUENCIES, {0.9: power_band(example.band)}, "Estimate"),
        true_curve(FREQUENCIES, example.truth),
    )
    x = SCALE.axis(label=f"Cycles per step (Nyquist limit {0.5 / example.step:.3g})")
    title = f"{example.process.name}, step {example.step}"
    return Figure(title, x, power_axis(limits=limits), layers, tab=example.process.name)


CONTROLS = (
    count("values", "Values", "The number observed at each step.", 8),
    STEPS,
    METHOD,
    smoothness(
        "Of the prior: low values allow narrow peaks.",
        lambda study: study.settings(BandSettings).method == "linear-bayes",
    ),
    Tick("conservative", "Conservative bands", "Assume only that the uncertainty has one peak."),
    SEED,
)
GROUPS = (Group("Experiment", BandSettings, CONTROLS),)
SECTION = Section("bands", "Bands for three processes", answer, GROUPS, needs_fit=False)
