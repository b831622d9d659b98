"""The Network page: one budget, or one target, for all sites."""

from dataclasses import replace

from engine.decisions.question import Question
from engine.networks.network import NOBODY
from engine.work import Work, portion
from gui.analysis.answer import Answer
from gui.analysis.catalogue import settings_of
from gui.analysis.controls import Duration, Group
from gui.analysis.network import BUDGET, GROUPS, TERMS, NetworkSettings
from gui.analysis.project import Project
from gui.analysis.section import Drag, Section
from gui.analysis.study import Study
from gui.pages.decision import settings as decision
from gui.pages.decision.costs import CostSettings
from gui.pages.decision.schedule import ScheduleSettings
from gui.pages.network import tables, words
from gui.pages.network.assessing import asked_of, assess_sites
from gui.pages.network.case import Case, plans_for
from gui.pages.network.schedule import schedule


def answer(project: Project, workers: int = 0) -> Work[Answer]:
    """Its first table has a line for each site, and its last is the schedule."""
    asked = asked_of(project)
    assessed = yield from portion(assess_sites(project, asked, workers), 0, 0.97)
    case = Case.of(project, asked, assessed)
    plans = yield from portion(plans_for(case), 0.97, 1)
    advised, caveats = plans.advised, tuple(words.caveats(case, plans))
    return Answer(
        words.lead(case, plans),
        (tables.curve(case, plans),),
        (
            tables.sites(case, plans),
            tables.totals(case, plans),
            tables.terms(case),
            *tables.neighbours(case, plans),
            *tables.troubles(case),
            (yield from schedule(case, advised)),
        ),
        (*words.notes(case, plans), *caveats),
        method=words.method(case),
        results={
            "sites": len(case.sites),
            "problems": len(case.left_out),
            "cost": advised.cost,
            "error": advised.error,
            "cost_now": plans.now.cost,
            "error_now": plans.now.error,
            "intervals": {
                name: case.intervals[length]
                for name, length in zip(case.names, advised.intervals, strict=True)
            },
            "neighbours": {
                name: case.names[other]
                for name, other in zip(case.names, advised.leans_on, strict=True)
                if other != NOBODY
            },
        },
        doubts=tuple(words.doubts(case, plans)),
        question=words.question(case, plans),
        caveats=caveats,
    )


def entered(study: Study, sites: list[str], column: str, text: str) -> NetworkSettings:
    """The settings with what was typed into some sites' cells. Blank takes their values away."""
    settings, term = study.settings(NetworkSettings), next(t for t in TERMS if t.label == column)
    names = {site.casefold() for site in sites}
    items = getattr(settings, term.field)
    kept = [item for item in items if item.rpartition(":")[0].strip().casefold() not in names]
    if text:
        term.each.check(term.each.parse(text), study)
        kept += [f"{site}: {text}" for site in sites]
    return replace(settings, **{term.field: tuple(kept)})  # type: ignore[arg-type]


def _take_budget(study: Study, _: Answer, drag: Drag) -> NetworkSettings:
    return replace(study.settings(NetworkSettings), budget=max(0.0, float(f"{drag.start:.3g}")))


def _part(title: str, kind: type, *fields: str) -> Group:
    """Some of the Decision page's controls, shown whatever the goal."""
    controls = {setting.path: setting.controls for setting in settings_of(kind)}
    return Group(title, kind, tuple(replace(controls[field][0], when=None) for field in fields))


_QUESTION = replace(
    decision.QUESTION,
    controls=tuple(
        replace(c, blank="automatic") if isinstance(c, Duration) and c.several else c
        for c in decision.QUESTION.controls
    ),
)
_COSTS = _part("What does a sample cost?", CostSettings, "sample", "by_rate")
_DATES = replace(_part("Schedule", ScheduleSettings, "start", "length"), expert=True)
_TARGET = replace(decision.TARGET, title="Or a target for every site")
_SAMPLES = [group for group in decision.GROUPS if group.expert and group.settings is Question]

SECTION = Section(
    "network",
    "Network",
    lambda study: answer(Project.of(study)),
    (_QUESTION, BUDGET, _TARGET, _COSTS, *GROUPS[1:], *_SAMPLES, _DATES),
    needs_fit=False,
    basis="other",
    on_drag=_take_budget,
)
