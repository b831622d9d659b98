"""Each goal is a figure of a path, with its plain estimate from samples."""

from dataclasses import fields
from typing import Any

from engine.errors import MultirateError
from engine.sampling.goals.exceedance import Exceedance
from engine.sampling.goals.fill import Fill
from engine.sampling.goals.forecast import Forecast
from engine.sampling.goals.goal import Goal
from engine.sampling.goals.mean import Mean, Total
from engine.sampling.goals.percentile import Percentile

__all__ = [
    "GOALS", "Exceedance", "Fill", "Forecast", "Goal", "Mean", "Percentile", "Total", "goal_named",
]  # fmt: skip

GOALS: dict[str, type[Goal]] = {
    goal.__name__.lower(): goal for goal in (Fill, Mean, Total, Percentile, Exceedance, Forecast)
}


def goal_named(name: str, **options: Any) -> Goal:
    """Options that the goal does not need are ignored."""
    if name not in GOALS:
        known = ", ".join(f"“{each}”" for each in GOALS)
        raise MultirateError(f"The goal is one of {known}; “{name}” is none of them.")
    needed = {field.name for field in fields(GOALS[name])}
    return GOALS[name](**{key: value for key, value in options.items() if key in needed})
