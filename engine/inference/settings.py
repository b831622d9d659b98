"""What a user may choose about a fit. The defaults need no tuning."""

from dataclasses import dataclass
from typing import Literal

Method = Literal["auto", "linear-bayes"]
Scale = Literal["auto", "linear", "log"]
Presence = Literal["auto", "yes", "no"]


@dataclass(frozen=True)
class Baseline:
    """A known SARIMA spectrum that linear Bayes starts from, with statsmodels' signs."""

    ar: tuple[float, ...] = ()
    ma: tuple[float, ...] = ()
    seasonal_ar: tuple[float, ...] = ()
    seasonal_ma: tuple[float, ...] = ()
    differences: int = 0
    seasonal_differences: int = 0
    period: int = 12


@dataclass(frozen=True)
class FitSettings:
    """`smoothness`, `prior_size` and `baseline` set the prior of linear Bayes.

    There the j-th cosine coefficient has standard deviation prior_size · (1 - smoothness)^(j / 2).
    The default method averages over priors instead.
    """

    method: Method = "auto"
    scale: Scale = "auto"
    trend: Presence = "auto"
    season: Presence = "auto"
    seed: int = 0
    smoothness: float = 0.2
    prior_size: float = 1.0
    baseline: Baseline | None = None
    lower_bound: float | None = None  # of the series; None guesses it from the unit and the values
    upper_bound: float | None = None
    find_shocks: bool = True
