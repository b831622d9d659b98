"""Where to start climbing, from the way in which slow sampling folds a spectrum.

Data at every K-th step fix the power at each folded frequency and not which of its K aliases holds
it. So each way of giving the folded peaks to their aliases, or sharing them, is a start.
"""

import itertools

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.model.rows import Rows

MOST_ALIASES = 4  # tried for each peak
LEAK = 0.03  # the share of a peak's power that its other aliases start with


def slow_interval(rows: Rows) -> int:
    """The commonest spacing over one step, if enough of the record has it to matter."""
    gaps = np.diff(rows.ends)
    spacings, counts = np.unique(gaps[gaps > 1], return_counts=True)
    if not len(counts) or counts.max() < 0.2 * len(gaps) or np.sum(gaps == 1) > 300:
        return 1
    return int(spacings[counts.argmax()])


def pilot_frequencies(interval: int) -> Floats:
    """A grid on which every alias of a point is a point."""
    return np.linspace(0, 0.5, interval * max(8, 128 // interval) + 1)


def alias_pilots(log_density: Floats, interval: int) -> Floats:
    """Spectra that fold as this one does: itself, then each assignment of its two main peaks."""
    if interval == 1:
        return log_density[None]
    band = (len(log_density) - 1) // interval
    place = np.arange(len(log_density))
    alias, within = (
        np.minimum(place // band, interval - 1),
        band - np.abs(place % (2 * band) - band),
    )
    folded = np.bincount(within, np.exp(log_density)) / np.bincount(within)
    regions = _peak_regions(folded)[within]

    choices = []
    for region in range(regions.max() + 1):
        own = regions == region
        power = np.bincount(alias[own], np.exp(log_density[own]), minlength=interval)
        likeliest = np.argsort(-power[1:], kind="stable")[: MOST_ALIASES - 1] + 1
        holders = [[k] for k in (0, *likeliest)]
        holders += [list(pair) for pair in itertools.combinations((0, *likeliest[:2]), 2)]
        choices.append(
            [own * np.where(np.isin(alias, ks), interval / len(ks), LEAK) for ks in holders]
        )
    shares = np.array([sum(choice) for choice in itertools.product(*choices)])
    return np.vstack([log_density, np.log(folded[within] * shares)])


def _peak_regions(folded: Floats) -> Ints:
    """0 or 1 for each frequency: which side of the deepest valley between two peaks it is on."""
    walls = np.minimum(np.maximum.accumulate(folded), np.maximum.accumulate(folded[::-1])[::-1])
    depth = walls / folded
    return (np.arange(len(folded)) > depth.argmax()).astype(np.int64) * bool(depth.max() > 1.5)
