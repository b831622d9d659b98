"""The controls of the sources panel. They belong to no section, and bear on all."""

from gui.analysis.causes import CauseSettings
from gui.analysis.controls import Group, Holidays, Indicators, Moments

INDICATORS = Indicators(
    "indicators",
    "Indicators",
    "Other series that may explain this one, such as rainfall beside a well. The fit weighs each, "
    "so a useless one does no harm.",
)
HOLIDAYS = Holidays(
    "holidays",
    "Holidays",
    "The country whose public holidays may move the series, as an ISO code with or without a "
    "region: DE, AU-VIC.",
    blank="none",
)
EVENTS = Moments(
    "events",
    "Events",
    "Dates of your own on which the series behaves alike, such as “2023-11-24, 2024-11-29”. "
    "Those still to come are forecast.",
    blank="none",
)
GROUPS = (Group("Outside causes", CauseSettings, (INDICATORS, HOLIDAYS, EVENTS)),)
