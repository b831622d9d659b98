"""The models whose likelihood can be drawn, by parameters that a person can read."""

from dataclasses import dataclass
from math import comb

import numpy as np

from engine.arrays import Floats
from engine.spectra.aliasing import assignments
from engine.spectra.arma import Arma, stationary
from engine.spectra.folding import aliases
from engine.spectra.sarma import Sarma

_MOST_ALIASES = 60  # no grid tells more apart


@dataclass(frozen=True)
class Parameter:
    name: str
    low: float
    high: float
    frequency: bool = False


@dataclass(frozen=True)
class Peaks:
    """AR(2m) by its roots: the m peak frequencies, then their m moduli."""

    count: int = 1

    @property
    def name(self) -> str:
        return f"AR({2 * self.count})"

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        tags = [f" {i + 1}" if self.count > 1 else "" for i in range(self.count)]
        # Two roots that meet near the unit circle cost the filter too many digits.
        sharpest = 0.99 if self.count == 1 else 0.98
        return (
            *(Parameter(f"Peak frequency{tag}", 0.0, 0.5, frequency=True) for tag in tags),
            *(Parameter(f"Modulus{tag}", 0.1, sharpest) for tag in tags),
        )

    def arma(self, points: Floats) -> Arma:
        return Arma.of_peaks(points[:, : self.count], points[:, self.count :])

    def peaks(self, points: Floats) -> Floats:
        return points[:, : self.count]

    def images(self, point: Floats, step: int) -> Floats:
        """The K^m points with each peak moved to one of its aliases."""
        every = aliases(point[: self.count], step)[:_MOST_ALIASES]
        holders = np.array(list(assignments([range(len(every))] * self.count)))[:, :, 0]
        moved = every[holders, np.arange(self.count)]
        return np.hstack([moved, np.tile(point[self.count :], (len(moved), 1))])

    def spread(self, count: int, modulus: float) -> Floats:
        """Points all over the parameter space."""
        frequencies = np.random.default_rng(0).uniform(0, 0.5, (count, self.count))
        return np.hstack([frequencies, np.full(frequencies.shape, modulus)])


@dataclass(frozen=True)
class Coefficients:
    """SARMA by its coefficients, with statsmodels' signs. Only invertible models count."""

    family: Sarma

    @property
    def name(self) -> str:
        return self.family.name

    @property
    def _orders(self) -> dict[str, int]:
        f = self.family
        return {"AR": f.ar, "MA": f.ma, "Seasonal AR": f.seasonal_ar, "Seasonal MA": f.seasonal_ma}

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """Coefficient k of a stable polynomial of order p is at most C(p, k) in size."""
        return tuple(
            Parameter(f"{name} coefficient {k}", -0.995 * comb(order, k), 0.995 * comb(order, k))
            for name, order in self._orders.items()
            for k in range(1, order + 1)
        )

    def arma(self, points: Floats) -> Arma:
        parts = np.split(points, np.cumsum(list(self._orders.values()))[:3], axis=1)
        ar, ma, seasonal_ar, seasonal_ma = parts
        models = Arma.seasonal(ar, ma, seasonal_ar, seasonal_ma, self.family.period)
        invertible = stationary(-ma) & stationary(-seasonal_ma)
        return Arma(models.ar, np.where(invertible[:, None], models.ma, np.nan))

    def peaks(self, points: Floats) -> Floats:
        grid = np.linspace(0, 0.5, 513)
        return np.asarray(grid[self.arma(points).log_density(grid).argmax(axis=1), None])

    def images(self, point: Floats, step: int) -> Floats:
        """At an even step, changing the sign of every odd lag gives the mirror image of f."""
        return np.array([point] if step % 2 else [point, self.family.mirror(point)])

    def spread(self, count: int, modulus: float) -> Floats:
        theta = np.random.default_rng(0).standard_normal((count, self.family.size))
        return np.hstack(self.family.coefficients(theta))


SurfaceModel = Peaks | Coefficients
