"""Equally weighted posterior draws, grouped by the model and scale that they belong to."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.likelihood.dataset import Dataset
from engine.inference.likelihood.gaussian import evenly
from engine.inference.likelihood.whitener import Whitener
from engine.inference.model.components import Structure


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
    data: Dataset
    theta: Floats  # (draws, parameters)

    def __len__(self) -> int:
        return len(self.theta)

    @property
    def typical(self) -> Floats:
        """The (1, parameters) draw that is nearest to their mean."""
        away = (self.theta - self.theta.mean(axis=0)) / (self.theta.std(axis=0) + 1e-12)
        return np.asarray(self.theta[None, (away**2).sum(axis=1).round(6).argmin()])

    def autocovariance(self) -> Floats:
        """The typical draw's, at the lags of the dataset's windows."""
        return np.asarray(self.model.autocovariance(self.typical, self.data.layout.lags)[0])

    def whitener(self) -> Whitener:
        return self.data.whitener(self.autocovariance())


def thin(groups: tuple[Draws, ...], most: int) -> tuple[Draws, ...]:
    """At most that many draws, in which each group keeps its share."""
    sizes = [len(group) for group in groups]
    parts = zip(groups, split_picks(evenly(sum(sizes), most), sizes), strict=True)
    return tuple(replace(group, theta=group.theta[own]) for group, own in parts if len(own))


def split_picks(picks: Ints, sizes: list[int]) -> list[Ints]:
    """Sorted places in a row of groups of these sizes, as places within each group."""
    edges = np.cumsum([0, *sizes[:-1]])
    parts = np.split(picks, np.searchsorted(picks, edges[1:]))
    return [part - edge for part, edge in zip(parts, edges, strict=True)]
