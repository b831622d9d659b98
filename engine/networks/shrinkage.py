"""Empirical Bayes across sites, so that a plan does not chase chance differences between them.

At each interval a site's log error is the network's mean, plus a real difference of variance τ²,
plus a doubt of variance σ². Its posterior mean keeps the share τ² / (τ² + σ²) of its difference.
"""

from statistics import NormalDist

import numpy as np

from engine.arrays import Floats
from engine.band import Band

FEWEST_SITES = 8  # fewer tell too little about τ²
_MOST_SITES = 0.8  # the share that an interval needs, for its mean to be the network's
_WIDTH = 2 * NormalDist().inv_cdf(0.95)


def doubt_of(band: Band) -> float:
    """σ², from a site's 90% bands on its errors."""
    known = (band.lower > 0) & np.isfinite(band.upper)
    widths = np.log(band.upper[known] / band.lower[known]) / _WIDTH
    return float(np.mean(widths**2)) if known.any() else 0.0


def shrunk(intervals: Floats, errors: Floats, doubts: Floats) -> Floats:
    """(site, interval) errors. Those that are zero or unknown stay so."""
    known = np.isfinite(errors) & (errors > 0)
    sites = known.any(axis=1)
    common = known.sum(axis=0) >= max(FEWEST_SITES, _MOST_SITES * sites.sum())
    if not common.any():
        return errors
    logs = np.log(np.where(known, errors, np.nan))
    mean = np.interp(np.log(intervals), np.log(intervals[common]), np.nanmean(logs[:, common], 0))
    real = max(np.nanvar(logs[:, common], axis=0, ddof=1).mean() - doubts[sites].mean(), 1e-4)
    kept = (real / (real + doubts))[:, None]
    # Beyond the common intervals there is no mean, so a site moves as it did at the nearest.
    within = np.clip(np.arange(len(intervals)), *np.flatnonzero(common)[[0, -1]])
    moves = np.nan_to_num((kept - 1) * (logs - mean))[:, within]
    return errors * np.exp(moves)
