"""Parameters of a model with regimes that are given, and so are held while the rest are fitted."""

from dataclasses import dataclass

import numpy as np

from engine.errors import MultirateError
from engine.forecasting.models.markov import Chain, rows_to_one

_ROUNDING = 0.0101  # by which typed probabilities, such as 0.33 three times, may miss their sum


@dataclass(frozen=True)
class Known:
    """What is empty is estimated. `transition` runs row by row."""

    means: tuple[float, ...] = ()
    sds: tuple[float, ...] = ()
    transition: tuple[float, ...] = ()

    @property
    def states(self) -> int:
        """How many regimes these numbers are for, or 0 if there are none."""
        counts = {len(self.means), len(self.sds), len(self.transition) ** 0.5} - {0}
        if len(counts) > 1 or any(count % 1 for count in counts):
            raise MultirateError(
                "Give one mean and one standard deviation for each regime, and for each a row of "
                f"chances. There are {len(self.means)} means, {len(self.sds)} standard deviations "
                f"and {len(self.transition)} chances."
            )
        return int(max(counts, default=0))

    @property
    def whole(self) -> bool:
        return bool(self.means and self.sds and self.transition)

    def free_parameters(self, states: int) -> int:
        each = (not self.means) + (not self.sds) + (not self.transition) * (states - 1)
        return states * each

    def check(self, states: int) -> None:
        if self.states not in (0, states):
            raise MultirateError(
                f"The given parameters are for {self.states} regimes, not {states}."
            )
        if not np.isfinite([*self.means, *self.sds, *self.transition]).all():
            raise MultirateError("The given parameters must be finite numbers.")
        if min(self.sds, default=1) <= 0:
            raise MultirateError("A regime's standard deviation must be above zero.")
        for index, row in enumerate(np.reshape(self.transition, (-1, states)), 1):
            if row.min() < 0 or abs(row.sum() - 1) > _ROUNDING:
                raise MultirateError(
                    f"The chances of the moves from regime {index} must lie from 0 to 1 and add up "
                    f"to 1. They add up to {row.sum():.4g}."
                )

    def standardised(self, centre: float, scale: float) -> Known:
        means = tuple((mean - centre) / scale for mean in self.means)
        return Known(means, tuple(sd / scale for sd in self.sds), self.transition)

    def held_in(self, chain: Chain) -> Chain:
        moves = np.reshape(self.transition, (-1, chain.states)) if self.transition else None
        return Chain(
            chain.transition if moves is None else rows_to_one(moves),
            np.array(self.means, float) if self.means else chain.means,
            np.array(self.sds, float) if self.sds else chain.sds,
        )

    def matched(self, start: Chain, rng: np.random.Generator) -> Chain:
        """A starting point, its states renumbered to rank as the given ones do."""
        if not self.states:
            return start
        order = rng.permutation(start.states)
        if self.means or self.sds:
            own = start.means if self.means else start.sds
            order[np.argsort(self.means or self.sds, kind="stable")] = np.argsort(own)
        return self.held_in(start.renumbered(order))
