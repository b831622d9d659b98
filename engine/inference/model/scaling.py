"""Values without units: centred, divided by their step-to-step spread, and perhaps logged."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import FitError
from engine.inference.model.rows import Rows

# No value is taken as more precise than this share of the spread, so exact curves stay finite.
NOISE_FLOOR = 1e-5


def steady(numbers: Floats) -> Floats:
    """Drop the last bits, so that a change of units gives the very same numbers and draws."""
    return np.round(numbers * 2.0**26) / 2.0**26


def expected_sizes(means: Floats, variances: Floats | float) -> Floats:
    """The means of log-normal values, kept finite under the wildest of models."""
    return np.asarray(np.exp((means + variances / 2).clip(-300, 300)))


def can_be_logged(rows: Rows) -> bool:
    return bool(rows.values.min() > 0) and all(weights.min() >= 0 for weights in rows.filters)


def log_shift(rows: Rows) -> float | None:
    """The shift of the scale log(x + shift), which keeps zeros finite; None if it is no use."""
    if rows.values.min() < 0 or any(weights.min() < 0 for weights in rows.filters):
        return None
    per_step = rows.values / rows.masses
    low, high, mean = per_step.min(), per_step.max(), float(per_step.mean())
    # Over a narrow range the logarithm is a straight line, and not worth another search.
    return None if high <= 1.1 * low else 0.0 if low > 0 else mean / 20


@dataclass(frozen=True)
class Scaling:
    """x, or log(x + shift), is centre + spread · z. z's level has prior `level_variance`."""

    log: bool
    centre: float
    spread: float
    level_variance: float
    linear_spread: float
    shift: float = 0.0

    @classmethod
    def of(cls, rows: Rows, *, log: bool, shift: float = 0.0) -> "Scaling":
        carries_level = np.abs(rows.masses) > 1e-9
        per_step = rows.values / np.where(carries_level, rows.masses, 1)
        if log:
            per_step = np.log(per_step + shift)
        centre = float(np.median(_some(per_step[carries_level]))) if carries_level.any() else 0.0
        away = per_step - centre * carries_level
        reach = float(np.abs(away).max())
        if reach <= 1e-14 * abs(centre):
            raise FitError(
                "The series is constant, so it has no spectrum and sampling it more often would "
                "tell nothing new."
            )
        spread = reach * _spread(rows, away / reach)
        if log:
            spread = float(np.float32(spread))  # it has no units, and enters later sums
        level_variance = 2.0 ** np.ceil(np.log2(3 * np.mean((away / spread) ** 2)))
        linear_spread = cls.of(rows, log=False).spread if log else spread
        return cls(log, centre, spread, float(level_variance), linear_spread, shift)

    def values(self, rows: Rows) -> Floats:
        """Hz. On the log scale a total is taken as that of a level series."""
        if self.log:
            per_step = np.log(rows.values / rows.masses + self.shift)
            return steady(rows.masses * (per_step - self.centre) / self.spread)
        return steady((rows.values - rows.masses * self.centre) / self.spread)

    def slopes(self, rows: Rows) -> Floats:
        """The derivative of `values` in each value."""
        slopes = np.full(len(rows), 1 / self.spread)
        return slopes / (rows.values / rows.masses + self.shift) if self.log else slopes

    def log_jacobians(self, rows: Rows) -> Floats:
        """Relative to the linear scale; they make the two scales' evidence comparable."""
        return steady(np.log(self.slopes(rows) * self.linear_spread))

    def noise(self, rows: Rows) -> Floats:
        return steady(np.sqrt(rows.noise) * self.slopes(rows)) ** 2 + NOISE_FLOOR**2

    def unit(self, level: float) -> float:
        """How much x changes with z, where x is at this level."""
        return self.spread * (level + self.shift if self.log else 1)

    def restore(self, z: Floats) -> Floats:
        x = self.centre + self.spread * z
        return np.exp(x) - self.shift if self.log else x


def _some(values: Floats | Ints) -> Floats | Ints:
    """Enough for a quantile that only sets units."""
    return values[:: len(values) // 20_000 + 1]


def _spread(rows: Rows, per_step: Floats) -> float:
    """The sd of white noise with these changes, in the finest source that has enough of them."""
    best: tuple[float, float] | None = None
    for source in np.flatnonzero(np.bincount(rows.sources)):
        own = np.flatnonzero(rows.sources == source)[-100_000:]
        changes = np.diff(per_step[own])
        if len(changes) >= 2 and changes.any():
            # A few wild values, or a steady climb, must not set the units of the priors.
            away = np.abs(changes - np.median(_some(changes)))
            typical = np.sqrt(np.mean(np.minimum(away, 4 * np.quantile(_some(away), 0.9)) ** 2) / 2)
            size = typical if typical > 1e-9 * away.max() else away.std()
            interval = float(np.median(_some(np.diff(rows.ends[own]))))
            rank = interval if len(changes) >= 11 else 1e12 / len(changes)
            candidate = (rank, max(float(size), 1e-4 * float(np.abs(changes).mean())))
            best = min(best or candidate, candidate)
    return best[1] if best else float(np.sqrt(np.mean(per_step**2)))
