"""Sets the families' prior weights: python -m benchmarks.calibration [REPEATS]

Records are drawn from spectra of many shapes and fitted once. Other weights only reweigh each fit's
draws, so they can be searched for the least error of the log-spectrum and for honest bands. The
search stays near the present weights, where that reweighing is accurate. Repeat it to go on.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize

from benchmarks.fit import DESIGNS, FREQUENCIES, SHAPES, simulated
from engine import fit
from engine.arrays import Floats, Ints
from engine.inference.model.catalogue import Catalogue
from engine.inference.model.process import Model
from engine.spectra.sarma import sarma_log_density

Shape = Callable[[Floats, np.random.Generator], Floats]
_CAUTION = 0.003  # the cost of changing a log weight by 1
_COVERAGE = 8.0  # the cost of a shape's squared shortfall from 0.88


def _peak(w: Floats, random: np.random.Generator, low: float = 0.7) -> Floats:
    modulus, angle = random.uniform(low, 0.96), np.pi * random.random()
    return sarma_log_density(w, (2 * modulus * np.cos(angle), -(modulus**2)))


def _cosines(w: Floats, random: np.random.Generator, sds: ArrayLike) -> Floats:
    waves = np.cos(2 * np.pi * np.outer(np.arange(1, np.size(sds) + 1), w))
    return np.asarray(random.normal(size=np.size(sds)) * np.asarray(sds) @ waves)


def _signed(random: np.random.Generator, low: float, high: float) -> float:
    return float(random.choice([-1, 1]) * random.uniform(low, high))


ALL_SHAPES: dict[str, Shape] = {
    name: lambda w, r, shape=shape: shape(w, r.random()) for name, shape in SHAPES.items()
} | {
    "peak": _peak,
    "two peaks": lambda w, r: _peak(w, r) + _peak(w, r),
    "peak in noise": lambda w, r: np.logaddexp(_peak(w, r, 0.85), r.uniform(-1, 1.5)),
    "notch": lambda w, r: -_peak(w, r, 0.5),
    "red": lambda w, r: sarma_log_density(w, (r.uniform(0.3, 0.95),), (r.uniform(-0.5, 0.7),)),
    "red in noise": lambda w, r: np.logaddexp(sarma_log_density(w, (r.uniform(0.8, 0.97),)), 0.5),
    "first order": lambda w, r: sarma_log_density(w, (_signed(r, 0.1, 0.9),)),
    "seasonal": lambda w, r: sarma_log_density(
        w, (r.uniform(-0.3, 0.7),), (), (r.uniform(0.4, 0.85),), (), 12
    ),
    "smooth": lambda w, r: _cosines(w, r, r.uniform(0.5, 0.8) ** np.arange(12)),
    "rough": lambda w, r: _cosines(
        w, r, r.uniform(0.5, 1) * r.uniform(0.85, 0.95) ** np.arange(30)
    ),
    "jagged": lambda w, r: _cosines(w, r, 1.3 / np.arange(1, 41) ** r.uniform(0.6, 1)),
    "band": lambda w, r: np.where(np.abs(w - r.uniform(0.1, 0.4)) < r.uniform(0.04, 0.12), 2.0, 0),
}


@dataclass(frozen=True)
class Case:
    families: Ints  # those that have draws; -1 stands for any with a trend or season
    counts: Floats
    means: Floats  # (families, frequencies) errors of log f
    below: Floats  # the share of each family's draws under the truth


def cases(repeats: int, seed: int = 1000) -> list[list[Case]]:
    """A list for each shape and design."""
    places = {family: k for k, family in enumerate(Catalogue(period=12).weights(False))}
    random, grid, groups = np.random.default_rng(seed), np.arange(4097) / 8192.0, list[list[Case]]()
    for shape in ALL_SHAPES.values():
        for design in DESIGNS:
            groups.append([])
            for _ in range(repeats):
                truth = shape(grid, random)
                result = fit(simulated(truth, design, random)[0], scale="linear")
                errors = result.log_spectrum_draws(FREQUENCIES) - np.interp(
                    FREQUENCIES, grid, truth
                )
                models = [g.model for g in result.groups if isinstance(g.model, Model)]
                own = [-1 if m.structure.terms else places.get(m.family, -1) for m in models]
                drawn = np.repeat(own, [len(group) for group in result.groups])
                families, counts = np.unique(drawn, return_counts=True)
                shares = (drawn == families[:, None]) / counts[:, None]
                groups[-1].append(
                    Case(families, counts.astype(float), shares @ errors, shares @ (errors < 0))
                )
    return groups


def scores(groups: list[list[Case]], changes: Floats) -> tuple[Floats, Floats]:
    """Each group's error and coverage, when the log weights change by so much."""
    factors, found = np.exp(np.append(changes, 0)), []
    for case in (case for group in groups for case in group):
        weights = case.counts * factors[case.families]
        weights /= weights.sum()
        inside = 1 / (1 + np.exp((np.abs(weights @ case.below - 0.5) - 0.45) / 0.005))
        found.append((np.mean((weights @ case.means) ** 2), inside.mean()))
    errors, coverage = np.reshape(found, (len(groups), -1, 2)).mean(axis=1).T
    return errors, coverage


def calibrated(groups: list[list[Case]], weights: Floats) -> Floats:
    """The changes in log weights. Their sum stays the same, and so do the odds of a structure."""

    def balanced(changes: Floats) -> Floats:
        return np.asarray(changes - np.log(np.average(np.exp(changes), weights=weights)))

    def loss(changes: Floats) -> float:
        errors, coverage = scores(groups, balanced(changes))
        shortfall = np.mean((0.88 - coverage).clip(min=0) ** 2)
        return float(np.log(errors).mean() + _COVERAGE * shortfall + _CAUTION * changes @ changes)

    found = optimize.minimize(loss, 0 * weights, method="L-BFGS-B", options={"maxiter": 12})
    return balanced(found.x)


def main() -> None:
    groups, weights = (
        cases(int(sys.argv[1]) if sys.argv[1:] else 12),
        Catalogue(period=12).weights(False),
    )
    changes = calibrated(groups, np.array(list(weights.values())))
    for (family, weight), change in zip(weights.items(), changes, strict=True):
        print(f"{weight:5.2f} to {weight * np.exp(change):5.2f}  {family}")
    for name, own in ("Now", 0 * changes), ("Then", changes):
        errors, coverage = scores(groups, own)
        error = np.exp(np.log(errors).mean())
        print(
            f"{name}: error {error:.4f}, coverage {coverage.mean():.3f}, worst {coverage.min():.3f}"
        )


if __name__ == "__main__":
    main()
