"""What a user may say about a network, and the controls for it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from engine.errors import MultirateError
from gui.analysis.controls import Choice, Duration, Entry, Group, Listed, Number, Tick
from gui.analysis.study import Study

_MOST = 1e30


@dataclass(frozen=True)
class NetworkSettings:
    """Each of `costs` to `longest` lists "site: value", perhaps after a value for all others."""

    budget: float | None = None
    relative: Literal["auto", "no", "level", "spread"] = "auto"
    neighbours: bool = False
    costs: tuple[str, ...] = ()
    weights: tuple[str, ...] = ()
    shortest: tuple[str, ...] = ()
    longest: tuple[str, ...] = ()


@dataclass(frozen=True)
class BySite(Listed):
    """A value for each of some sites, which `each` reads and checks."""

    each: Entry

    def parse(self, text: str) -> Any:
        """Semicolons let a site's name hold commas."""
        parts = re.split(";" if ";" in text else r",(?!\d)", text)
        return tuple(filter(None, map(str.strip, parts)))

    def text(self, value: Any) -> str:
        return "; ".join(value) + ";" if "," in "".join(value) else ", ".join(value)

    def check(self, value: Any, study: Study) -> None:
        if any(":" not in item for item in value[1:]):
            raise MultirateError("Write each site with its value, after any value for all others.")
        for text in by_site(value).values():
            self.each.check(self.each.parse(text), study)

    def values(self, settings: NetworkSettings, sites: Sequence[str]) -> list[Any]:
        """None where nothing is said."""
        stated = by_site(getattr(settings, self.field))
        texts = (stated.get(site.casefold(), stated.get("")) for site in sites)
        return [self.each.parse(text) if text else None for text in texts]


def by_site(items: Sequence[str]) -> dict[str, str]:
    """By the sites' names in lower case, and under "" for all others."""
    parts = (item.rpartition(":") for item in items)
    return {site.strip().casefold(): value.strip() for site, _, value in parts}


def cost_period(study: Study) -> tuple[str, float]:
    """The time that costs are stated for, in words and in base steps."""
    grid = study.whole.grid
    if not grid.dated:
        return f"per 100 {grid.unit}s", 100 / grid.units_per_step
    return "a year", grid.parse_duration("1 year")


_AMOUNT = Number("", "", "", minimum=0, maximum=_MOST)
_LENGTH = Duration("", "", "")
TERMS = (
    BySite(
        "costs",
        "Sample cost",
        "Where a sample costs more or less than usual: “Mill: 120, Quarry: 80”.",
        _AMOUNT,
        blank="all the same",
    ),
    BySite(
        "weights",
        "Weight",
        "How much a site's squared error counts, where that is not 1: “Mill: 4”.",
        _AMOUNT,
        blank="all 1",
    ),
    BySite(
        "longest",
        "At least every",
        "The least rate that is required, everywhere or at some sites: “6 months, Mill: 1 month”.",
        _LENGTH,
        blank="no limit",
    ),
    BySite(
        "shortest",
        "At most every",
        "The greatest rate that is possible, everywhere or at some sites: “1 week, Mill: 1 month”.",
        _LENGTH,
        blank="no limit",
    ),
)
BUDGET = Group(
    "The whole network",
    NetworkSettings,
    (
        Number(
            "budget",
            "Budget",
            "What all sites together may cost in a year, or in 100 steps if there are no dates. "
            "With no cost for a sample, it counts samples. It takes the place of a target.",
            minimum=0,
            maximum=_MOST,
            blank="none",
            unit=lambda study: cost_period(study)[0] if study.loaded else "",
        ),
        Choice(
            "relative",
            "Errors are",
            "How one site's error is set against another's. Automatic is absolute, unless the "
            "sites have different units.",
            (
                ("auto", "Automatic"),
                ("no", "Absolute"),
                ("level", "Relative to each site’s level"),
                ("spread", "Relative to each site’s spread"),
            ),
        ),
        Tick(
            "neighbours",
            "Count on neighbours",
            "Let a site be estimated with a neighbour as its indicator, if the plan does not "
            "thin that neighbour.",
        ),
    ),
)
GROUPS = (BUDGET, Group("Site by site", NetworkSettings, TERMS, expert=True))
