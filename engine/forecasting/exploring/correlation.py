"""Sample autocorrelations of values with gaps, and the autoregressions that they imply."""

from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.special import chdtrc

from engine.arrays import Floats
from engine.band import normal_band
from engine.spectra.levinson import partial_autocorrelation


@dataclass(frozen=True)
class Correlogram:
    """From lag 1. A lag with no pairs is NaN. A limit is the half-width of a band about zero."""

    acf: Floats
    acf_limit: Floats
    pacf: Floats
    pacf_limit: Floats
    white_p: float  # Box and Pierce's test over these lags; small if the values are correlated


def autocorrelation(values: Floats, lags: int) -> tuple[Floats, Floats]:
    """The ACF at lags 0 to `lags`, and the number that each sum of products was divided by.

    That is the number of pairs plus the lag, which without gaps is the usual n.
    """
    seen = ~np.isnan(values)
    size = fft.next_fast_len(len(values) + lags, real=True)

    def products(x: Floats) -> Floats:
        sums: Floats = fft.irfft(np.abs(fft.rfft(x, size)) ** 2, size)[: lags + 1]
        return sums

    lag = np.arange(lags + 1)
    pairs = len(values) - lag if seen.all() else np.round(products(seen.astype(float)))
    counts = np.where(pairs > 0, pairs + lag, np.nan)
    covariances = products(np.where(seen, values - values[seen].mean(), 0)) / counts
    return np.clip(covariances / max(covariances[0], 1e-300), -1, 1), counts


def correlogram(values: Floats, lags: int, level: float = 0.95) -> Correlogram:
    """The ACF's band at each lag is Bartlett's, for a process whose memory ends just before it."""
    acf, counts = autocorrelation(values, min(lags, len(values) - 1))
    earlier = np.nancumsum(acf[:-1] ** 2)
    zero, white = np.zeros(len(earlier)), counts[1:] ** -0.5
    return Correlogram(
        acf[1:],
        normal_band(zero, white * np.sqrt(2 * earlier - 1), level).upper,
        partial_autocorrelation(acf),
        normal_band(zero, white, level).upper,
        float(chdtrc(np.isfinite(acf[1:]).sum(), np.nansum((acf[1:] / white) ** 2))),
    )


def best_partials(values: Floats, most: int) -> Floats:
    """Up to the order with the least Hannan-Quinn criterion, n log σ² + 2p log log n."""
    count = len(values)
    partial = partial_autocorrelation(autocorrelation(values, most)[0])
    changes = count * np.log1p(-(partial**2)) + 2 * max(1.0, np.log(np.log(count)))
    return partial[: np.nanargmin(np.append(0, np.cumsum(changes)))]
