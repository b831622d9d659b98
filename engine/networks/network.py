"""What a plan is chosen from: each site's cost and error at each interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Bools, Floats, Ints

NOBODY = -1
_LEAST_GAIN = 0.05  # of the squared error; less is not worth the work of using an indicator


@dataclass(frozen=True, eq=False)
class Neighbours:
    """`sites` (site, rank) are each site's best predictors, or NOBODY.

    `shares` (site, rank, interval) is the part of the site's squared error at that interval which
    the neighbour would explain if it were known at every step.
    """

    sites: Ints
    shares: Floats


@dataclass(frozen=True, eq=False)
class Network:
    """Tables are (site, interval), from the shortest interval to the longest.

    `errors` are root mean squares, and not finite where a site has none. `current` indexes the
    intervals.
    """

    intervals: Floats
    costs: Floats
    errors: Floats
    weights: Floats
    allowed: Bools
    current: Ints
    neighbours: Neighbours | None = None

    @cached_property
    def rows(self) -> Ints:
        return np.arange(len(self.costs))

    @cached_property
    def squares(self) -> Floats:
        return np.where(np.isfinite(self.errors), self.errors**2, np.inf)

    @cached_property
    def usable(self) -> Bools:
        usable: Bools = self.allowed & np.isfinite(self.errors)
        return usable

    def overall(self, losses: Floats) -> Floats:
        """Weighted sums of squares as root mean squares."""
        return np.asarray(np.sqrt(losses / self.weights.sum()))

    def kept(self, chosen: Ints) -> Ints:
        """The plan's intervals, and NOBODY for the sites that it thins."""
        return np.where(chosen <= self.current, chosen, NOBODY)

    def helped(self, kept: Ints, rows: Ints | None = None) -> tuple[Floats, Ints]:
        """Squared errors with the best neighbour that is `kept` at some interval, and who that is.

        A neighbour shows its own error at the site's interval k only as far as its samples at
        interval j do, so it takes a part share · (1 - V_j / V_k) off the site's.
        """
        rows = self.rows if rows is None else rows
        if self.neighbours is None:
            return self.squares[rows], np.full(self.squares[rows].shape, NOBODY)
        others = self.neighbours.sites[rows]
        at = np.where(others == NOBODY, NOBODY, kept[others])
        theirs, unseen = self.squares[others], self._worst_squares[others, at][..., None]
        slower = np.arange(len(self.intervals)) > at[..., None]
        useful = (at != NOBODY)[..., None] & slower & np.isfinite(theirs) & (theirs > unseen)
        left = np.divide(unseen, theirs, out=np.ones_like(theirs), where=useful)
        gains = self.neighbours.shares[rows] * (1 - left)
        best = np.take_along_axis(others, gains.argmax(axis=1), axis=1)
        gain = gains.max(axis=1)
        gain[gain < _LEAST_GAIN] = 0
        return self.squares[rows] * (1 - gain), np.where(gain > 0, best, NOBODY)

    @cached_property
    def _worst_squares(self) -> Floats:
        """At each interval or any shorter one, so that a promise survives a faster neighbour."""
        return np.maximum.accumulate(np.where(np.isfinite(self.errors), self.squares, 0), axis=1)


@dataclass(frozen=True, eq=False)
class Allocation:
    """An interval for each site. `chosen` indexes the network's intervals.

    `leans_on` is the neighbour that each site's error counts on as an indicator, or -1.
    """

    network: Network
    chosen: Ints
    errors: Floats
    leans_on: Ints

    @classmethod
    def of(cls, network: Network, chosen: Ints, *, alone: bool = False) -> Allocation:
        kept = np.full(len(chosen), NOBODY) if alone else network.kept(chosen)
        squares, helpers = network.helped(kept)
        at = network.rows, chosen
        return cls(network, chosen, np.sqrt(squares[at]), helpers[at])

    @property
    def intervals(self) -> Floats:
        return self.network.intervals[self.chosen]

    @property
    def costs(self) -> Floats:
        return self.network.costs[self.network.rows, self.chosen]

    @property
    def cost(self) -> float:
        return float(self.costs.sum())

    @property
    def loss(self) -> float:
        """The weighted sum of squared errors."""
        counted = self.network.weights > 0
        return float(self.network.weights[counted] @ self.errors[counted] ** 2)

    @property
    def error(self) -> float:
        """The weighted root mean square of the sites' errors."""
        return float(self.network.overall(np.array(self.loss)))
