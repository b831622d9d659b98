"""The Schedule section: the dates on which to sample, and whether they should rotate."""

from dataclasses import dataclass, replace

import numpy as np

from engine.decisions.assessment import plan_at, promises_for
from engine.decisions.detection import detect
from engine.decisions.findings import Locked, locks_for
from engine.decisions.lengths import rounded, usual_lengths
from engine.decisions.question import Question, pose, steps_in
from engine.inference.posterior.fit import Fit
from engine.sampling.schedules import schedule_stamps
from engine.work import Work, portion
from gui.analysis.answer import Answer, Column, Table, time_column
from gui.analysis.controls import Duration, Group, Moment
from gui.analysis.moments import moment_step
from gui.analysis.study import Study
from gui.formats import counted
from gui.pages.decision import settings
from gui.pages.decision.advice import advised_interval
from gui.pages.decision.case import Case, capital, fit_for, rough
from gui.pages.decision.caveats import falls_on, fastest
from gui.pages.decision.costs import priced_intervals

_WEEKDAYS = ("Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday")
_FEWEST_DATES, _MOST_DATES = 12, 1000


@dataclass(frozen=True)
class ScheduleSettings:
    every: str = ""
    start: str = ""
    length: str = ""


GROUPS = (
    Group(
        "Schedule",
        ScheduleSettings,
        (
            Duration("every", "Sample every", "The time between samples.", blank="as advised"),
            Moment("start", "From", "The first sample's date: 2031-03-01", blank="the last value"),
            Duration("length", "For", "How far ahead to list the dates.", blank="automatic"),
        ),
    ),
    Group("Rotation", Question, (settings.ROTATING,)),
)


def answer(study: Study) -> Work[Answer]:
    chosen = study.settings(ScheduleSettings)
    if (aim := settings.asked(study)) is None:
        study = study.with_settings(replace(study.settings(Question), aim="mean", due=""))
    case = Case.of(study)
    if chosen.every:
        also = [*priced_intervals(study), chosen.every]
        case = replace(case, problem=pose(case.record, case.question, also))
    problem, grid = case.problem, case.problem.grid
    fit = yield from portion(fit_for(study, grid), 0, 0.4)
    interval = problem.current
    if chosen.every:
        interval = rounded(grid, steps_in(chosen.every, case.record, grid))
    elif aim:
        interval = (yield from portion(_advised(case, fit), 0.4, 0.7)) or interval
    locks = yield from portion(locks_for(fit, problem), 0.7, 1)

    year = usual_lengths(grid).get("1 year", 0)
    length = float(np.clip(year, _FEWEST_DATES * case.span(interval), _MOST_DATES * interval))
    length = steps_in(chosen.length, case.record, grid) if chosen.length else length
    grid = fit.record.grid
    start = moment_step(grid, chosen.start) if chosen.start else None
    plan = replace(plan_at(problem, interval), interval=case.span(interval))
    steps = np.rint(grid.steps_of(schedule_stamps(fit.record, plan, length, start)))
    steps = steps.astype(np.int64)
    columns = [Column("Sample", np.arange(1, len(steps) + 1), str), time_column(grid, steps)]
    if grid.dated and grid.clock != "month":
        days = (grid.positions(steps) // 86400).astype(np.int64) % 7
        columns.append(Column("Weekday", [_WEEKDAYS[day] for day in days]))
    span = f", from {grid.label(steps[0])} to {grid.label(steps[-1])}" if len(steps) else ""
    locked = next((each for each in locks if problem.intervals[each.rate] == interval), None)
    lead = f"{capital(case.sampling(interval))} takes {counted(len(steps), 'sample')}{span}."
    return Answer(
        f"{lead} {_rotation(case, locked)}".strip(),
        tables=(Table("Sampling dates", tuple(columns), tab="Dates"), *_lock_table(case, locks)),
        hint="File > Export table saves the dates for a spreadsheet.",
        results={"interval": case.length(interval), "rotating": problem.rotating},
    )


def _advised(case: Case, fit: Fit) -> Work[int | None]:
    problem = case.problem
    if problem.aim == "trend":
        found = yield from detect(fit, case.record, case.question, problem, case.target)
        return None if found.rate is None else problem.intervals[found.rate]
    return advised_interval(case, problem, (yield from promises_for(fit, problem)))


def _rotation(case: Case, locked: Locked | None) -> str:
    if not locked:
        return ""
    fixed, moved = rough(locked.error), case.amount(locked.rotating_error)
    if case.problem.rotating:
        return f"They rotate, for a typical error in {case.subject} of {moved} in place of {fixed}."
    text = f"They all fall on {falls_on(case, locked)}"
    if not locked.matters and not fastest(case) % locked.lock.cycle:
        return f"{text}, as the record's values do, so it cannot show whether that matters."
    if not locked.matters:
        return f"{text}, which the record shows to do little harm."
    return (
        f"{text}; rotating would cut the typical error in {case.subject} from {fixed} to {moved}."
    )


def _lock_table(case: Case, locks: tuple[Locked, ...]) -> list[Table]:
    unit = f" ({case.record.unit})" if case.record.unit else ""
    columns = (
        Column("Sampling", [case.row_name(case.problem.intervals[each.rate]) for each in locks]),
        Column("Always falls on", [falls_on(case, each) for each in locks]),
        Column(f"Bias risked{unit}", [each.lock.risk for each in locks], rough),
        Column(f"Typical error{case.in_unit}", [each.error for each in locks], rough),
        Column("If rotating", [each.rotating_error for each in locks], rough),
    )
    return [Table("Locked and rotating schedules", columns, tab="Rotation")] * bool(locks)
