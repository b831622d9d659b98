"""Named columns of the design matrix X in g(x) = Xβ + u, with their prior."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints

Role = Literal["trend", "season", "hidden season", "shock", "one-off", "calendar", "indicator"]

STEPS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class Block:
    """The coefficients are independent and normal, with these `means` and variances size · shape.

    The evidence chooses the size, unless it is given, and one of the `shapes`. It may leave the
    block out, unless `log_odds` is infinite.
    """

    name: str
    role: Role
    columns: Callable[[Ints], Floats]  # any base steps, to (steps, columns) values near 1 in size
    shapes: Floats  # (shapes, columns) relative prior variances
    log_odds: float = 0.0  # the prior's, for keeping the block
    size: float | None = None
    means: Floats | None = None  # None for zeros
    least_size: float = 0.0
    unseen: int = 0  # its last columns that are only doubt between the values, which never see them
    blend: float = 0.0  # if not 0, the shapes are averaged by their evidence to this power

    def __len__(self) -> int:
        return int(self.shapes.shape[1])

    def effect(self, steps: Ints, coefficients: Floats) -> Floats:
        parts = np.array_split(steps, len(steps) // STEPS_AT_ONCE + 1)
        return np.concatenate([self.columns(part) @ coefficients for part in parts])


Choices = tuple[tuple[Block, ...], ...]  # of each inner tuple, at most one block is used
