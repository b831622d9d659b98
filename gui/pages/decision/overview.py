"""Until the user says what the samples are for: each goal's error at each usual interval."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.decisions.assessment import promises_for
from engine.decisions.defaults import defaults_for
from engine.decisions.detection import detect
from engine.decisions.findings import estimates, unseen_for
from engine.decisions.problem import Aim
from engine.decisions.question import Question
from engine.decisions.target import Target, margins_of
from engine.errors import MultirateError
from engine.work import Progress, Work, portion
from gui.analysis.answer import Answer, Column, Table
from gui.analysis.section import Click
from gui.analysis.study import Study
from gui.formats import MISSING
from gui.pages.decision import caveats, figures, words
from gui.pages.decision.case import Case, capital, chance, fit_for, meanwhile, rough
from gui.pages.decision.results import error_results
from gui.pages.decision.trend import per
from gui.plots.figure import Axis, Layer, series_colour

_TITLE = "Margin of error for each goal"
_Row = tuple[Case, str, Floats]  # the goal's name, and its margin at each of the case's intervals


def answer(study: Study) -> Work[Answer]:
    """A length of time that was entered for one goal may make no sense for another."""
    question = replace(study.settings(Question), due="", kind="", lead="", estimator="")
    study = study.with_settings(replace(study.settings(Target), within=""))
    totals = defaults_for(study.record).kind == "sum"
    first: Aim = "total" if totals else "mean"
    aims: tuple[Aim, ...] = (first, "percentile", "limit", "reconstruct", "forecast", "trend")
    rows: list[_Row] = []
    found: dict[str, object] = {}
    refusal = None
    for index, aim in enumerate(aims):
        try:
            case = Case.of(study.with_settings(replace(question, aim=aim)))
            sketch = partial(_answer, rows, {}) if rows else None
            work = meanwhile(_row(study, case), sketch, index / len(aims), (index + 1) / len(aims))
            name, margins, found[aim] = yield from work
        except MultirateError as error:
            refusal = error
        else:
            rows.append((case, name, margins))
    if not rows:
        assert refusal
        raise refusal
    shown = _answer(rows, {"goals": found})
    if "forecast" not in found:
        return shown
    case = next(case for case, _, _ in rows if case.problem.aim == "forecast")
    yield Progress(1, "Comparing sampling rates", shown)
    # With no goal named, the results are also those of a forecast, as they are with prices.
    fit = yield from portion(fit_for(study, case.problem.grid), 1, 1)
    findings = yield from portion(estimates(fit, case.problem), 1, 1)
    findings = replace(findings, unseen=(yield from portion(unseen_for(fit, 1), 1, 1)))
    doubts = tuple(caveats.unseen(case, findings))
    results = error_results(case, findings) | {"goals": found}
    return replace(shown, notes=doubts, caveats=doubts, results=results)


def take_goal(study: Study, shown: Answer, click: Click) -> Question | None:
    if click.figure != _TITLE or not click.point or click.point[0] not in shown.detail:
        return None
    return replace(study.settings(Question), aim=shown.detail[click.point[0]])


def _row(study: Study, case: Case) -> Work[tuple[str, Floats, dict[str, object]]]:
    problem = case.problem
    fit = yield from portion(fit_for(study, problem.grid), 0, 0.5)
    found: dict[str, object] = {"intervals": [case.length(steps) for steps in problem.intervals]}
    if problem.aim == "trend":
        question = replace(case.question, trend="")
        trend = yield from portion(detect(fit, case.record, question, problem, case.target), 0.5, 1)
        name = f"Least trend {per(case, trend)} in {case.length(trend.span)}"
        return name, trend.smallest, found | {"smallest": trend.smallest}
    promises = yield from portion(promises_for(fit, problem), 0.5, 1)
    margins = margins_of(promises, case.target.share).centre
    name = capital(case.subject.removeprefix("the "))
    if problem.aim == "forecast":
        name = f"Forecast {case.length(problem.goal.lead or 0)} ahead"
    elif problem.aim == "reconstruct":
        name = f"Filling in {name.lower()}"
    return name, margins, found | {"typical_errors": promises.errors, "margins": margins}


def _answer(rows: list[_Row], results: dict[str, object]) -> Answer:
    widest = max((case for case, _, _ in rows), key=lambda case: len(case.problem.intervals))
    intervals, layers = widest.problem.intervals, list[Layer]()
    unit, cells = f" ({widest.record.unit})" if widest.record.unit else "", []
    for case, name, margins in rows:
        lengths = [case.length(steps) for steps in case.problem.intervals]
        own = dict(zip(lengths, margins, strict=True))
        spread = np.array([own.get(widest.length(steps), np.nan) for steps in intervals])
        cells.append([name, *(_cell(case, margin) for margin in spread)])
        # Totals and times have other sizes than the values, and would flatten their curves.
        if case.problem.aim not in ("limit", "trend") and (
            case.problem.aim != "total" or margins.any()
        ):
            layers += figures.line(intervals, spread, name, series_colour(len(layers) // 2))
    names = [widest.length(i) + " (now)" * (i == widest.problem.current) for i in intervals]
    columns = [
        Column(name, [row[i] for row in cells]) for i, name in enumerate([f"Goal{unit}", *names])
    ]
    # The usual goal, unless it has no error to tell of, as with the means of means.
    telling = [row for row in rows if row[0].problem.aim in ("mean", "total", "forecast")]
    case, _, margins = next((row for row in telling if row[2].any()), rows[0])
    errors = words.errors(case, margins) if case.problem.aim != "trend" else ""
    share = case.share
    odds = f"{share.numerator:,} times in {share.denominator:,}"
    figure = figures.against_interval(
        widest,
        _TITLE,
        Axis(f"Margin of error{unit}", limits=(0, None)),
        layers,
        caption=f"Each goal's error stays below its line {odds}, by the plain estimate or, for a "
        "forecast, by Multirate's own. The trend in the table is the smallest that is found with "
        f"{chance(case.target.power / 100)}.",
    )
    return Answer(
        f"What are the samples for? {errors}".strip(),
        (figure,),
        (Table(f"Margin of error, {odds}, by the time between samples", tuple(columns)),),
        question=words.question(widest, "for each of the usual goals"),
        hint=f"Choose your goal on the right. These margins hold {odds}.",
        method=words.METHOD,
        results=results,
        detail={name: case.problem.aim for case, name, _ in rows},
    )


def _cell(case: Case, margin: float) -> str:
    if not np.isfinite(margin):
        return MISSING
    if case.problem.aim == "trend":
        return rough(margin, digits=2)
    return case.margin(margin).split(" ")[0]
