"""Where the periodogram shows narrow peaks, such as tides, that smooth families would blur."""

import math

import numpy as np
from scipy import ndimage, special

from engine.arrays import Floats
from engine.records.record import Record
from engine.spectra.classical import Estimate, periodogram
from engine.spectra.narrow import Spike
from engine.spectra.ordinates import Stretch

FEWEST_VALUES = 128
MOST_SPIKES = 6
_LATEST_STEPS = 2**16
_REACH = 12  # cells on each side of a peak that give its background
_FALSE_ALARMS = 0.1  # expected at each resolution; the evidence has the last word


def find_spikes(record: Record, seasons: tuple[float, ...]) -> tuple[Spike, ...]:
    """The clearest first, seasons aside. None unless long sources rule out their aliases."""
    sources = [source for source in record.active if len(source.times) >= FEWEST_VALUES]
    if math.gcd(*(source.interval for source in sources)) != 1:
        return ()
    found: list[tuple[float, Spike]] = []
    for source in sources:
        if source.widths.max() == 1:
            kept = slice(np.searchsorted(source.times, source.times[-1] - _LATEST_STEPS + 1), None)
            values = source.values[kept] - source.values[kept].mean()
            if len(values) >= FEWEST_VALUES and values.any():
                # Single precision drops the last bits, in which a change of units would show.
                values = (values / np.abs(values).max()).astype(np.float32).astype(float)
                stretch = Stretch(source.times[kept], values, np.ones(1), source.interval)
                found += _candidates(periodogram(stretch, tapered=0.5))
    spikes: list[Spike] = []
    for _, spike in sorted(found, key=lambda pair: -pair[0]):
        taken = [(other.frequency, other.half_width) for other in spikes]
        taken += [(round(spike.frequency * season) / season, 0.0) for season in seasons]
        if all(abs(spike.frequency - f) > 6 * max(width, spike.half_width) for f, width in taken):
            spikes.append(spike)
    return tuple(spikes[:MOST_SPIKES])


def _candidates(estimate: Estimate) -> list[tuple[float, Spike]]:
    """Each with its deviance, from cells of 1, 3, 9 … ordinates against their running median."""
    found, ordinates, step = [], 1, estimate.step
    while (count := len(estimate.density) // ordinates) > 2 * _REACH:
        frequencies, power = (
            values[: count * ordinates].reshape(count, -1).mean(axis=1)
            for values in (estimate.frequencies, estimate.density)
        )
        shape, width = 1 + (ordinates - 1) / 1.4, frequencies[1] - frequencies[0]
        ground = _running_median(power) * shape / special.gammaincinv(shape, 0.5)
        ground = np.maximum(ground, 1e-10 * power.max())
        ratios = power / ground
        high = ratios > max(2, special.gammainccinv(shape, _FALSE_ALARMS / count) / shape)
        innovations = step * np.exp(np.log(ground).mean())
        for k in np.flatnonzero(high[1:-1] & (power[1:-1] > np.maximum(power[:-2], power[2:]))):
            excess = (power - ground)[k : k + 3].clip(min=0)
            centre = float(np.average(frequencies[k : k + 3], weights=excess))
            spike = Spike(centre, float(width / 3), 2 * step * width * excess.sum() / innovations)
            found.append((float(shape * (ratios[k + 1] - 1 - np.log(ratios[k + 1]))), spike))
        ordinates *= 3
    return found


def _running_median(power: Floats) -> Floats:
    """The window shrinks towards frequency zero, so that a steep rise there is no peak."""
    medians: Floats = ndimage.median_filter(power, 2 * _REACH + 1, mode="mirror")
    medians[:_REACH] = [np.median(power[: 2 * k + 1]) for k in range(_REACH)]
    return medians
