"""How the alias of an AR(2) peak fares in the mean log-likelihood as each part of a record grows.

After the supplement to Nason, Powell, Elliott and Smith (2017). The modulus and the innovation
variance are known, and the slow values come first.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.inference.likelihood.grid_likelihood import GridLikelihood
from engine.inference.likelihood.residual_rows import stated_rows
from engine.simulation.gaussian import gaussian_draws
from engine.simulation.plans import Plan
from engine.simulation.processes import SarmaProcess, require
from engine.spectra.arma import Arma
from engine.spectra.folding import aliases
from engine.work import Progress, Work, portion

FREQUENCIES = np.linspace(0, 0.5, 121)


@dataclass(frozen=True)
class FalsePeakSettings:
    sets: int = 500
    period: float = 12.0  # of the peak, in steps
    modulus: float = 0.9
    step: int = 2
    slow: int = 128
    fast_counts: tuple[int, ...] = (0, 10, 20, 40, 60)
    fast: int = 20
    slow_counts: tuple[int, ...] = (32, 64, 128, 256)
    seed: int = 0

    @property
    def peak(self) -> float:
        return 1 / self.period


@dataclass(frozen=True, eq=False)
class MeanCurve:
    slow: int
    fast: int
    log_likelihoods: Floats  # the mean at FREQUENCIES
    gap: float  # by which the highest false mode falls short of the true one; NaN if there is none
    trapped: float  # the share of data sets in which a false mode exists
    fooled: float  # the share in which the highest mode is a false one; ties count as half


def false_peak(settings: FalsePeakSettings) -> Work[tuple[list[MeanCurve], list[MeanCurve]]]:
    """The curves as the fast part grows, and as the slow part grows."""
    require(
        settings.sets >= 1 and settings.step >= 2, "Give 1 or more sets and a step of 2 or more."
    )
    require(settings.period > 2, "The cycle lasts more than 2 steps.")
    designs = [(settings.slow, fast) for fast in settings.fast_counts]
    designs += [(slow, settings.fast) for slow in settings.slow_counts]
    distinct, curves = list(dict.fromkeys(designs)), {}
    for i, design in enumerate(distinct):
        done = i / len(distinct), (i + 1) / len(distinct)
        curves[design] = yield from portion(_mean_curve(settings, *design), *done)
    ordered = [curves[design] for design in designs]
    return ordered[: len(settings.fast_counts)], ordered[len(settings.fast_counts) :]


def _mean_curve(settings: FalsePeakSettings, slow: int, fast: int) -> Work[MeanCurve]:
    process = SarmaProcess.with_peaks((settings.peak,), settings.modulus)
    plan, rng = Plan((slow, fast), (settings.step, 1)), np.random.default_rng(settings.seed)
    rows = stated_rows(plan.observe(np.zeros(plan.length), rng))
    models = Arma.of_peaks(FREQUENCIES[:, None], np.full((len(FREQUENCIES), 1), settings.modulus))
    log_likelihoods = np.empty((settings.sets, len(FREQUENCIES)))
    batch = max(1, 20_000 // plan.length)
    for first in range(0, settings.sets, batch):
        yield Progress(first / settings.sets, f"{slow:,} slow and {fast:,} fast values")
        count = min(batch, settings.sets - first)
        for i, series in enumerate(gaussian_draws(process.autocovariance, plan.length, rng, count)):
            log_likelihoods[first + i] = GridLikelihood(replace(rows, values=series[rows.ends]))(
                models, 1.0
            )

    every = aliases(np.array([settings.peak]), settings.step)
    nearest = every[np.abs(FREQUENCIES - every).argmin(axis=0), 0]
    true = np.isclose(nearest, settings.peak)
    curves = np.vstack([log_likelihoods.mean(axis=0), log_likelihoods])
    around = np.pad(curves, ((0, 0), (1, 1)), mode="reflect")
    modes = (curves > around[:, :-2]) & (curves >= around[:, 2:])
    gaps = curves[:, true].max(axis=1) - np.where(modes & ~true, curves, -np.inf).max(axis=1)
    fooled = np.mean(np.where(np.abs(gaps[1:]) < 1e-6, 0.5, gaps[1:] < 0))
    gap = round(float(gaps[0]), 6) if np.isfinite(gaps[0]) else np.nan
    return MeanCurve(slow, fast, curves[0], gap, float(np.isfinite(gaps[1:]).mean()), float(fooled))
