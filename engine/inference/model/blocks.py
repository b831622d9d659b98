"""Named columns of the design matrix X in g(x) = Xβ + u, with their prior."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from engine.arrays import Floats, Ints

Role = Literal["trend", "season", "shock", "calendar", "indicator"]


@dataclass(frozen=True, eq=False)
class Block:
    """The coefficients are independent and normal, with variances size · shape.

    The evidence chooses the size and one of the `shapes`, and may leave the block out.
    """

    name: str
    role: Role
    columns: Callable[[Ints], Floats]  # any base steps, to (steps, columns) values near 1 in size
    shapes: Floats  # (shapes, columns) relative prior variances
    log_odds: float = 0.0  # the prior's, for keeping the block
