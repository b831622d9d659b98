"""Exact draws of a stationary Gaussian process from its autocovariance."""

from collections.abc import Callable

import numpy as np
from scipy import fft, linalg

from engine.arrays import Floats
from engine.errors import MultirateError

_LONGEST_CIRCLE = 2**23
_MOST_DENSE = 1500


def gaussian_draws(
    autocovariance: Callable[[int], Floats], length: int, rng: np.random.Generator, count: int = 1
) -> Floats:
    """(count, length) draws, given a function from a number of lags to the autocovariance.

    The covariance matrix is embedded in a circulant one, made larger until that has no negative
    eigenvalue (Wood and Chan, 1994). A short series is factorised instead once that is cheaper.
    """
    half = fft.next_fast_len(max(length, 2), real=True)
    while True:
        gamma = autocovariance(half + 1)
        eigenvalues = fft.dct(gamma, type=1)
        if eigenvalues.min() >= -1e-13 * eigenvalues.max():
            white = fft.rfft(rng.standard_normal((count, 2 * half)))
            return np.asarray(fft.irfft(white * np.sqrt(eigenvalues.clip(min=0)))[:, :length])
        half *= 2
        if length <= _MOST_DENSE and half * count > length**2 // 2:
            variances, directions = np.linalg.eigh(linalg.toeplitz(gamma[:length]))
            root = directions * np.sqrt(variances.clip(min=0))
            return np.asarray(rng.standard_normal((count, length)) @ root.T)
        if half > max(_LONGEST_CIRCLE, 2 * length):
            raise MultirateError(
                "This process remembers too long to be drawn exactly. "
                f"Give it a shorter memory, or simulate at most {_MOST_DENSE:,} steps."
            )
