"""What each indicator and calendar effect adds to the series, and what it gains in the hindcast."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import MultirateError
from engine.forecasting.backtests.hidden_values import Gain
from engine.forecasting.outlook import hindcast_start, usual_horizon
from engine.inference.posterior.fit import Fit
from engine.work import Progress, Work, portion
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.section import Section
from gui.analysis.study import Study
from gui.formats import MISSING, percent, quantity
from gui.pages.causes import cause_words, unused_words
from gui.pages.forecast.hidden_values import HindcastSettings, tested
from gui.plots.figure import Axis, Curve, Figure, series_colour, time_axis
from gui.plots.series import end_rule, step_unit

_LONGEST = 50_000  # base steps


def answer(study: Study) -> Work[Answer]:
    fit, record = study.fit, study.fit.record
    first = max(hindcast_start(record), record.length - _LONGEST)
    steps = np.arange(first, record.length + usual_horizon(record))
    found = (yield from portion(fit.effects_work(steps), 0, 0)) if fit.forms else {}
    effects = {name: found[name] for name in fit.forms if name in found}
    gains: dict[str, Gain] = {}
    notes: list[str] = []
    for index, name in enumerate(effects):
        yield Progress(index / len(effects), "Testing", _answer(fit, steps, effects, gains, notes))
        work = _gain(study, name)
        try:
            gains[name] = yield from portion(work, index / len(effects), (index + 1) / len(effects))
        except MultirateError as error:
            notes.append(f"The hindcast test cannot measure what they gain. {error}")
            break
    return _answer(fit, steps, effects, gains, notes)


def _gain(study: Study, name: str) -> Work[Gain]:
    test = yield from portion(tested(study, study.causes), 0, 0.5)
    without = yield from portion(tested(study, replace(study.causes, left_out=(name,))), 0.5, 1)
    return Gain.of(test, without)


def _gain_words(gain: Gain | None) -> str:
    if gain is None:
        return MISSING
    words = f"{percent(abs(gain.share))} {'less' if gain.share >= 0 else 'more'} error"
    return words if gain.beyond_chance else f"{words}, which could be chance"


def _answer(
    fit: Fit, steps: Ints, effects: dict[str, Floats], gains: dict[str, Gain], notes: list[str]
) -> Answer:
    record, unit, idle = fit.record, step_unit(fit.record), unused_words(fit)
    if not effects:
        hint = "Add indicators, holidays and events beside the sources."
        return Answer(idle or "The fit uses no indicator and no calendar effect.", hint=hint)
    x, past = record.grid.positions(steps), steps < record.length
    spans = {name: float(np.ptp(effect[past])) for name, effect in effects.items()}
    chief = max(effects, key=lambda name: (gains[name].share if name in gains else -1, spans[name]))
    lead = f"The effect of {cause_words(fit, chief)} spans {quantity(spans[chief], unit)}"
    if chief in gains:
        lead += f", and with it the hindcast test has {_gain_words(gains[chief])}"
    curves = (
        Curve(x, effect, name, series_colour(index), width=1.3)
        for index, (name, effect) in enumerate(effects.items())
    )
    y = Axis(f"Effect ({unit})" if unit else "Effect")
    rows = [(name, fit.forms[name], spans[name], _gain_words(gains.get(name))) for name in effects]
    names = ("Cause", "Acts", f"Span ({unit})" if unit else "Span", "In the hindcast test")
    by_step = (time_column(record.grid, steps), *(Column(*item) for item in effects.items()))
    return Answer(
        f"{lead}.",
        (Figure("Effects", time_axis(record.grid), y, (*curves, end_rule(record)), tab="Effects"),),
        (
            Table.of_rows("Each cause", names, rows, tab="Effects"),
            Table("Effects at each step", by_step, tab="Table", in_report=False),
        ),
        (*filter(None, [idle]), *notes),
        method="An indicator's effect is measured from its usual level. A cause's gain is the fall "
        "in the hindcast test's mean error from a fit without it to a fit with it.",
        results={"gains": dict(gains)},
    )


SECTION = Section(
    "causes",
    "Causes",
    answer,
    waits_for_full_fit=True,
    also_reads=(HindcastSettings,),
    in_report=False,
)
