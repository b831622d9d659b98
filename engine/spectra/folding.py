"""What values at every K-th step see of a spectrum."""

import numpy as np

from engine.arrays import Floats


def folded(frequencies: Floats, step: int) -> Floats:
    """The alias of each frequency that lies between 0 and the Nyquist limit 1 / 2K."""
    turns = frequencies * step
    return np.asarray(np.abs(turns - np.round(turns)) / step)


def aliases(frequencies: Floats, step: int) -> Floats:
    """(K, frequencies): all that look alike at every K-th step, in rising order."""
    band = np.arange(step)[:, None]
    return np.asarray((band + 1) // 2 / step + (-1.0) ** band * folded(frequencies, step))


def filter_gain(weights: Floats, frequencies: Floats) -> Floats:
    """|Σ wₖ exp(-2πikω)|²."""
    if np.ptp(weights) == 0:
        ratio = np.sinc(len(weights) * frequencies) / np.sinc(frequencies)
        return np.asarray((weights.sum() * ratio) ** 2)
    return np.asarray(np.abs(np.polyval(weights, np.exp(2j * np.pi * frequencies))) ** 2)


def folded_gain(weights: Floats, step: int, frequencies: Floats) -> Floats:
    """The gain's mean over the K aliases: the folded spectrum of white noise of variance 1."""
    total = np.full(len(frequencies), weights @ weights)
    for lag in range(step, len(weights), step):
        total += 2 * (weights[lag:] @ weights[:-lag]) * np.cos(2 * np.pi * lag * frequencies)
    return total
