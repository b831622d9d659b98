"""An estimate with its interval."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engine.arrays import Floats
from engine.errors import MultirateError


@dataclass(frozen=True)
class Band:
    centre: Floats
    lower: Floats
    upper: Floats

    def shifted(self, by: Floats) -> Band:
        return Band(self.centre + by, self.lower + by, self.upper + by)


def tails(level: float) -> tuple[float, float]:
    """The probabilities at the two ends of a central interval."""
    if not 0 < level < 1:
        raise MultirateError(f"A band's level lies between 0 and 1, such as 0.9; {level} does not.")
    return (1 - level) / 2, (1 + level) / 2


def normal_band(mean: Floats, sd: Floats, level: float) -> Band:
    reach = NormalDist().inv_cdf(tails(level)[1]) * sd
    return Band(mean, mean - reach, mean + reach)


def conservative_band(mean: Floats, sd: Floats, level: float) -> Band:
    """Gauss's inequality: P(|x - mean| > k sd) <= 4 / (9 k²) for any symmetric one-peaked law."""
    outside = 2 * tails(level)[0]
    reach = (2 / (3 * outside**0.5) if outside <= 1 / 3 else 3**0.5 * level) * sd
    return Band(mean, mean - reach, mean + reach)


def band_of_draws(draws: Floats, level: float) -> Band:
    """The mean and the pointwise interval of equally weighted draws, one in each row."""
    lower, upper = np.quantile(draws, tails(level), axis=0, method="weibull")
    return Band(draws.mean(axis=0), lower, upper)


def simultaneous_band(draws: Floats, level: float) -> Band:
    """The pointwise band, stretched until that share of the draws lies inside it everywhere."""
    band, median = band_of_draws(draws, level), np.median(draws, axis=0)
    tiny = np.finfo(float).tiny
    below, above = np.maximum(median - band.lower, tiny), np.maximum(band.upper - median, tiny)
    reach = np.maximum((median - draws) / below, (draws - median) / above).max(axis=1)
    stretch = max(1.0, float(np.quantile(reach, level, method="higher")))
    return Band(band.centre, median - stretch * below, median + stretch * above)
