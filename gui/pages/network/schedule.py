"""The dates of a plan. All sites start together, so that visits fall on the same days."""

import numpy as np

from engine.arrays import Floats
from engine.decisions.lengths import on_grid
from engine.errors import MultirateError
from engine.networks.neighbours import step_length
from engine.networks.network import Allocation
from engine.sampling.schedules import schedule_stamps
from engine.work import Progress, Work
from gui.analysis.answer import Column, Table, time_column
from gui.analysis.moments import moment_step
from gui.pages.decision.schedule import ScheduleSettings
from gui.pages.network.case import Case

_MOST_DATES = 200_000
_MOST_AT_A_SITE = 20_000


def schedule(case: Case, plan: Allocation) -> Work[Table]:
    """By default from the network's last value on, for a cost period or two longest intervals."""
    grid, lengths = case.grid, plan.intervals
    sources = ((study.whole, source) for study in case.studies for source in study.whole.active)
    ends = np.array([(r.periods(s)[1][-1], s.kind == "point") for r, s in sources])
    start = grid.stamps([np.ceil((grid.steps_of(ends[:, 0]) + ends[:, 1]).max() - 1e-6)])
    chosen = case.project.settings(ScheduleSettings)
    start = grid.stamps([moment_step(grid, chosen.start)]) if chosen.start else start
    most = min(_MOST_DATES / (1 / lengths).sum(), _MOST_AT_A_SITE * lengths.min())
    horizon = min(max(case.period[1], 2 * lengths.max()), most)
    horizon = case.length(chosen.length) if chosen.length else horizon
    if horizon > most:
        raise MultirateError("That schedule has too many dates. List them for a shorter time.")
    known: dict[object, Floats] = {}
    parts = []
    for site, study, own, length in zip(
        case.sites, case.studies, case.lengths, lengths, strict=True
    ):
        visits, step = site.plans[own.index(length)], step_length(site.problem.grid)
        if (key := (visits, step)) not in known:
            yield Progress(1, "Listing the dates")
            record = on_grid(study.whole, site.problem.grid)
            first = float(record.grid.steps_of(start)[0])
            first += round(visits.interval) - 1 if visits.pooled else 0  # a total's last step
            known[key] = schedule_stamps(record, visits, np.floor(horizon / step), first)
        parts.append(known[key])
    steps = np.rint(grid.steps_of(np.concatenate(parts))).astype(np.int64)
    order = np.argsort(steps, kind="stable")
    sites = np.repeat(np.arange(len(parts)), [len(part) for part in parts])[order]
    intervals = np.array([case.intervals[length] for length in lengths], object)
    columns = (
        time_column(grid, steps[order]),
        Column("Site", np.array(case.names, object)[sites]),
        Column("Every", intervals[sites]),
    )
    return Table("Schedule", columns, tab="Schedule", in_report=False)
