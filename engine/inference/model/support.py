"""The values that a series can take: its bounds, and whether it comes in whole counts."""

import re
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.errors import FitError
from engine.inference.model import priors
from engine.inference.model.rows import Rows
from engine.inference.settings import FitSettings
from engine.records.record import Record

_PERCENT = re.compile(r"%|\bper ?cent(age)?\b|\bpct\b", re.I)
_CHANGE = re.compile(r"change|growth|return|inflation|saturation|\bsat\b|gdp", re.I)
_FRACTION = re.compile(r"\b(share|fraction|proportion|probability)\b", re.I)


@dataclass(frozen=True)
class Support:
    """Of one step's value. The latent series runs on past a bound that is `reached`."""

    lower: float = -np.inf
    upper: float = np.inf
    reached: bool = False  # some value lies on a bound, so the bound has a probability of its own
    count: float = 0.0  # the unit of a series that comes in whole counts from `lower`

    @classmethod
    def of(cls, record: Record, rows: Rows, settings: FitSettings) -> Support:
        """What the user has set, and otherwise what the unit and the values suggest."""
        averages = all(weights.min() >= 0 for weights in rows.filters)
        values = rows.per_step
        low, high = float(values.min()), float(values.max())
        lower, upper = -np.inf, np.inf
        if settings.scale != "linear" and averages:
            lower, upper = 0.0 if low >= 0 else lower, _upper_bound(record, rows)
        lower = lower if settings.lower_bound is None else settings.lower_bound
        upper = upper if settings.upper_bound is None else settings.upper_bound
        if not lower < upper:
            raise FitError(f"The lower bound, {lower:g}, must lie under the upper, {upper:g}.")
        if not averages:
            return cls()
        slack = 1e-12 * max(abs(low), abs(high))
        if low < lower - slack or high > upper + slack:
            raise FitError(
                f"The values run from {low:g} to {high:g}, which is outside the bounds that are "
                "set. Widen the bounds, or exclude the values that are mistakes."
            )
        measured = values[rows.censored == 0]
        on_lower, on_upper = np.any(measured <= lower), np.any(measured >= upper - slack)
        unit = _count(rows, lower) if on_lower and rows.widths.max() == 1 else 0.0
        return cls(lower, upper, bool(on_lower or on_upper), unit)

    def whole(self, x: Floats) -> Floats:
        return (
            self.lower + self.count * np.round((x - self.lower) / self.count) if self.count else x
        )

    def snap(self, x: Floats) -> Floats:
        """The value that is seen where the latent series is x."""
        return self.whole(x).clip(self.lower, self.upper)


def _upper_bound(record: Record, rows: Rows) -> float:
    values = rows.per_step
    words, high = f"{record.name} {record.unit}".replace("_", " "), values.max()
    if values.min() >= 0 and all(source.kind != "sum" for source in record.active):
        if _PERCENT.search(words) and not _CHANGE.search(words) and high <= 100:
            return 100.0
        if _FRACTION.search(words) and high <= 1:
            return 1.0
    # A sensor that saturates comes back to its maximum more often than to the values under it.
    top = values == high
    visits = np.count_nonzero(top[1:] & ~top[:-1])
    if visits >= 3 and top.mean() >= priors.PILE_UP and not top.all():
        under = np.count_nonzero(values == values[~top].max())
        # Counts would have shown a 2 among so many ones, so these values say yes or no.
        binary = np.all(top | (values == 0)) and top.sum() * top.mean() / 2 > priors.MISSING_TWOS
        if (top.sum() > 2 * under + 2 or binary) and not np.any(rows.censored[top] > 0):
            return float(high)
    return np.inf


def _count(rows: Rows, lower: float) -> float:
    above = rows.values - lower
    # Two levels are too few to show a resolution.
    unit = float(rows.resolutions.max()) or (above.max() if len(np.unique(above)) == 2 else 0.0)
    return unit if np.median(above) < priors.COUNT_LEVELS * unit else 0.0
