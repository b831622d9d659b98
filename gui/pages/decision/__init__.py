"""The Decision page: how often to sample, and on which dates."""

from engine.decisions.target import Target
from gui.analysis.section import Section
from gui.pages.decision import advice, change, schedule
from gui.pages.decision.costs import CostSettings
from gui.pages.decision.settings import GROUPS

SECTIONS = (
    Section(
        "decision",
        "Advice",
        advice.answer,
        GROUPS,
        waits_for_full_fit=True,
        on_click=advice.on_click,
    ),
    Section(
        "schedule",
        "Schedule",
        schedule.answer,
        schedule.GROUPS,
        waits_for_full_fit=True,
        also_reads=(Target, CostSettings),
        in_report=False,
    ),
    Section(
        "after-trial",
        "After a trial",
        change.answer,
        GROUPS,
        waits_for_full_fit=True,
        in_report=False,
    ),
)
