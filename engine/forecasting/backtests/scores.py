"""Errors and coverage of several methods on the same held-out values."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.arrays import Floats
from engine.band import Band

FIT = "The fit"
LEVEL = 0.9
DRAWS = 32  # of a fit under test. All of them take three times as long, and move its error by 1%
FALSE_ALARM = 0.05


@dataclass(frozen=True)
class Score:
    name: str
    band: Band
    error: float  # mean absolute
    root_mean_square: float
    coverage: float  # NaN for a method with no band
    errors: Floats  # by column
    coverages: Floats
    row_errors: Floats


@dataclass(frozen=True)
class Scores:
    """Of (rows, columns) values, in which NaN is a gap. The least error comes first."""

    actual: Floats
    ranked: tuple[Score, ...]
    failed: tuple[str, ...]  # methods that missed a forecast, and so cannot be compared
    apart: float  # the rows' worth that do not overlap

    @classmethod
    def of(
        cls,
        actual: Floats,
        bands: dict[str, Band],
        apart: float = np.inf,
        limits: tuple[Floats, Floats] | None = None,
    ) -> Scores:
        """A forecast beyond the `limits` of measurement counts as at them, like a value."""
        whole = {n: b for n, b in bands.items() if n == FIT or np.isfinite(b.centre).all()}
        scores = [_score(actual, name, band, limits) for name, band in whole.items()]
        scores.sort(key=lambda score: score.error)
        failed = tuple(name for name in bands if name not in whole)
        return cls(actual, tuple(scores), failed, min(apart, len(actual)))

    @property
    def count(self) -> int:
        return int(np.isfinite(self.actual).sum())

    @property
    def fit(self) -> Score:
        return next(score for score in self.ranked if score.name == FIT)

    @property
    def best_rival(self) -> Score:
        return next(score for score in self.ranked if score.name != FIT)

    @property
    def winner(self) -> Score | None:
        """The method that beats every other beyond chance."""
        best, *others = self.ranked
        return best if all(self.beats(best, other) for other in others) else None

    def beats(self, one: Score, other: Score) -> bool:
        """Diebold and Mariano's test over rows, which count for less where they are alike."""
        gains = other.row_errors - one.row_errors
        away = gains - gains.mean()
        alike = max(0.0, float(away[1:] @ away[:-1] / (away @ away))) if away.any() else 0.0
        rows = min(self.apart, len(gains) * (1 - alike) / (1 + alike))
        if rows < 2.5 or one.error >= other.error:
            return False
        needed = special.stdtrit(rows - 1, 1 - FALSE_ALARM / 2) * gains.std(ddof=1) / rows**0.5
        return bool(gains.mean() > needed)


def _score(actual: Floats, name: str, band: Band, limits: tuple[Floats, Floats] | None) -> Score:
    seen = ~np.isnan(actual)

    def mean(values: Floats, axis: int | None = None) -> Floats:
        counts = seen.sum(axis)
        return np.asarray(np.where(seen, values, 0).sum(axis) / np.where(counts, counts, np.nan))

    edges = band.centre, band.lower, band.upper
    centre, lower, upper = np.clip(edges, *limits) if limits else edges
    misses = np.abs(actual - centre)
    inside = np.where(np.isnan(lower), np.nan, (lower <= actual) & (actual <= upper))
    return Score(
        name,
        band,
        float(mean(misses)),
        float(np.sqrt(mean(misses**2))),
        float(mean(inside)),
        mean(misses, 0),
        mean(inside, 0),
        mean(misses, 1),
    )
