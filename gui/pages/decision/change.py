"""What a faster stretch at the record's end changed: the same question without it and with it."""

from dataclasses import replace

from engine.decisions.advice import weigh
from engine.decisions.assessment import outlook_of, promises_for
from engine.decisions.question import Question, before_trial
from engine.errors import MultirateError
from engine.inference.posterior.fit import Fit
from engine.records.record import Grid
from engine.sampling.futures import remembered
from engine.sampling.results import Promises
from engine.work import Work, portion
from gui.analysis.answer import Answer, Table
from gui.analysis.study import Study
from gui.formats import percent
from gui.pages.decision import figures
from gui.pages.decision.advice import advised_interval, verdict_for
from gui.pages.decision.case import Case, capital, fit_for, refit, rough
from gui.plots.figure import Axis


def answer(study: Study) -> Work[Answer]:
    if study.settings(Question).aim == "trend":  # which rests on the errors of yearly means
        study = study.with_settings(replace(study.settings(Question), aim="mean", due=""))
    case = Case.of(study)
    problem, grid = case.problem, case.problem.grid
    key = ("before the trial", grid.clock, grid.step)
    earlier = yield from portion(remembered(study.fit, key, lambda: _before(study, grid)), 0, 0.5)
    before = yield from portion(promises_for(earlier, problem), 0.5, 0.7)
    fit = yield from portion(fit_for(study, grid), 0.7, 0.8)
    both = before, (yield from portion(promises_for(fit, problem), 0.8, 1))

    rates = range(len(problem.usable))
    errors = [[_error_range(case, promises, rate) for promises in both] for rate in rates]
    rows = [
        (f"Typical error, {case.every(problem.intervals[rate])}", *errors[rate]) for rate in rates
    ]
    telling = next((r for r in rates[problem.now :] if both[1].errors[r]), problem.now)
    lead = (
        f"Before the faster data, the typical error of {case.sampling(problem.intervals[telling])} "
        f"in {case.subject} was put at {errors[telling][0]}; now it is {errors[telling][1]}."
    )
    targeted = verdict_for(case, problem, before)
    if targeted or case.priced:
        intervals = [advised_interval(case, problem, promises) for promises in both]
        was, now = (case.sampling(each) if each else "none of these rates" for each in intervals)
        lead = f"The faster data changed the best choice from {was} to {now}"
        lead = f"The faster data left the best choice as it was, {now}" if was == now else lead
        first = [("Best rate", capital(was), capital(now))]
        if not targeted:
            advices = [weigh(outlook_of(problem, promises), case.costs) for promises in both]
            old, new = (percent(advice.probability_wrong) for advice in advices)
            move = "stays at" if old == new else f"went from {old} to"
            lead += f"; the chance of choosing wrongly {move} {new}"
            losses = (case.money(advice.expected_regret) for advice in advices)
            first += [("Chance that it is wrong", old, new), ("Expected loss from that", *losses)]  # type: ignore[list-item]
        lead, rows = f"{lead}.", [*first, *rows]
    layers = [
        *figures.banded(problem.intervals, before.band(), "Before", "orange"),
        *figures.banded(problem.intervals, both[1].band(), "After", "blue"),
    ]
    y = Axis(f"Typical error{case.in_unit}", limits=(0, None))
    return Answer(
        lead,
        (figures.against_interval(case, "Error before and after the faster data", y, layers),),
        (Table.of_rows("Before and after the faster data", ("Figure", "Before", "After"), rows),),
        ("The ranges in brackets should hold the error of the years ahead, 9 times in 10.",),
        method="The record is fitted again without its latest, faster source.",
        results={"errors_before": before.errors, "errors_after": both[1].errors},
    )


def _before(study: Study, grid: Grid) -> Work[Fit]:
    if (earlier := before_trial(study.record)) is None:
        raise MultirateError(
            "When a trial has run, add its file to the record to see here what it changed."
        )
    return refit(study, earlier, grid)


def _error_range(case: Case, promises: Promises, rate: int) -> str:
    band = promises.band()
    low, high = rough(band.lower[rate]), rough(band.upper[rate])
    return case.amount(band.centre[rate]) + f" ({low} to {high})" * (low != high)
