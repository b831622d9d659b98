"""Equally weighted posterior draws, grouped by the model and scale that they belong to."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from engine.arrays import Floats
from engine.inference.evidence import Evidence
from engine.inference.likelihood import evenly
from engine.inference.structure import Structure


class Process(Protocol):
    """What is asked of a model once its parameters are drawn; see `Model`."""

    @property
    def name(self) -> str: ...

    @property
    def structure(self) -> Structure: ...

    def autocovariance(self, theta: Floats, lags: int, keep: Floats | float = 1.0) -> Floats: ...

    def log_density(self, theta: Floats, frequencies: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Draws:
    model: Process
    evidence: Evidence
    theta: Floats  # (draws, parameters)

    def __len__(self) -> int:
        return len(self.theta)

    def one_by_one(self) -> list["Draws"]:
        return [replace(self, theta=theta[None]) for theta in self.theta]


def thin(groups: tuple[Draws, ...], most: int) -> tuple[Draws, ...]:
    """At most that many draws, in which each group keeps its share."""
    edges = np.cumsum([0] + [len(group) for group in groups])
    picks = evenly(int(edges[-1]), most)
    parts = np.split(picks, np.searchsorted(picks, edges[1:-1]))
    return tuple(
        replace(group, theta=group.theta[part - edge])
        for group, part, edge in zip(groups, parts, edges[:-1], strict=True)
        if len(part)
    )
