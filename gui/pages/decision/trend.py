"""The goal of detecting a trend: its chance, the time that it takes, and the smallest found."""

import numpy as np

from engine.decisions.detection import Detection, detect
from engine.work import Work, portion
from gui.analysis.answer import Answer, Column, Table
from gui.analysis.study import Study
from gui.formats import number, percent
from gui.pages.decision import figures, tables, words
from gui.pages.decision.case import Case, capital, chance, fit_for, rough
from gui.plots.figure import Axis, Points, Rule

_METHOD = (
    "The test is two-sided, of the least-squares slope of the samples with the seasonal pattern "
    "taken out. Its standard error allows for the fit's whole autocovariance, so it keeps its rate "
    "of false alarms. The chance of finding a trend is averaged over the posterior draws."
)


def answer(study: Study) -> Work[Answer]:
    case = Case.of(study)
    problem, target = case.problem, case.target
    fit = yield from portion(fit_for(study, problem.grid), 0, 0.5)
    found = yield from portion(detect(fit, case.record, case.question, problem, target), 0.5, 1)
    columns = [
        *tables.rate_columns(case),
        Column(
            f"Smallest trend {per(case, found)}", found.smallest, lambda size: case.amount(size, 2)
        ),
    ]
    label = f"Change {per(case, found)}{case.in_unit}"
    layers = figures.line(problem.intervals, found.smallest, "Smallest trend found", "blue")
    sure = f"with a chance of {number(target.power)}%"
    caption = f"The smallest steady trend that {case.length(found.span)} of samples find {sure}."
    aim, lead, hint = "to detect a trend", _smallest(case, found), "For advice, enter the trend."
    if found.size and found.power is not None and found.needed is not None:
        columns += [
            Column(f"Chance of finding {_size(case, found)}", found.power, percent),
            Column("Time needed", found.needed, lambda steps: _time(case, found, steps)),
        ]
        size = abs(found.size.absolute(found.level))
        layers.append(Rule(size, "trend to find", "ink", vertical=False))
        if found.rate is not None:
            at = np.array([[problem.intervals[found.rate]], [found.smallest[found.rate]]], float)
            layers.append(Points(at[0], at[1], "Advised", symbol="diamond", size=13))
        aim = f"to find a trend of {_size(case, found)} within {case.length(found.span)}, {sure}"
        lead, hint = _verdict(case, found), ""
    top = 1.15 * max(np.nanmax(figures.finite(found.smallest), initial=0), _absolute(found))
    y = Axis(label, limits=(0, top or None))
    advised = problem.now if found.rate is None else found.rate
    doubts: tuple[str, ...] = (
        "Slow swings of the series can pass for a trend, and faster sampling does little against "
        "them: only more years do. The series is taken to go on varying as it has.",
    )
    if found.span > 1.1 * fit.record.length:
        seen = f"The record covers only {case.about(fit.record.length)}"
        doubts += (f"{seen}, so how the series swings over longer times is assumed, not seen.",)
    alarms = f"The test raises a false alarm {number(target.false_alarms)}% of the time."
    return Answer(
        lead,
        (
            figures.against_interval(
                case, "Smallest trend at each rate", y, layers, "Trend", caption
            ),
        ),
        (
            Table("Finding a trend at each rate", tuple(columns), tab="Trend", highlight=advised),
            tables.assumption_table(case, len(fit.shocks)),
        ),
        (alarms, *doubts),
        question=words.question(case, aim),
        caveats=doubts,
        hint=hint,
        method=_METHOD,
        results={
            "goal": "trend",
            "intervals": [case.length(interval) for interval in problem.intervals],
            "current": case.length(problem.current),
            "smallest_trends": found.smallest,
            "powers": found.power,
            "years_needed": None if found.needed is None else found.needed / found.per,
            "target_interval": None
            if found.rate is None
            else case.length(problem.intervals[found.rate]),
        },
    )


def per(case: Case, found: Detection) -> str:
    return f"a {case.length(found.per).removeprefix('1 ')}"


def _absolute(found: Detection) -> float:
    return abs(found.size.absolute(found.level)) if found.size else 0.0


def _size(case: Case, found: Detection) -> str:
    assert found.size
    size = abs(found.size.size)
    amount = f"{number(100 * size, 6)}%" if found.size.relative else case.amount(size, 6)
    return f"{amount} {per(case, found)}"


def _time(case: Case, found: Detection, steps: float) -> str:
    if not np.isfinite(steps):
        return f"over {case.length(8 * found.span)}"
    return case.about(steps)


def _smallest(case: Case, found: Detection) -> str:
    problem = case.problem
    text = f"In {case.length(found.span)}, {case.sampling(problem.current)} can find"
    if not np.isfinite(smallest := found.smallest[problem.now]):
        return f"{text} no trend: it takes too few samples."
    text += f" a trend of {case.amount(smallest, 2)} {per(case, found)} or more."
    other = words.next_slower(case, np.zeros(len(found.smallest)), problem.now)
    other = 0 if other == problem.now else other
    if other == problem.now or not np.isfinite(found.smallest[other]):
        return text
    interval = problem.intervals[other]
    sampling, size = capital(case.sampling(interval)), rough(found.smallest[other], digits=2)
    return f"{text} {sampling} would find {size}, with {case.sample_change(interval)}."


def _verdict(case: Case, found: Detection) -> str:
    assert found.power is not None and found.needed is not None
    problem, span = case.problem, case.length(found.span)
    trend = f"a trend of {_size(case, found)} within {span}"
    if found.rate is None:
        # Where slow swings decide, the rates differ only by rounding, and the fastest is named.
        best = int((found.power >= 0.99 * found.power.max()).argmax())
        return (
            f"None of these rates is sure enough to find {trend}. Even "
            f"{case.sampling(problem.intervals[best])} has only {chance(found.power[best])}, "
            f"and needs {_time(case, found, found.needed[best])}."
        )
    interval = problem.intervals[found.rate]
    finds = f"it has {chance(found.power[found.rate])} of finding {trend}"
    if found.rate == problem.now:
        return f"Keep {case.sampling(interval)}: {finds}."
    return f"Switch to {case.sampling(interval)}: {finds}, with {case.sample_change(interval)}."
