"""Each site's errors at each interval, from fits that are made on all cores and then kept."""

import pickle
from contextlib import closing
from dataclasses import dataclass, field, replace

import numpy as np

from engine.arrays import Bools, Floats
from engine.decisions.assessment import plan_at, promises_for
from engine.decisions.detection import detect
from engine.decisions.problem import PERIOD_AIMS, Problem
from engine.decisions.question import Question
from engine.decisions.target import Target, right_verdicts, within_target
from engine.errors import MultirateError
from engine.inference.posterior.fit import Fit
from engine.networks.allocation import scale_of
from engine.networks.intervals import shared_question, typical
from engine.networks.neighbours import Anomalies
from engine.networks.replays import MANY_SITES, replays
from engine.records.record import Record
from engine.sampling.goals import goal_named
from engine.sampling.plans import Plan
from engine.work import Progress, Work, finish, portion
from gui.analysis.causes import CauseSettings
from gui.analysis.doubts import doubts_work
from gui.analysis.failures import sentence
from gui.analysis.memory import forget, remembered, same
from gui.analysis.pool import in_parallel
from gui.analysis.project import Project, Unread
from gui.analysis.study import Study
from gui.pages.decision.case import Case, refit
from gui.pages.decision.costs import priced_intervals

_KEPT_BYTES = 500_000_000  # of fits; the sites beyond that are fitted again for a new question
_KEPT_QUESTIONS = 8
_FEWEST_TO_THIN = 12
# With so many values at every step, a plain estimate's error rests on replay. Where many sites
# must be simulated all the same, few of the fit's draws move it little and take half the time.
_LONG_RECORD, _FEW_DRAWS = 2000, 4


@dataclass(frozen=True)
class Asked:
    question: Question
    target: Target
    priced: tuple[str, ...]  # intervals that have a cost of their own
    many: bool


@dataclass(frozen=True, eq=False)
class Site:
    """Arrays run over the problem's intervals. With a target, `reach` must be at most `bound`.

    Errors that come from replay alone have `lucks`, the variances of their logs.
    """

    name: str
    problem: Problem
    plans: tuple[Plan, ...]
    errors: Floats
    lucks: Floats | None
    replayed: Bools  # whether the record has values to thin to that interval
    reach: Floats | None
    bound: float
    level: float
    spread: float
    anomalies: Anomalies
    doubts: tuple[str, ...]


@dataclass(eq=False)
class _Kept:
    """The fit stays pickled: only other processes use it."""

    inputs: object
    fit: bytes = b""
    answers: dict[Asked, Site | Unread] = field(default_factory=dict)


def asked_of(project: Project) -> Asked:
    records = [site.whole for site in project.sites if site.whole.active]
    if not records:
        raise MultirateError("No site has a source in use.")
    question = shared_question(typical(records), project.settings(Question))
    priced = tuple(priced_intervals(project.study))
    return Asked(question, project.settings(Target), priced, len(records) >= MANY_SITES)


def assess_sites(project: Project, asked: Asked, workers: int = 0) -> Work[list[Site | Unread]]:
    """Only the sites that changed are fitted again, and a cancelled run keeps what it finished."""
    store = yield from remembered(_store)
    for gone in store.keys() - {site.whole for site in project.sites}:
        store.pop(gone, None)
    names, kept = set(project.names), []
    studies = [_apart(site, names) for site in project.sites]
    for site in studies:
        if site.whole not in store or not same(store[site.whole].inputs, site.fit_inputs):
            store[site.whole] = _Kept(site.fit_inputs)
        kept.append(store[site.whole])
    found = {i: each.answers[asked] for i, each in enumerate(kept) if asked in each.answers}
    due = {i: (s, asked, kept[i].fit) for i, s in enumerate(studies) if i not in found}
    room = _KEPT_BYTES - sum(len(each.fit) for each in kept)

    def keep(index: int, result: tuple[Site | Unread, bytes] | MultirateError) -> None:
        nonlocal room
        if isinstance(result, MultirateError):
            found[index] = Unread(project.sites[index].whole.name, str(result))
            return
        found[index], fit = result
        if 0 < len(fit) <= room:
            room, kept[index].fit = room - len(fit) + len(kept[index].fit), fit
        recent = list(kept[index].answers.items())[1 - _KEPT_QUESTIONS :]
        kept[index].answers = dict([*recent, (asked, found[index])])

    if workers == 1 or len(due) == 1:
        for index, task in due.items():
            share = len(found) / len(kept)
            keep(index, (yield from portion(_assess(*task), share, share + 1 / len(kept))))
    else:
        with closing(in_parallel(_assess_in_worker, due, workers)) as results:
            for result in results:
                if result:
                    keep(*result)
                text = f"Fitting the sites: {len(found):,} of {len(kept):,} done"
                yield Progress(len(found) / len(kept), text)
    return [found[index] for index in range(len(kept))]


def _store() -> Work[dict[Record, _Kept]]:
    """Remembered, and so dropped when other data are opened."""
    yield from ()
    return {}


def _apart(study: Study, sites: set[str]) -> Study:
    """Without the indicators that are sites, which the plan may thin, and without unused series."""
    try:
        outside = tuple(each for each in study.causes.indicators if each.name not in sites)
    except MultirateError:
        return study
    causes = replace(study.settings(CauseSettings), indicators=tuple(r.name for r in outside))
    return replace(study, others=outside).with_settings(causes)


def _assess_in_worker(study: Study, asked: Asked, saved: bytes) -> tuple[Site | Unread, bytes]:
    try:
        return finish(_assess(study, asked, saved))
    finally:
        forget()


def _assess(study: Study, asked: Asked, saved: bytes) -> Work[tuple[Site | Unread, bytes]]:
    """The site, and its fit if that is new."""
    fresh = b""
    try:
        case = Case.of(study.with_settings(asked.question))
        problem = case.problem
        grid, fit = pickle.loads(saved) if saved else (None, None)
        if fit is None or grid != problem.grid:
            fit = yield from portion(refit(study, study.record, problem.grid), 0, 0.7)
            fresh = pickle.dumps((problem.grid, fit))
        return (yield from portion(_site(case, fit, many=asked.many), 0.7, 1)), fresh
    except Exception as error:
        return Unread(study.whole.name, sentence(error)), fresh


def _replayed(case: Case, fit: Fit, plans: tuple[Plan, ...]) -> Floats | None:
    """As in `allocate`. A target needs the whole law of the errors, and so their simulation."""
    problem = case.problem
    fills = problem.aim == "reconstruct" and problem.goal.interval == 1
    if case.tolerance or case.allowance is not None or problem.estimator != "plain":
        return None
    if not fills and problem.aim not in PERIOD_AIMS:
        return None
    return replays([fit], goal_named(problem.figure, **problem.options), plans).get(fit)


def _site(case: Case, fit: Fit, *, many: bool) -> Work[Site]:
    record, problem = case.record, case.problem
    plans = tuple(plan_at(problem, interval) for interval in problem.intervals)
    reach, bound, lucks = None, 0.0, None
    if problem.aim == "trend":
        found = yield from detect(fit, record, case.question, problem, case.target)
        errors = found.smallest
        if found.size:
            reach, bound = errors, abs(found.size.absolute(found.level))
    elif many and (thinned := _replayed(case, fit, plans)) is not None:
        errors, lucks = problem.factor * thinned[0], thinned[1]
    else:
        seen = sum(len(source.values) for source in fit.record.active if source.interval == 1)
        replay_decides = many and problem.estimator == "plain" and seen >= _LONG_RECORD
        promises = yield from promises_for(
            fit.thinned(_FEW_DRAWS) if replay_decides else fit, problem
        )
        errors, share = promises.errors, case.target.share
        verdict = None
        if case.tolerance:
            verdict = within_target(problem, promises, case.tolerance, share)
        elif case.allowance is not None:
            verdict = right_verdicts(problem, promises, case.allowance, share)
        if verdict:
            reach, bound = verdict.reach, verdict.bound
    spacings = (s.interval for s in fit.record.active if len(s.values) >= _FEWEST_TO_THIN)
    replayed = np.array(problem.intervals) >= 1.9 * min(spacings, default=np.inf)
    level, spread = (problem.factor * scale_of(fit.record, how) for how in ("level", "spread"))
    anomalies, doubts = Anomalies.of(record), (yield from doubts_work(fit)).fit
    return Site(
        record.name,
        problem,
        plans,
        errors,
        lucks,
        replayed,
        reach,
        bound,
        level,
        spread,
        anomalies,
        doubts,
    )
