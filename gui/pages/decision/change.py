"""What a faster stretch at the record's end changed: the same question without it and with it."""

from engine.decisions.advice import Advice, weigh
from engine.decisions.outlook import Outlook
from engine.decisions.question import Problem, before_trial
from engine.errors import MultirateError
from engine.records.record import Record
from engine.work import Work, portion
from gui.analysis.answer import Answer, Table
from gui.analysis.memory import remembered
from gui.analysis.study import Study
from gui.formats import percent
from gui.pages.decision.case import Case, fit_for, rates_for, refit, rough
from gui.pages.decision.figures import change_figure
from gui.pages.decision.words import option_name, rival


def answer(study: Study) -> Work[Answer]:
    case = Case.of(study)
    before = yield from portion(_before(study, case.problem), 0, 0.7)
    fit = yield from portion(fit_for(study, case.problem), 0.7, 0.8)
    after = yield from portion(remembered(rates_for, fit, case.problem), 0.8, 1)

    advices = [weigh(outlook, case.costs) for outlook in (before, after)] if case.priced else []
    rates = sorted({after.now, rival(after, advices[1] if advices else None)})
    every = [case.every(after.intervals[rate]) for rate in rates]
    errors = [[_error_range(case, outlook, rate) for outlook in (before, after)] for rate in rates]
    rows = [(f"Typical error, {name}", *pair) for name, pair in zip(every, errors, strict=True)]
    telling = int(after.errors()[rates[0]] == 0 and len(rates) > 1)
    lead = (
        f"Before the faster data, the typical error from sampling {every[telling]} was put at "
        f"{errors[telling][0]}; now it is {errors[telling][1]}."
    )
    if advices:
        lead = _verdict(case, *advices)
        rows += [
            ("Best rate", *(case.every(advice.interval).capitalize() for advice in advices)),
            ("Chance that it is wrong", *(percent(a.probability_wrong) for a in advices)),
            ("Expected loss from that", *(rough(a.expected_regret) for a in advices)),
        ]
    table = Table.of_rows("Before and after the faster data", ("Figure", "Before", "After"), rows)
    return Answer(
        lead,
        (change_figure(case, before, after),),
        (table,),
        ("The ranges in brackets hold the true error with a chance of 90%.",),
        method="The record is fitted again without its latest, faster source.",
        results={"errors_before": before.errors(), "errors_after": after.errors()},
    )


def _earlier(record: Record) -> Work[Record | None]:
    yield from ()
    return before_trial(record)


def _before(study: Study, problem: Problem) -> Work[Outlook]:
    earlier = yield from remembered(_earlier, study.record)
    if earlier is None:
        raise MultirateError(
            "When a trial has run, add its file to the record to see here what it changed."
        )
    fit = yield from portion(refit(study, earlier, problem.grid), 0, 0.8)
    return (yield from portion(rates_for(fit, problem), 0.8, 1))


def _error_range(case: Case, outlook: Outlook, rate: int) -> str:
    band = outlook.error_band()
    low, high = rough(band.lower[rate]), rough(band.upper[rate])
    return f"{case.amount(band.centre[rate])} ({low} to {high})"


def _verdict(case: Case, old: Advice, new: Advice) -> str:
    was, now = (
        next(option_name(case, a, option) for option in a.options if option.interval == a.interval)
        for a in (old, new)
    )
    start = (
        f"The faster data left the best choice as it was, to {now}"
        if was == now
        else f"The faster data changed the best choice from “{was}” to “{now}”"
    )
    chances = percent(old.probability_wrong), percent(new.probability_wrong)
    move = "stays at" if chances[0] == chances[1] else f"went from {chances[0]} to"
    return f"{start}; the chance of choosing wrongly {move} {chances[1]}."
