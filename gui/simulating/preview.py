"""File > New: a process, the values that a plan sees of it, and its true spectrum."""

import numpy as np

from engine.arrays import Floats
from engine.inference.estimators.rivals import share_above
from engine.records.record import Record
from engine.simulation.diffusion import Diffusion, Trials
from engine.simulation.plans import simulate
from engine.work import Work, portion
from gui.analysis.answer import Answer, Column, Table
from gui.analysis.section import Section
from gui.analysis.study import Study, Truth
from gui.formats import counted, number, percent
from gui.plots.figure import Axis, Bars, Colour, Curve, Figure, Layer, Rule, time_axis
from gui.plots.frequencies import STEPS, power_axis
from gui.plots.series import source_layers
from gui.simulating.processes import GROUPS, PlanSettings, SimulationSettings, process_of

_FREQUENCIES = np.linspace(0, 0.5, 1025)
_TRIALS = 2000
_SIDES: tuple[tuple[bool, str, Colour], ...] = ((True, "Upper", "blue"), (False, "Lower", "orange"))


def answer(study: Study) -> Work[Answer]:
    settings, plan = study.settings(SimulationSettings), study.settings(PlanSettings).plan
    process = process_of(settings)
    season = settings.season if settings.process == "sarma" else None
    series, record = yield from portion(simulate(process, plan, settings.seed, season), 0, 0.6)
    truth = Truth(process.name, process.log_density(_FREQUENCIES))
    seen, slowest = sum(len(source.values) for source in record.sources), max(plan.intervals)
    lead = f"The plan sees {counted(seen, 'value')} in {counted(plan.length, 'step')}"
    if slowest > 1:
        hidden = share_above(_FREQUENCIES, np.exp(truth.log_density), 0.5 / slowest)
        lead += f"; {percent(hidden)} of the variance is in cycles too short for its slowest rate"
    figures, tables, lead = _figures(series, record, truth), [_values(record)], lead + "."
    if isinstance(process, Diffusion):
        work = process.trials(_TRIALS, np.random.default_rng(settings.seed))
        trials = yield from portion(work, 0.6, 1)
        figures, tables = [*_trial_figures(process, trials), *figures], [_trials(trials), *tables]
        lead = (
            f"{percent(trials.upper.mean())} of {_TRIALS:,} trials end at the upper boundary, "
            f"after {number(trials.times.mean())} steps on average; theory gives "
            f"{percent(process.upper_probability)} and {number(process.mean_time)}."
        )
    return Answer(lead, tuple(figures), tuple(tables), detail=(record, truth))


def _figures(series: Floats, record: Record, truth: Truth) -> list[Figure]:
    whole = Curve(
        np.arange(float(len(series))), series, "Whole series", "grey", width=1, opacity=0.6
    )
    seen = (layer for layer in source_layers(record) if not isinstance(layer, Curve))
    spectrum: tuple[Layer, ...] = (*STEPS.truth_curves(truth), *STEPS.nyquist_rules(record))
    return [
        Figure(record.name, time_axis(record.grid), Axis("Value"), (whole, *seen), tab="Series"),
        Figure("Spectrum", STEPS.axis(), power_axis(), spectrum, top=STEPS.periods(), tab="Series"),
    ]


def _values(record: Record) -> Table:
    times, values = (
        np.concatenate([getattr(source, name) for source in record.sources])
        for name in ("times", "values")
    )
    order = np.argsort(times, kind="stable")
    return Table(
        "Values", (Column("Step", times[order]), Column("Value", values[order])), tab="Values"
    )


def _trials(trials: Trials) -> Table:
    columns = (
        Column("Reaction time (steps)", trials.times),
        Column("Boundary", np.where(trials.upper, "upper", "lower")),
    )
    return Table("Trials", columns, tab="Trials", in_report=False)


def _trial_figures(process: Diffusion, trials: Trials) -> list[Figure]:
    longest = float(np.quantile(trials.times, 0.99))
    time, edges = Axis("Time (steps)", limits=(0, longest)), np.linspace(0, longest, 51)
    paths: list[Layer] = [Rule(sign * process.boundary, vertical=False) for sign in (1, -1)]
    bars = []
    for upper, name, colour in _SIDES:
        own = (path for path in trials.paths if (path[1][-1] > 0) == upper)
        paths += [Curve(*path, name, colour, width=1, opacity=0.7) for path in own]
        counts = np.histogram(trials.times[trials.upper == upper], edges)[0].astype(float)
        bars.append(Bars(edges[:-1], edges[1:], counts, name, colour))
    return [
        Figure("The first trials", time, Axis("Evidence"), tuple(paths), tab="Choices"),
        Figure("Reaction times", time, Axis("Trials"), tuple(bars), tab="Choices"),
    ]


SECTION = Section("simulation", "New simulation", answer, GROUPS, needs_fit=False)
