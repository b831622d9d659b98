"""What a user may say about a network, and the controls for it."""

from dataclasses import dataclass
from typing import Literal

from gui.analysis.controls import Group


@dataclass(frozen=True)
class NetworkSettings:
    """Each of `costs` to `longest` lists "site: value"; a value alone holds for all other sites."""

    ask: Literal["same", "budget", "target"] = "same"
    budget: float | None = None
    target: float | None = None
    relative: Literal["no", "level", "spread"] = "no"
    neighbours: bool = False
    costs: tuple[str, ...] = ()
    weights: tuple[str, ...] = ()
    shortest: tuple[str, ...] = ()
    longest: tuple[str, ...] = ()
    without: tuple[str, ...] = ()  # sites that are no part of the plan


GROUPS: tuple[Group, ...] = ()
