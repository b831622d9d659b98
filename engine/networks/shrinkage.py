"""Empirical Bayes across sites, so that a plan does not chase chance differences between them.

At each interval a site's log error is the network's mean, plus a real difference of variance τ²,
plus a doubt of variance σ². Its posterior mean keeps the share τ² / (τ² + σ²) of its difference.
"""

from collections.abc import Iterable

import numpy as np

from engine.arrays import Floats
from engine.sampling.results import Promise

FEWEST_SITES = 8  # fewer tell too little about τ²
_MOST_SITES = 0.8  # the share that an interval needs, for its mean to be the network's


def doubt_of(promises: Iterable[Promise]) -> float:
    """σ² of a site's long-run errors. The luck of the coming years is no part of it."""
    known = [each.squares for each in promises if 0 < each.error < np.inf and each.squares.all()]
    return float(np.var(np.log(known) / 2, axis=1).mean()) if known else 0.0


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
