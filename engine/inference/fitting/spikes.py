"""Where the periodogram shows narrow peaks, such as tides, that smooth families would blur."""

import math

import numpy as np
from scipy import ndimage, special

from engine.arrays import Bools, Floats
from engine.inference.fitting import search
from engine.inference.fitting.modes import Mode
from engine.inference.likelihood.dataset import Dataset
from engine.inference.model import priors
from engine.inference.model.catalogue import Catalogue
from engine.inference.model.components import Structure
from engine.inference.model.seasons import Harmonics
from engine.records.record import Record
from engine.spectra.classical import Estimate, periodogram
from engine.spectra.family import Family
from engine.spectra.folding import folded
from engine.spectra.narrow import Narrow, Spike
from engine.spectra.ordinates import Stretch
from engine.work import Work

FEWEST_VALUES = 128
MOST_SPIKES = 6
_LATEST_STEPS = 2**16
_MOST_FOLDED = 2
_LEAST_DEVIANCE = 0.5  # of a folded peak that is worth weighing, less what chance gives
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


def folded_spikes(pilot: Mode, structures: list[Structure]) -> Work[tuple[Spike, ...]]:
    """The peaks that slow data show beyond doubt, at their slowest aliases.

    They are sought in the one-step errors of a spectrum that has none, and weighed by evidence.
    """
    data, baseline = pilot.target.data, pilot.target.model.family
    interval, spikes = data.rows.interval, list[Spike]()

    def best(family: Family) -> Work[Mode]:
        ends = dict.fromkeys([structures[0], structures[-1]])
        settings = (search.Setting(data, s, 0.0, Catalogue(interval)) for s in ends)
        guesses = [search.first_guess(setting, family) for setting in settings]
        return (yield from search.race(guesses, 0, converged=0.1))[0]

    mode = yield from best(baseline)
    while len(spikes) < _MOST_FOLDED:
        found = []
        for spike in _in_errors(mode):
            peaked = yield from best(Narrow(baseline, (*spikes, spike)))
            # The data chose its place, so it pays what a prior over all places would cost.
            odds = peaked.log_evidence - mode.log_evidence + np.log(5 * spike.half_width * interval)
            if odds > priors.PEAK_LOG_ODDS and _stands_out(peaked, spike):
                found.append((odds, peaked, spike))
        if not found:
            break
        _, mode, spike = max(found, key=lambda triple: triple[0])
        spikes.append(spike)
    # Only the families of the base step can take so broad a peak for what it is.
    broad = Spike(0.5 / interval, 0.25 / interval, 1.0)
    if not spikes and not Catalogue(interval, spikes=(broad,)).continuous and _alternates(mode):
        return (broad,)
    return tuple(spikes)


def _alternates(mode: Mode) -> bool:
    """Whether neighbouring values go against each other, which no falling spectrum gives."""
    if mode.target.model.structure.terms:
        return False
    values = mode.target.data.residuals / mode.target.data.rows.masses.clip(min=1)
    values = values - values.mean()
    score = values[1:] @ values[:-1] / (values @ values) * np.sqrt(len(values))
    return bool(special.ndtr(score) < priors.ALTERNATING_CHANCE)


def _in_errors(mode: Mode) -> list[Spike]:
    """The likeliest peak of each width."""
    data, whitener = mode.target.data, mode.draw.whitener()
    rows, errors = data.rows, whitener(data.residuals)
    places = np.round((rows.ends - rows.ends[-1]) / rows.interval).astype(np.int64)
    kept = (whitener.diagonal > 0) & (places > -4 * len(rows))
    if kept.sum() < 2 * _REACH:
        return []
    errors = np.bincount(places[kept] - places[kept][0], errors[kept].clip(-4, 4)).astype(float)
    power = np.abs(np.fft.rfft(errors, 2 * len(errors))).astype(np.float32) ** 2
    power, unit, found = power / power.mean(), 1 / (len(errors) * rows.interval), []
    for width in (w for w in (1, 3, 9, 27, 81) if w <= len(errors) / 4):
        ratios = ndimage.uniform_filter1d(power, 2 * width - 1, mode="mirror").clip(min=1)
        # A cycle that is held only a few times, or is this broad or slow, is continuum.
        ratios[: max(7, width, round(2 * len(errors) / priors.SLOWEST_PEAK) * (width > 1))] = 1
        ratios[_near_seasons(data, np.arange(len(ratios)) * unit / 2, width * unit / 2)] = 1
        top = int(ratios.argmax())
        frequency = top * unit / 2
        # In units of the semivariance of the baseline, which a slow cycle must exceed to show.
        size = 1 / max(1 - np.cos(2 * np.pi * frequency * rows.interval), 0.02)
        deviance = width * float(ratios[top] - 1 - np.log(ratios[top]))
        deviance -= np.log(len(errors) / width / 8).clip(min=0)
        found.append((deviance, Spike(frequency, width * unit / 3, size)))
    return [spike for deviance, spike in found if deviance > _LEAST_DEVIANCE]


def _near_seasons(data: Dataset, frequencies: Floats, width: float) -> Bools:
    """A peak there is a season that changes from one cycle to the next, and has no other alias."""
    near, interval = np.zeros(len(frequencies), bool), data.rows.interval
    for block in data.design.blocks:
        if isinstance(block, Harmonics) and block.role == "season":
            first, second = (folded(np.array(k / block.season), round(interval)) for k in (1, 2))
            near |= np.abs(frequencies - first) < max(width, 0.25 * float(first))
            near |= np.abs(frequencies - second) < max(width, 0.1 * float(first))
    return near


def _stands_out(mode: Mode, spike: Spike) -> bool:
    """Whether the folded spectrum falls on the slow side of the peak, as a continuum does not."""
    interval = mode.target.data.rows.interval
    frequencies = np.linspace(0, min(1.3 * spike.frequency, 0.5 / interval), 200)[10:]
    logs = mode.target.model.log_density(mode.theta[None], frequencies)[0]
    return bool(np.max(logs - np.minimum.accumulate(logs)) > np.log(2.5))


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
