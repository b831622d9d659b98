"""A linear Bayes estimate as posterior draws, so that it predicts and advises like any fit."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from engine.arrays import Floats
from engine.inference.fitting.annealing import paired_scores
from engine.inference.fitting.linear_bayes import LinearBayes
from engine.inference.likelihood.dataset import Dataset
from engine.inference.likelihood.windows import lay_out
from engine.inference.model.components import Structure
from engine.inference.model.design import Coefficients
from engine.inference.model.observations import Observations, unlike_rows
from engine.inference.model.priors import DRAWS
from engine.inference.model.rows import Rows
from engine.inference.model.transforms import Scaling
from engine.inference.posterior.draws import Draws
from engine.records.record import Record
from engine.spectra.cosine import cosine_basis


@dataclass(frozen=True, eq=False)
class _Adjusted:
    """θ is the standardised departure from the estimate; `shift` takes log f to scaled units."""

    estimate: LinearBayes
    shift: float
    name = "linear Bayes"
    structure = Structure(())

    def log_density(self, theta: Floats, frequencies: Floats) -> Floats:
        basis = cosine_basis(theta.shape[1] - 1, frequencies)
        return (
            self.shift + self.estimate.moments(frequencies)[0] + theta @ self.estimate.root @ basis
        )

    def autocovariance(self, theta: Floats, lags: int, keep: Floats | float = 1.0) -> Floats:
        reach = 16 * theta.shape[1]
        if self.estimate.baseline:
            reach = max(reach, lags, min(8 * self.estimate.length, 1 << 14))
        reach = fft.next_fast_len(reach, real=True)
        gamma = np.zeros((len(theta), lags))
        density = np.exp(self.log_density(theta, np.linspace(0, 0.5, reach + 1)))
        gamma[:, :reach] = fft.irfft(density)[:, : min(lags, reach)]
        return gamma * keep


def logged(record: Record) -> Record:
    """The record with each value as a total or mean of the logs of its steps."""
    sources = []
    for source in record.active:
        masses = Rows.all_of(replace(record, sources=(source,))).masses
        values = masses * np.log(source.values / masses)
        slope = float(np.mean(masses / source.values))
        noise, resolution = source.noise * slope, source.resolution * slope
        sources.append(
            replace(source, values=values, noise=noise, resolution=resolution, stamps=None)
        )
    return replace(record, sources=tuple(sources))


def draws_of(estimate: LinearBayes, rows: Rows, scaling: Scaling, seed: int) -> tuple[Draws, ...]:
    theta = paired_scores(DRAWS, len(estimate.mean), np.random.default_rng(seed))
    model = _Adjusted(estimate, -2 * float(np.log(scaling.spread)))
    unlike = unlike_rows(rows, [scaling])
    observations = Observations.of(rows, scaling, unlike, 1.0)
    layout = lay_out(rows, (), unlike)
    data = Dataset(rows, layout, scaling, observations, Coefficients(), scaling.level_variance)
    return (Draws(model, data, theta),)
