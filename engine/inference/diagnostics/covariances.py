"""Each source's sample autocovariance, and what a model of the base process says it should be."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from engine.arrays import Floats
from engine.band import Band, band_of_draws
from engine.inference.estimators.rivals import centred, source_stretches
from engine.inference.posterior.fit import Fit
from engine.records.record import Record
from engine.spectra.classical import sample_autocovariance

_LAGS = (8, 40)  # the fewest and the most, in a source's own intervals
_MOST_STEPS = 20_000
_DRAWS = 100


@dataclass(frozen=True, eq=False)
class SampleCovariance:
    source: int  # its place in the record
    weights: Floats  # of the base steps in one value
    changes: bool  # whether it is of the changes from one value to the next
    lags: Floats
    values: Floats

    @property
    def reach(self) -> int:
        """The lags of the base process that a model must give."""
        return int(self.lags[-1]) + len(self.weights)

    def expected(self, gamma: Floats) -> Floats:
        """The source's autocovariance at every base lag up to the last, for each row of `gamma`."""
        gamma, width = np.atleast_2d(gamma)[:, : self.reach], len(self.weights)
        around = np.hstack([gamma[:, width - 1 : 0 : -1], gamma])
        size = fft.next_fast_len(around.shape[1], real=True)
        filtered = fft.rfft(around, size) * fft.rfft(self.weights, size)
        filtered *= fft.rfft(self.weights[::-1], size)
        return np.asarray(fft.irfft(filtered, size)[:, 2 * width - 2 : around.shape[1]])


def sample_covariances(record: Record, *, changes: bool) -> list[SampleCovariance]:
    """A series that wanders has no autocovariance, but its `changes` have."""
    found = []
    for place, stretch in source_stretches(centred(record, trend=False)):
        weights, interval = stretch.weights, stretch.interval
        steps = int(np.clip(len(stretch.times) // 2, *_LAGS)) * interval + 1
        if steps + len(weights) > _MOST_STEPS:
            continue
        if changes:
            stretch, none = stretch.differenced(interval), np.zeros(interval)
            if not stretch.difference_lags:
                continue
            weights = np.r_[none, weights] - np.r_[weights, none]
        lags, values = sample_autocovariance(stretch, steps)
        if len(lags) > 1:
            found.append(SampleCovariance(place, weights, changes, lags, values))
    return found


def fitted_covariances(fit: Fit, samples: list[SampleCovariance]) -> list[Band]:
    """The median and 90% band of the fit for each sample, its fixed seasonal pattern included."""
    lags = np.arange(max(sample.reach for sample in samples))
    gamma = fit.thinned(_DRAWS).autocovariance_draws(len(lags))
    gamma += sum(line.variance * np.cos(2 * np.pi * line.frequency * lags) for line in fit.lines)
    bands = []
    for sample in samples:
        draws = sample.expected(gamma)
        band = band_of_draws(draws, 0.9)
        bands.append(Band(np.median(draws, axis=0), band.lower, band.upper))
    return bands
