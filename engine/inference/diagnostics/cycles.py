"""What to say first about a fit: which seasons matter, and which alias holds a peak's power."""

from collections.abc import Collection

import numpy as np

from engine.arrays import Floats
from engine.inference.diagnostics.checks import prior_share
from engine.inference.diagnostics.peaks import Peak
from engine.inference.fitting.linear_bayes import LinearBayes
from engine.inference.posterior.fit import Fit
from engine.spectra.classical import Estimate
from engine.spectra.folding import folded

_NOTABLE = 0.15  # of the variance in the octave around a harmonic
_NEIGHBOURS = 21
_SHOWING = 10  # times the median; an ordinate of noise gets there less than once in 100
_FAINT = 0.01
_HARMONICS = 3


def alias_odds(fit: Fit, peak: Peak) -> list[tuple[float, float]]:
    """Each alias with the probability that it is the highest of them, likeliest first."""
    frequencies = np.array([frequency for frequency, _ in peak.aliases])
    highest = fit.log_spectrum_draws(frequencies).argmax(axis=1)
    chances = np.bincount(highest, minlength=len(frequencies)) / len(highest)
    order = np.argsort(-chances, kind="stable")
    return list(zip(frequencies[order].tolist(), chances[order].tolist(), strict=True))


def is_harmonic(frequency: float, season: float) -> bool:
    turns = frequency * season
    return round(turns) >= 1 and abs(turns - round(turns)) <= 0.08


def beside_seasons(fit: Fit, peaks: Collection[Peak]) -> list[Peak]:
    """The peaks that are not harmonics of a modelled season."""
    seasons = fit.seasons if fit.shares.season >= 0.5 else ()
    return [p for p in peaks if not any(is_harmonic(p.frequency, season) for season in seasons)]


def notable_seasons(fit: Fit, periodograms: Collection[Estimate]) -> list[float]:
    """A model has all the record's seasons or none, so it may have one that the data lack."""

    def notable(frequency: float) -> bool:
        fixed = any(np.isclose(line.frequency, frequency) for line in fit.lines)
        seen = fixed or any(_shows(periodogram, frequency) for periodogram in periodograms)
        return seen and _standing(fit, frequency) >= _NOTABLE

    seasons = sorted(fit.seasons) if fit.shares.season >= 0.5 else []
    return [
        season
        for season in seasons
        if any(
            notable(k / season)
            for k in range(1, min(_HARMONICS, int(season / 2)) + 1)
            if not any(is_harmonic(k / season, other) for other in seasons if other < season)
        )
    ]


def _shows(periodogram: Estimate, frequency: float) -> bool:
    apart = np.abs(periodogram.frequencies - folded(np.array(frequency), periodogram.step))
    nearest = periodogram.density[np.argsort(apart)[:_NEIGHBOURS]]
    return bool(nearest[:2].max() > _SHOWING * np.median(nearest))


def _standing(fit: Fit, frequency: float) -> float:
    """The share of its octave's variance that a line or a narrow peak has."""
    offsets = np.geomspace(1e-7, 0.35, 60)
    around = frequency * np.exp(np.r_[-offsets[::-1], offsets])
    density = np.exp(fit.log_spectrum(np.minimum(around, 1 - around).clip(min=0)).centre)
    ground = np.exp(np.interp(np.log(around), np.log(around[[0, -1]]), np.log(density[[0, -1]])))
    line = sum(line.variance for line in fit.lines if np.isclose(line.frequency, frequency))
    excess, whole = (2 * np.trapezoid(f, around) + line for f in (density - ground, density))
    return float(excess / whole)


def is_faint(frequency: float, frequencies: Floats, density: Floats) -> bool:
    """Whether the octave around a peak holds next to none of the variance."""
    power = density * np.gradient(frequencies)
    return bool(power[np.abs(np.log2(frequencies / frequency)) < 0.5].sum() < _FAINT * power.sum())


def prior_decides(fit: Fit, frequencies: Floats) -> Floats:
    """1 or 0, by the mean over a band, since the height of a narrow peak is always unsure."""
    even = (np.arange(200) + 0.5) / 400
    share = np.convolve(np.pad(prior_share(fit, even), 4, "symmetric"), np.full(9, 1 / 9), "valid")
    return (np.interp(frequencies, even, share) > 0.5).astype(float)


def mean_density(fit: Fit, frequencies: Floats) -> Floats:
    """An estimate of f that keeps the variance, at the middles of equal bins from 0 to ½.

    The mean of log f does not where aliases compete. Seasonal lines are spread over their bins.
    """
    if isinstance(fit.posterior, LinearBayes):
        return np.exp(fit.log_spectrum(frequencies).centre)
    density: Floats = np.exp(fit.log_spectrum_draws(frequencies)).mean(axis=0)
    for line in fit.lines:
        density[np.abs(frequencies - line.frequency).argmin()] += line.variance * len(frequencies)
    return density
