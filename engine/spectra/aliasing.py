"""Where to start climbing, from the way in which slow sampling folds a spectrum.

Data at every K-th step fix the power at each folded frequency and not which of its K aliases holds
it. So each way of giving the folded peaks to their aliases, or sharing them, is a start.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice, product

import numpy as np

from engine.arrays import Floats, Ints

Assignment = tuple[tuple[int, ...], ...]  # for each peak, which of its K aliases have power

MOST_ALIASES = 4  # tried for each peak of a spectrum
LEAK = 0.03  # the share of a peak's power that its other aliases start with
_MOST_SUBSETS = 256  # of one size, for one peak


def assignments(candidates: Sequence[Sequence[int]], most_pieces: int = 1) -> Iterator[Assignment]:
    """Each way of giving each peak to some of its candidate aliases, the fewest pieces first."""

    def subsets(aliases: Sequence[int], size: int) -> Iterator[tuple[int, ...]]:
        return islice(combinations(aliases, size), _MOST_SUBSETS)

    sizes = product(*(range(1, min(len(aliases), most_pieces) + 1) for aliases in candidates))
    return chain.from_iterable(
        product(*map(subsets, candidates, pieces, strict=True)) for pieces in sorted(sizes, key=sum)
    )


def alias_grid(interval: int) -> Floats:
    """Frequencies from 0 to ½ among which every alias of a point is a point."""
    return np.linspace(0, 0.5, interval * max(8, 128 // interval) + 1)


def alias_spectra(log_density: Floats, interval: int, most: int = MOST_ALIASES) -> Floats:
    """Spectra that fold as this one on `alias_grid` does: itself, then each assignment of its two
    main peaks to one of the `most` likeliest aliases, or to two of the first three."""
    if interval == 1:
        return log_density[None]
    band = (len(log_density) - 1) // interval
    place = np.arange(len(log_density))
    alias = np.minimum(place // band, interval - 1)
    within = band - np.abs(place % (2 * band) - band)
    density = np.exp(log_density)
    folded = np.bincount(within, density) / np.bincount(within)
    regions = _peak_regions(folded)[within]

    owned = [regions == region for region in range(regions.max() + 1)]
    powers = (np.bincount(alias[own], density[own], minlength=interval) for own in owned)
    ranked = [[0, *(np.argsort(-power[1:], kind="stable")[: most - 1] + 1)] for power in powers]
    shares = [
        sum(
            own * np.where(np.isin(alias, holders), interval / len(holders), LEAK)
            for own, holders in zip(owned, assignment, strict=True)
        )
        for assignment in assignments(ranked, most_pieces=2)
        if all(len(ks) == 1 or ks[1] in r[:3] for ks, r in zip(assignment, ranked, strict=True))
    ]
    return np.vstack([log_density, np.log(folded[within] * np.array(shares))])


def _peak_regions(folded: Floats) -> Ints:
    """0 or 1 for each frequency: which side of the deepest valley between two peaks it is on."""
    walls = np.minimum(np.maximum.accumulate(folded), np.maximum.accumulate(folded[::-1])[::-1])
    depth = walls / folded
    return (np.arange(len(folded)) > depth.argmax()).astype(np.int64) * bool(depth.max() > 1.5)
