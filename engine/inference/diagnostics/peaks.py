"""The spectral peaks that the posterior draws agree on, and the odds of their aliases."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.inference.posterior.fit import Fit
from engine.spectra.folding import aliases
from engine.spectra.prominence import prominent_peaks

PROMINENCE = np.log(2.5)  # a peak stands this far above the valleys on both sides
LEAST_PROBABILITY = 0.5  # of a peak at a frequency or at one of its aliases
SURE = 0.9  # an alias this likely is a peak in its own right
MOST_PEAKS = 8


@dataclass(frozen=True)
class Peak:
    """Frequencies are in cycles per base step; `lower` and `upper` bound a 90% interval.

    `probability` is that of a peak here or at an alias. `aliases` has the probability of a peak at
    each, likeliest first; they may add up to more than 1, since a spectrum can have several.
    """

    frequency: float
    lower: float
    upper: float
    probability: float
    aliases: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class _Tops:
    """Every peak of every draw, with the frequencies at which it has fallen by PROMINENCE."""

    draws: Ints
    frequencies: Floats
    lefts: Floats
    rights: Floats
    log_powers: Floats

    def covering(self, frequency: float) -> Bools:
        return (self.lefts <= frequency) & (frequency <= self.rights)


def find_peaks(fit: Fit) -> tuple[Peak, ...]:
    """The peaks that are likelier than not, strongest first. Fixed seasons are in `fit.lines`."""
    span = int(fit.rows.ends[-1] - fit.rows.starts[0]) + 1
    grid = np.linspace(0, 0.5, int(np.clip(2 * span, 256, 4096)) + 1)
    draws = fit.log_spectrum_draws(grid)
    tops, interval = _tops(draws, grid), fit.rows.folding
    # A cycle that the record holds less than twice is a trend.
    free = tops.frequencies >= 2 / span
    found: list[tuple[float, Peak]] = []
    named: list[float] = []

    def share(members: Bools) -> float:
        return len(np.unique(tops.draws[members])) / len(draws)

    for _ in range(4 * MOST_PEAKS):
        if not free.any():
            break
        opened = np.searchsorted(np.sort(tops.lefts[free]), tops.frequencies[free], side="right")
        closed = np.searchsorted(np.sort(tops.rights[free]), tops.frequencies[free])
        own = free & tops.covering(tops.frequencies[free][(opened - closed).argmax()])
        free &= ~own
        lower, centre, upper = np.quantile(tops.frequencies[own], [0.05, 0.5, 0.95]).tolist()
        images = np.unique(aliases(np.array([centre]), interval).round(12)).tolist()
        others = {f: tops.covering(f) for f in images if not own[tops.covering(f)].any()}
        probability = share(np.logical_or.reduce([own, *others.values()]))
        listed = any(own[tops.covering(frequency)].any() for frequency in named)
        chances = [(centre, share(own)), *((f, share(held)) for f, held in others.items())]
        ranked = tuple(sorted(chances, key=lambda pair: -pair[1]))
        leads = not listed and share(own) >= 0.8 * ranked[0][1]
        if share(own) >= SURE or (leads and probability >= LEAST_PROBABILITY):
            peak = Peak(centre, lower, upper, probability, ranked)
            found.append((float(np.median(tops.log_powers[own])), peak))
            named += [centre, *others]
    return tuple(peak for _, peak in sorted(found, key=lambda pair: -pair[0])[:MOST_PEAKS])


def _tops(draws: Floats, grid: Floats) -> _Tops:
    parts = []
    for draw, curve in enumerate(draws):
        if curve[-len(grid) // 10 :].argmax():
            # f is even about ½, so a peak may sit there, or so near that it merges with its image.
            curve = np.r_[curve, curve[-2::-1]]
        at, left, right = prominent_peaks(np.ascontiguousarray(curve), PROMINENCE)
        # 1 / f is a parabola near a peak, which places it between the points of the grid.
        before, after = np.exp(curve[at] - curve[at - 1]), np.exp(curve[at] - curve[at + 1])
        place = at + (before - after) / (before + after - 2).clip(min=1e-12) / 2
        table = [np.full(len(at), draw), place, left, right, curve[at] + np.log(right - left)]
        parts.append(np.array(table)[:, at < len(grid)])
    which, *places, log_powers = np.hstack(parts)
    frequencies, lefts, rights = np.multiply(places, grid[1])
    return _Tops(which.astype(np.int64), frequencies, lefts, rights, log_powers)
