"""The transform g on whose scale the series is Gaussian, and the scaling that frees it of units."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.arrays import Floats, Ints
from engine.errors import FitError
from engine.inference.model import priors
from engine.inference.model.rows import Rows
from engine.inference.model.support import Support
from engine.inference.settings import Scale

_POWER_NAMES = {1.0: "linear", 0.5: "square root", 0.25: "fourth root", 0.0: "log"}
_HERMITE = np.polynomial.hermite_e.hermegauss(7)
_AT_ONCE = 200_000  # evaluations, which then stay in the cache
_LEAST_SD = 1e-8  # over which a slope still stands clear of rounding error


@dataclass(frozen=True)
class Power:
    """(x - origin)^power, or its log at power 0. Below the origin a root keeps its sign."""

    power: float = 1.0
    origin: float = 0.0

    @property
    def name(self) -> str:
        return _POWER_NAMES[self.power]

    def forward(self, x: Floats) -> Floats:
        if self.power == 1:
            return x
        above = x - self.origin
        if self.power:
            return np.asarray(np.copysign(np.abs(above) ** self.power, above))
        return np.log(above, where=above > 0, out=np.full(above.shape, -np.inf))

    def inverse(self, y: Floats) -> Floats:
        if self.power == 1:
            return y
        if not self.power:
            return self.origin + np.exp(np.minimum(y, 690))
        squares = y * y
        return self.origin + np.copysign(squares if self.power == 0.5 else squares * squares, y)

    def slope(self, x: Floats) -> Floats:
        if self.power == 1:
            return np.ones(x.shape)
        return np.asarray((self.power or 1) * (x - self.origin) ** (self.power - 1))


@dataclass(frozen=True)
class Logit:
    lower: float
    upper: float
    name = "logit"
    power = None

    def forward(self, x: Floats) -> Floats:
        return np.asarray(special.logit(((x - self.lower) / (self.upper - self.lower)).clip(0, 1)))

    def inverse(self, y: Floats) -> Floats:
        return np.asarray(self.lower + (self.upper - self.lower) * special.expit(y))

    def slope(self, x: Floats) -> Floats:
        return 1 / (x - self.lower) + 1 / (self.upper - x)


Transform = Power | Logit
LINEAR = Power()


def transforms(rows: Rows, support: Support, scale: Scale) -> list[Transform]:
    """The candidates, the linear one first unless the user has chosen the log."""
    values = rows.per_step
    if scale == "log":
        if values.min() <= 0 or any(weights.min() < 0 for weights in rows.filters):
            raise FitError("The log scale needs values above zero. Choose the linear scale.")
        return [Power(0.0)]
    if scale == "linear" or not np.isfinite(support.lower):
        return [LINEAR]
    above = values - support.lower
    shift = priors.LOG_SHIFT * float(above.mean()) if above.min() <= 0 else 0.0
    found: list[Transform] = [LINEAR]
    if np.isfinite(support.upper):
        below = support.upper - values
        room = priors.LOG_SHIFT * float(below.mean()) if below.min() <= 0 else 0.0
        return [*found, Logit(support.lower - shift, support.upper + room)]
    return found + [
        Power(power, support.lower - (0 if power else shift))
        for power, ratio in priors.TRANSFORM_RANGES.items()
        if above.max() > ratio * above.min(where=above > 0, initial=np.inf)
    ]


def steady(numbers: Floats) -> Floats:
    """Drop the last bits, so that a change of units gives the very same numbers and draws."""
    return np.round(numbers * 2.0**26) / 2.0**26


@dataclass(frozen=True)
class Moments:
    """Of x = h(z) for normal z. `slope` is the mean of h′, and so that of x's regression on z."""

    mean: Floats
    slope: Floats
    sd: Floats


@dataclass(frozen=True)
class Scaling:
    """g(x) = centre + spread · z. The level of z has prior variance `level_variance`."""

    transform: Transform = LINEAR
    support: Support = Support()  # noqa: RUF009
    centre: float = 0.0
    spread: float = 1.0
    level_variance: float = 0.0

    @classmethod
    def of(cls, rows: Rows, transform: Transform, support: Support) -> Scaling:
        carries_level = np.abs(rows.masses) > 1e-9
        values = transform.forward(rows.per_step)
        centre = float(np.median(_some(values[carries_level]))) if carries_level.any() else 0.0
        away = values - centre * carries_level
        reach = float(np.abs(away).max())
        if reach <= 1e-14 * abs(centre):
            raise FitError(
                "The series is constant, so it has no spectrum and sampling it more often would "
                "tell nothing new."
            )
        spread = reach * _spread(rows, away / reach)
        sizes = np.abs(_some(away)) / spread
        # A wild value must not widen the prior of the level. A level beyond a bound is far off.
        squares = np.minimum(sizes, 10 * np.quantile(sizes, 0.9) + 10) ** 2
        variance = max(3 * squares.mean(), 1e-3) * (10 if support.reached else 1)
        return cls(transform, support, centre, spread, float(2 ** np.ceil(np.log2(variance))))

    @property
    def linear(self) -> bool:
        return self.transform.power == 1

    def forward(self, x: Floats) -> Floats:
        return (self.transform.forward(x) - self.centre) / self.spread

    def inverse(self, z: Floats) -> Floats:
        """The latent series in data units, which may run past the bounds."""
        return self.transform.inverse(self.centre + self.spread * z)

    def restore(self, z: Floats) -> Floats:
        return self.support.snap(self.inverse(z))

    def slope(self, x: Floats) -> Floats:
        return self.transform.slope(x) / self.spread

    def of_rows(self, rows: Rows, values: Floats) -> Floats:
        """Hz for rows with these values, each as if the series were level over its steps."""
        if self.linear:
            return (values - rows.masses * self.centre) / self.spread
        return rows.masses * self.forward(values / rows.masses)

    def moments(self, mean: Floats, sd: Floats) -> Moments:
        """By quadrature: Gauss and Hermite's, or a fine even one where a bound puts a kink in h."""
        if self.support.reached:
            nodes = np.linspace(-4.2, 4.2, 57)
            weights = np.exp(-(nodes**2) / 2)
        else:
            nodes, weights = _HERMITE
        weights, sd = weights / weights.sum(), np.maximum(sd, _LEAST_SD)
        if self.transform.power == 0:
            sd = np.minimum(sd, priors.WIDEST_LOG / self.spread)
        result = np.empty((3, len(mean)))
        for first in range(0, len(mean), many := _AT_ONCE // len(nodes)):
            part = slice(first, first + many)
            x = self.restore(mean[part, None] + sd[part, None] * nodes)
            result[0, part] = x @ weights
            x -= result[0, part, None]
            result[1, part] = x @ (weights * nodes) / sd[part]
            size = np.abs(x[:, [0, -1]]).max(axis=1) + 1e-300
            result[2, part] = size * np.sqrt((x / size[:, None]) ** 2 @ weights)
        return Moments(*result)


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
            size = typical if typical > 1e-12 * away.max() else away.std()
            interval = float(np.median(_some(np.diff(rows.ends[own]))))
            rank = interval if len(changes) >= 11 else 1e12 / len(changes)
            climb = abs(float(np.median(_some(changes))))
            candidate = (rank, max(float(size), 0.05 * climb))
            best = min(best or candidate, candidate)
    return best[1] if best else float(np.sqrt(np.mean(per_step**2)))
