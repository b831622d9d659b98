"""Ways to run a trial: when its samples are taken."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Ints
from engine.decisions.goal import Sampling

Style = Literal["burst", "staggered", "wait"]
_MOST_BURSTS = 3


@dataclass(frozen=True)
class Design:
    """A trial, given the `current` interval.

    burst: sample at the faster `sampling` throughout.
    staggered: keep the current samples and add one after each, at a delay that takes turns
        at 1, 2, 4, … faster intervals. A total or mean is split in two at that moment.
    wait: stay at the current rate for a while, where the alternative is to slow down now.
    """

    style: Style
    sampling: Sampling
    current: int

    @property
    def delays(self) -> Ints:
        interval = self.sampling.interval
        return interval * 2 ** np.arange(int(np.ceil(np.log2(self.current / interval))))

    def ends(self, count: int) -> Ints:
        """The steps, counted from the trial's start, at which its first samples end."""
        interval = self.sampling.interval
        if self.style != "staggered":
            return interval * np.arange(1, count + 1)
        starts = self.current * np.arange(count)
        pairs = np.column_stack([starts + np.resize(self.delays, count), starts + self.current])
        return pairs.ravel()[:count]

    def widths(self, ends: Ints) -> Ints:
        return np.ones_like(ends) if self.sampling.kind == "point" else np.diff(ends, prepend=0)


def designs_for(samplings: Sequence[Sampling], current: int) -> tuple[Design, ...]:
    """The trials worth comparing. `samplings` runs from fastest to slowest."""
    faster = [sampling for sampling in samplings if sampling.interval < current]
    spread = np.unique(np.linspace(0, len(faster) - 1, min(len(faster), _MOST_BURSTS)).round())
    designs = [Design("burst", faster[int(index)], current) for index in spread]
    # At twice the current rate or less, one extra sample in each gap is the burst itself.
    if faster and 2 * faster[0].interval < current:
        designs.append(Design("staggered", faster[0], current))
    if samplings[-1].interval > current:
        designs.append(Design("wait", samplings[len(faster)], current))
    return tuple(designs)
