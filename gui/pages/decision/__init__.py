"""The Decision page: keep the sampling rate, switch, or run a trial."""

from gui.analysis.section import Section
from gui.pages.decision import advice, change
from gui.pages.decision.settings import GROUPS

SECTIONS = (
    Section(
        "decision",
        "Advice",
        advice.answer,
        GROUPS,
        waits_for_full_fit=True,
        on_click=advice.take_prices,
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
