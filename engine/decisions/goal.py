"""What the samples are for, and how they are taken. All intervals are in base steps."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal

import numpy as np

from engine.arrays import Floats
from engine.errors import MultirateError

ValueKind = Literal["point", "sum", "mean"]

# A year of hourly steps fits. The frequency grid grows in proportion to the interval or lead.
LONGEST_INTERVAL = 10_000
LONGEST_DUE_INTERVAL = 120_000


def whole_steps(value: float, name: str, least: int = 1, most: int = LONGEST_INTERVAL) -> int:
    if not isinstance(value, Real) or not least <= value < np.inf or value != int(value):
        raise MultirateError(
            f"The {name} is a whole number of base steps, {least} or more; {value} is not."
        )
    if value > most:
        raise MultirateError(
            f"The {name} spans {int(value):,} base steps, and at most {most:,} can be handled. "
            "Choose a shorter one, or a coarser base step."
        )
    return int(value)


@dataclass(frozen=True)
class Measure:
    """A reading every `interval` steps, or the total or mean of those steps."""

    interval: int
    kind: ValueKind = "point"

    def __post_init__(self) -> None:
        if self.kind not in ("point", "sum", "mean"):
            raise MultirateError(f'A kind is "point", "sum" or "mean"; "{self.kind}" is not.')

    @property
    def width(self) -> int:
        return 1 if self.kind == "point" else self.interval

    def gain(self, frequencies: Floats) -> Floats:
        """The filter's real gain, about the middle of the steps that it covers."""
        mean = np.sinc(self.width * frequencies) / np.sinc(frequencies)
        return mean * self.width if self.kind == "sum" else mean


@dataclass(frozen=True)
class Sampling(Measure):
    """`noise` is the variance of each sample's measurement and rounding error.

    A sample is published `delay` steps after it is taken.
    """

    noise: float = 0.0
    delay: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "interval", whole_steps(self.interval, "sampling interval"))


@dataclass(frozen=True)
class Goal(Measure):
    """The due values, each estimated from the samples taken up to `lead` steps before it ends.

    A lead of 0 estimates a period as it closes. None reconstructs, from later samples too.
    `scale` multiplies the due values.
    """

    lead: int | None = 1
    scale: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        interval = whole_steps(self.interval, "due interval", most=LONGEST_DUE_INTERVAL)
        object.__setattr__(self, "interval", interval)
        if self.lead is not None:
            object.__setattr__(self, "lead", whole_steps(self.lead, "lead", least=0))

    def is_read_off(self, sampling: Measure) -> bool:
        """Whether the samples simply are the due values, or add up to them."""
        alike = sampling.interval == 1 or (sampling.kind == "point") == (self.kind == "point")
        return not self.lead and alike and self.interval % sampling.interval == 0
