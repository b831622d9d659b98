"""What a long record says about periods beyond its windows, from its means over blocks of time.

Vecchia's windows cannot tell a slow drift from none. So the likelihood of the block means is added
to theirs, as a composite likelihood. Each mean is that of all its block's steps, plus an error for
the steps that were not seen. Level, slope and long cycles are integrated out.
"""

import numpy as np
from scipy import fft, sparse

from engine.arrays import Floats, Ints
from engine.inference.likelihood.gaussian import Filled, Likelihood, evenly
from engine.inference.likelihood.windows import Layout, Window
from engine.inference.model.rows import Rows

_BLOCKS = (8, 64)  # the fewest and the most in a window
_LEAST_VALUES = 16  # in a block: the windows already hold what finer ones would tell
_REACH = 4096  # steps in a window, or four times the lags of Vecchia's if that is more
_MOST_WINDOWS = 3


def coarse_likelihood(
    rows: Rows, values: Floats, noise: Floats, seasons: list[float], lags: int
) -> Likelihood | None:
    """Of values less their design. `lags` are those of the record's own windows."""
    reach = min(rows.span, max(_REACH, 4 * lags))
    width = int(max(np.ceil(reach / _BLOCKS[1]), _LEAST_VALUES * rows.interval))
    if np.abs(rows.masses).min() < 1e-9:
        return None
    ages = (rows.ends[-1] - rows.ends) // width
    every = np.unique(ages[:: max(1, len(ages) // 20_000)] // _BLOCKS[1])
    apart = np.arange(_BLOCKS[1])[:, None] * width + np.arange(1 - width, width)
    overlap = np.tile((width - np.abs(np.arange(1 - width, width))) / width**2, len(apart))
    parts = [(np.repeat(np.arange(len(apart)), 2 * width - 1), np.abs(apart).ravel(), overlap)]
    filled, entries, longest = [], len(apart), 0
    for window in every[evenly(len(every), _MOST_WINDOWS)]:
        own = np.flatnonzero(ages // _BLOCKS[1] == window)
        blocks, which = np.unique(ages[own], return_inverse=True)
        if (count := len(blocks)) < _BLOCKS[0]:
            continue
        part = rows.take(own)
        weights = 1 / (1 + noise[own] / part.masses**2)
        weights /= np.bincount(which, weights)[which] * part.masses
        means = np.bincount(which, weights * values[own]).astype(float)
        errors = _error_weights(part, weights, which, rows.ends[-1] - blocks * width, width)
        errors += overlap[width - 1 : 2 * width - 1] * np.r_[1, np.full(width - 1, 2)]
        places = entries + np.repeat(np.arange(count), width)
        parts.append((places, np.tile(np.arange(width), count), errors.ravel()))
        index = np.abs(blocks[:, None] - blocks).astype(np.int32)
        longest = max(longest, int(index.max()))
        np.fill_diagonal(index, entries + np.arange(count))
        entries += count
        size = float(np.sqrt(np.mean(np.diff(means) ** 2))) + 1e-9
        columns = 30 * (size + np.abs(means).max()) * _slow_columns(blocks * width, seasons, width)
        filled.append(
            Filled(
                Window(np.arange(count)[None], 0, 1, index),
                np.bincount(which, weights**2 * noise[own]).astype(float),
                np.vstack([means, columns]),
                means[None],
                len(columns),
                count * np.log(size),  # takes out their size, which must not weigh on transforms
            )
        )
    if not filled:
        return None
    places, at, weights = map(np.concatenate, zip(*parts, strict=True))
    used = (places <= longest) | (places >= len(apart))
    table = sparse.csr_array((weights[used], (places[used], at[used])))
    return Likelihood(Layout(tuple(f.window for f in filled), table, False), tuple(filled))


def _error_weights(rows: Rows, weights: Floats, which: Ints, ends: Ints, width: int) -> Floats:
    """(blocks, lags): the weights of γ in the variance of each seen mean less the whole one."""
    sums = rows.sums
    block = np.repeat(which, sums.widths)
    places = block * width + (ends[block] - sums.steps).clip(0, width - 1)
    seen = np.bincount(places, sums.weights * np.repeat(weights, sums.widths), len(ends) * width)
    spectra = np.abs(fft.rfft(seen.reshape(-1, width) - 1 / width, 2 * width)) ** 2
    return np.asarray(fft.irfft(spectra)[:, :width] * np.r_[1, np.full(width - 1, 2)])


def _slow_columns(times: Ints, seasons: list[float], width: int) -> Floats:
    turns = [k * times / season for season in seasons for k in (1, 2) if season > 4 * k * width]
    waves = np.exp(2j * np.pi * np.reshape(turns, (-1, len(times))))
    slope = (times - times.mean()) / np.ptp(times)
    return np.vstack([np.ones(len(times)), slope, waves.real, waves.imag])
