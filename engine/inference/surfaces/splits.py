"""Every way of sharing each peak's power among its aliases: (2^K - 1)^m for m peaks.

Each way is a sum of independent AR(2) processes, one on each chosen alias, of which the slow values
see equal parts. All ways have the same parameters (a frequency, a modulus and a variance for each
peak), so their maximised likelihoods compare directly.
"""

from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
from scipy import special

from engine.arrays import Floats
from engine.inference.likelihood.gaussian import Likelihood
from engine.inference.likelihood.residual_rows import counted_rows, unit_likelihood
from engine.inference.model.rows import Rows
from engine.inference.surfaces.climbing import climb
from engine.spectra.aliasing import Assignment, assignments
from engine.spectra.arma import Arma
from engine.spectra.folding import aliases, filter_gain, folded
from engine.work import Progress, Work, portion

MOST_WAYS = 256
_MOST_PIECES = 8  # of one peak
_ALL_LAGS = 200_000  # over all the ways that are tried
_WORK = 2e6  # multiplications for one likelihood
_LOG_VARIANCES = (-10.0, 6.0)


@dataclass(frozen=True, eq=False)
class Split:
    frequencies: tuple[Floats, ...]  # for each peak, the aliases that share its power
    log_likelihood: float
    share: float


@dataclass(frozen=True)
class Splits:
    ways: tuple[Split, ...]  # the likeliest first
    possible: int
    values: int  # those that the likelihoods rest on


def split_modes(rows: Rows, peaks: Floats, moduli: Floats, step: int) -> Work[Splits]:
    """Climb from each way of splitting; where there are too many, from those with fewest pieces."""
    likelihood, variance = unit_likelihood(rows)
    likelihood = likelihood.within(_WORK)
    weights = max(rows.filters, key=len)
    count = len(peaks)
    start = np.r_[2 * step * folded(peaks, step), moduli / 0.99, np.full(count, 0.6)].clip(
        0.01, 0.99
    )
    most = int(np.clip(_ALL_LAGS // likelihood.layout.lags, 9, MOST_WAYS))
    ways, found = list(islice(assignments([range(step)] * count, _MOST_PIECES), most)), []
    for i, way in enumerate(ways):
        log_likelihoods = partial(_log_likelihoods, likelihood, weights, step, way)
        done = i / len(ways), (i + 1) / len(ways)
        paths, maxima = yield from portion(climb(log_likelihoods, start[None]), *done)
        every = aliases(paths[-1, 0, :count] / (2 * step), step)
        found.append((tuple(every[list(bands), j] for j, bands in enumerate(way)), maxima[0]))
    used = counted_rows(likelihood)
    maxima = np.array([top for _, top in found]) - used * np.log(variance) / 2
    shares = special.softmax(maxima)
    splits = (Split(found[i][0], maxima[i], shares[i]) for i in np.argsort(-maxima, kind="stable"))
    return Splits(tuple(splits), (2**step - 1) ** count, used)


def _log_likelihoods(
    likelihood: Likelihood, weights: Floats, step: int, way: Assignment, places: Floats
) -> Work[Floats]:
    yield Progress(0, "Splitting the peaks")
    where, moduli, sizes = np.split(places, 3, axis=1)
    variances = np.exp(_LOG_VARIANCES[0] + sizes * np.ptp(_LOG_VARIANCES))
    gamma = np.zeros((len(places), likelihood.layout.lags))
    for peak, bands in enumerate(way):
        for frequencies in aliases(where[:, peak] / (2 * step), step)[list(bands)]:
            own = Arma.of_peaks(frequencies[:, None], 0.99 * moduli[:, peak, None])
            shape = own.autocovariance(gamma.shape[1])
            # A peak is wide enough for a filter to pass some of it even at a zero of the gain.
            gain = filter_gain(weights, frequencies) / (weights @ weights) + 0.05
            gamma += shape * (variances[:, peak] / gain / shape[:, 0] / len(bands))[:, None]
    return likelihood(gamma)
