"""Errors and coverage of several methods on the same held-out values."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.band import Band

FIT = "The fit"
LEVEL = 0.9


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

    @classmethod
    def of(cls, actual: Floats, bands: dict[str, Band]) -> "Scores":
        whole = {n: b for n, b in bands.items() if n == FIT or np.isfinite(b.centre).all()}
        scores = sorted((_score(actual, *item) for item in whole.items()), key=lambda s: s.error)
        return cls(actual, tuple(scores), tuple(name for name in bands if name not in whole))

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
    def decisive(self) -> bool:
        """Whether the fit and its best rival differ by two standard errors, taken over rows."""
        gaps = self.fit.row_errors - self.best_rival.row_errors
        return len(gaps) > 2 and bool(abs(gaps.mean()) > 2 * gaps.std(ddof=1) / len(gaps) ** 0.5)


def _score(actual: Floats, name: str, band: Band) -> Score:
    seen = ~np.isnan(actual)

    def mean(values: Floats, axis: int | None = None) -> Floats:
        counts = seen.sum(axis)
        return np.asarray(np.where(seen, values, 0).sum(axis) / np.where(counts, counts, np.nan))

    misses = np.abs(actual - band.centre)
    inside = np.where(np.isnan(band.lower), np.nan, (band.lower <= actual) & (actual <= band.upper))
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
