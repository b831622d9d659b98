"""Periodogram, Welch, multitaper and Lomb–Scargle estimates, on the scale of f.

Each works on values that share one filter, at their own step K, and so estimates the folded
spectrum up to 1 / 2K. It is divided by what white noise of variance 1 would give, which allows
for the filter, the tapers, the gaps and the removal of the level all at once.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy import fft

from engine.arrays import Floats
from engine.spectra.folding import aliases, folded, folded_gain
from engine.spectra.ordinates import Stretch

LEAST_VALUES = 4
_LONGEST = 2**21  # steps of one transform; a longer stretch is averaged over segments
_LONGEST_TAPERED = 2**13


@dataclass(frozen=True, eq=False)
class Estimate:
    frequencies: Floats  # rising, up to the Nyquist limit
    density: Floats
    step: int

    @property
    def variance(self) -> float:
        """2∫f, which is the mean of f over any range about whose ends it folds."""
        return float(np.average(self.density, weights=np.gradient(self.frequencies)))

    def at(self, frequencies: Floats) -> Floats:
        """The density at frequencies up to ½; where its own are closer, their mean."""
        own = self.averaged(max(len(frequencies) // self.step, 2))
        return np.interp(folded(frequencies, self.step), own.frequencies, own.density)

    def averaged(self, most: int, *, log: bool = False) -> Estimate:
        """At most `most` means of neighbours, evenly spaced on a linear or a log axis."""
        if len(self.density) <= most:
            return self
        edges = (np.geomspace if log else np.linspace)(1, len(self.density) + 1, most, False)
        firsts = np.unique(edges.astype(int)) - 1
        counts = np.diff(firsts, append=len(self.density))
        means = (np.add.reduceat(a, firsts) / counts for a in (self.frequencies, self.density))
        return Estimate(next(means), next(means), self.step)

    def unfolded(self) -> tuple[Floats, Floats]:
        """Frequencies up to ½ in rising order, each alias with the same density."""
        frequencies, first = np.unique(aliases(self.frequencies, self.step), return_index=True)
        return frequencies, np.tile(self.density, self.step)[first]


def periodogram(stretch: Stretch, tapered: float = 0.0) -> Estimate:
    """Tapering a share of the values, half at each end, keeps a strong cycle from leaking."""
    step, extent = _lattice(stretch)
    length = min(extent, _LONGEST)
    from_end = np.minimum(np.arange(1, length + 1), np.arange(length, 0, -1)) / (length + 1)
    taper = np.sin(np.pi / 2 * np.minimum(1, 2 * from_end / max(tapered, 1e-12))) ** 2
    return _tapered(stretch, step, taper[None], length)


def welch(stretch: Stretch, segments: int = 8) -> Estimate:
    """About that many Hann-tapered segments, each overlapping the last by half."""
    step, extent = _lattice(stretch)
    length = int(np.clip(2 * (extent // (segments + 1)), min(extent, 16), _LONGEST_TAPERED))
    return _tapered(stretch, step, np.hanning(length + 1)[None, :-1], length // 2)


def multitaper(stretch: Stretch, bandwidth: float = 4.0) -> Estimate:
    """Thomson's mean over the first 2NW - 1 Slepian tapers, where NW is `bandwidth`."""
    step, extent = _lattice(stretch)
    length = -(-extent // -(-extent // _LONGEST_TAPERED))
    bandwidth = min(bandwidth, max(1.0, length / 8))
    tapers = scipy.signal.windows.dpss(length, bandwidth, max(1, int(2 * bandwidth) - 1))
    return _tapered(stretch, step, tapers, length)


def lomb_scargle(stretch: Stretch) -> Estimate:
    """The power of a sinusoid fitted by least squares. On a grid its sums are exact transforms."""
    step, extent = _lattice(stretch)
    length = min(extent, _LONGEST)
    values, seen = _segments(stretch, step, length, length)
    index, counts = np.arange(1, length // 2 + 1), seen.sum(axis=1, keepdims=True)
    doubled = fft.fft(seen)[:, 2 * index % length]
    turned = fft.rfft(values)[:, index] * np.exp(-0.5j * np.angle(doubled))
    cosines, sines = (counts + np.abs(doubled)) / 2, (counts - np.abs(doubled)) / 2
    # At the Nyquist limit the sine is zero at every value, and the cosine is all there is.
    both = sines > 1e-9 * counts
    power = turned.real**2 / cosines + both * turned.imag**2 / np.where(both, sines, 1)
    return _estimate(stretch, step, index / length, power.sum(axis=0), (1.0 + both).sum(axis=0))


def sample_autocovariance(stretch: Stretch, lags: int) -> tuple[Floats, Floats]:
    """The lags below `lags` at which there are pairs of values, and the pairs' mean product."""
    step, extent = _lattice(stretch)
    length = min(extent, _LONGEST)
    count = min(length, -(-lags // step))
    points = fft.next_fast_len(length + count, real=True)
    products, pairs = (
        fft.irfft((np.abs(fft.rfft(a, points)) ** 2).sum(axis=0), points)[:count]
        for a in _segments(stretch, step, length, length)
    )
    paired = np.flatnonzero(pairs > 1.5)
    return paired.astype(float) * step, products[paired] / pairs[paired].round()


def _lattice(stretch: Stretch) -> tuple[int, int]:
    """The step on which all the values lie, and how many such steps they span."""
    step = int(np.gcd.reduce(np.diff(stretch.times)))
    if len(stretch.weights) >= 8 and step < stretch.interval:
        # Calendar months on a daily grid: consecutive values, nearly evenly spaced.
        step = stretch.interval
    return step, round((stretch.times[-1] - stretch.times[0]) / step) + 1


def _segments(stretch: Stretch, step: int, length: int, hop: int) -> tuple[Floats, Floats]:
    """(segments, length) values less their mean, zero in the gaps; and where values were seen."""
    places = np.round((stretch.times - stretch.times[0]) / step).astype(np.int64)
    extent = int(places[-1]) + 1
    starts = np.linspace(0, extent - length, -(-(extent - length) // hop) + 1).round().astype(int)
    bounds = np.searchsorted(places, [starts, starts + length])
    occupied = np.flatnonzero(bounds[1] > bounds[0])
    occupied = occupied[:: -(-len(occupied) * length // max(2 * _LONGEST, 3 * len(places)))]
    values, seen = np.zeros((2, len(occupied), length))
    centred = stretch.values - stretch.values.mean()
    for row, segment in enumerate(occupied):
        part = slice(*bounds[:, segment])
        columns = places[part] - starts[segment]
        values[row, columns], seen[row, columns] = centred[part], 1.0
    return values, seen


def _tapered(stretch: Stretch, step: int, tapers: Floats, hop: int) -> Estimate:
    length = tapers.shape[1]
    values, seen = _segments(stretch, step, length, hop)
    whole = seen.all(axis=1)
    patterns = np.vstack([np.ones(length), seen[~whole]])
    repeats = np.r_[whole.sum(), np.ones(len(patterns) - 1)]
    power, white = np.zeros((2, length // 2 + 1))
    for taper in tapers:
        power += (np.abs(fft.rfft(taper * values)) ** 2).sum(axis=0)
        lost_with_level = np.abs(fft.rfft(taper * patterns)) ** 2 / len(stretch.values)
        white += repeats @ ((patterns @ taper**2)[:, None] - lost_with_level)
    return _estimate(stretch, step, fft.rfftfreq(length), power, white)


def _estimate(
    stretch: Stretch, step: int, cycles: Floats, power: Floats, white: Floats
) -> Estimate:
    """Leaves out frequencies that the filter, or the removal of the level, all but wipes out."""
    frequencies = cycles / step
    white = white * folded_gain(stretch.weights, step, frequencies)
    kept = white > 1e-3 * white.max()
    return Estimate(frequencies[kept], power[kept] / white[kept], step)
