"""What a user may choose about exploring, forecasting and the models. Plain values only."""

from dataclasses import dataclass
from typing import Literal

Smoother = Literal["none", "centred", "trailing", "exponential", "median"]
Structure = Literal["level", "trend", "custom"]


@dataclass(frozen=True)
class Preparation:
    """Which rate of the record a tool sees, and how it is transformed."""

    interval: str = ""  # a length of time; the rate nearest to it is used
    log: bool = False
    deseason: bool = False
    lag: str = ""  # a length of time over which to take differences, such as "1 year"
    difference: bool = False
    detrend: bool = False


@dataclass(frozen=True)
class Prior:
    """Strengths are in values' worth. What is None is taken from the data.

    With s the guessed standard deviation: mean ~ N(mean, s² / strength), the effect of one
    standard deviation of each regressor ~ N(0, s² / slope_strength), and the variance is
    inverse-gamma(sd_strength / 2, sd_strength · s² / 2), or s² itself if `sd_known`.
    """

    mean: float | None = None
    strength: float = 0.001
    slope_strength: float = 0.001
    sd: float | None = None
    sd_strength: float = 0.001
    sd_known: bool = False


@dataclass(frozen=True)
class StateSpaceSettings:
    """x = Φx + w and y = level + Ax + v at the base step. What is empty or None is estimated.

    `transition` (Φ, row by row), `design` (A) and `level` belong to the custom structure. There an
    estimated Φ is an autoregression in companion form, and an estimated level needs a stable Φ.
    `state_sds` are the standard deviations of the parts of w, and `noise_sd` is that of v.
    With `season`, y also holds a fixed pattern for each season that the values show.
    """

    structure: Structure = "level"
    transition: tuple[float, ...] = ()
    design: tuple[float, ...] = (1.0,)
    level: float | None = None
    state_sds: tuple[float, ...] = ()
    noise_sd: float | None = None
    season: bool = True
