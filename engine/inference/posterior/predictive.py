"""What the fit says about some values: a mixture of one transformed normal law for each draw."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from engine.arrays import Bools, Floats, Ints
from engine.band import Band, tails
from engine.inference.model.support import Support
from engine.inference.model.tails import bent, unbent
from engine.inference.model.transforms import Scaling


@dataclass(frozen=True, eq=False)
class Predictive:
    """An unknown target is offset + scaling.inverse(z), with z normal in each draw.

    A bound that the series reaches holds the probability beyond it. At any other bound, a detection
    limit included, the law is conditioned on lying inside. The mixture's probabilities are
    bent as the record's own errors bend those of a normal law.
    """

    known: Floats  # each target's value, or NaN if it is unknown
    expected: Floats  # the mean of each target
    typical: Bools  # the targets whose centre is the median, and not the mean
    scalings: list[Scaling]
    means: Floats  # (draws, unknown targets), as are the rest but for the draws
    sds: Floats
    offsets: Floats
    lower: Floats
    upper: Floats
    bends: Floats  # see `Tails`
    support: Support

    @cached_property
    def _unknown(self) -> Bools:
        return np.isnan(self.known)

    @cached_property
    def _groups(self) -> dict[Scaling, Ints]:
        return {
            scaling: np.flatnonzero([other == scaling for other in self.scalings])
            for scaling in dict.fromkeys(self.scalings)
        }

    def _mixture(self, x: Floats, at: Ints | slice = slice(None)) -> Floats:
        """The chance that the latent value is below x."""
        total = np.zeros(len(x))
        for scaling, draws in self._groups.items():
            scores = scaling.forward(x - self.offsets[at]) - self.means[draws][:, at]
            total += special.ndtr(scores / self.sds[draws][:, at]).sum(axis=0)
        return total / len(self.scalings)

    @cached_property
    def _inside(self) -> tuple[Floats, Floats]:
        """The chance that is cut off below, and the chance that is kept."""
        below, above = np.zeros(len(self.lower)), np.ones(len(self.lower))
        if not self.support.reached:
            below, above = (
                self._mixture(bound) if np.isfinite(bound).any() else usual
                for bound, usual in ((self.lower, below), (self.upper, above))
            )
        return below, np.maximum(above - below, 1e-12)

    def quantile(self, probability: float) -> Floats:
        wanted = special.ndtr(bent(self.bends, float(special.ndtri(probability))))
        below, kept = self._inside
        latent = self._solve(special.ndtri((below + wanted * kept).clip(1e-15, 1 - 1e-15)))
        values = self.known.copy()
        values[self._unknown] = self.support.whole(latent).clip(self.lower, self.upper)
        return values

    def _solve(self, scores: Floats) -> Floats:
        """Regula falsi (Illinois), between the smallest and largest of the draws' own quantiles."""
        own = np.vstack(
            [s.inverse(self.means[k] + scores * self.sds[k]) for s, k in self._groups.items()]
        )
        a, b = own.min(axis=0) + self.offsets, own.max(axis=0) + self.offsets
        result, at = b.copy(), np.flatnonzero(b > a)

        def excess(x: Floats) -> Floats:
            return np.asarray(
                special.ndtri(self._mixture(x, at).clip(1e-16, 1 - 1e-16)) - scores[at]
            )

        a, b = a[at], b[at]
        fa, fb = np.minimum(excess(a), -1e-300), np.maximum(excess(b), 1e-300)
        for lap in range(200):
            if not len(at):
                break
            x = b - fb / (fb - fa) * (b - a)
            if lap % 6 == 5:  # one draw may be orders of magnitude away
                ratio = np.divide(b, a, where=a != 0, out=np.zeros(len(a)))
                x = np.where(ratio > 0, a * np.sqrt(np.abs(ratio)), (a + b) / 2)
            result[at], fx = x, excess(x)
            same = (fx > 0) == (fb > 0)
            a, fa = np.where(same, a, b), np.where(same, fa / 2, fb)
            going = (np.abs(fx) > 1e-9) & (np.abs(x - a) > 1e-15 * np.abs(x))
            at, a, b, fa, fb = at[going], a[going], x[going], fa[going], fx[going]
        return np.asarray(result)

    def _below(self, x: Floats) -> Floats:
        """The chance that an unknown target's latent value is below x, within its bounds."""
        below, kept = self._inside
        chances = ((self._mixture(x) - below) / kept).clip(0, 1)
        chances = special.ndtr(unbent(self.bends, special.ndtri(chances).clip(-30, 30)))
        return np.where(x < self.lower, 0, np.where(x >= self.upper, 1, chances))

    @cached_property
    def median(self) -> Floats:
        """For counts, the mid-median (Parzen, 2004), which moves smoothly between whole numbers."""
        values = self.quantile(0.5)
        if unit := self.support.count:
            whole = values[self._unknown]
            below = np.array([self._below(whole + k * unit) for k in (-1.5, -0.5, 0.5, 1.5)])
            before, own, after = (below[1:] + below[:-1]) / 2
            gaps = np.maximum(np.where(own < 0.5, after - own, own - before), 1e-12)
            moved = whole + unit * ((0.5 - own) / gaps).clip(-1, 1)
            values[self._unknown] = moved.clip(self.lower, self.upper)
        return values

    @cached_property
    def centre(self) -> Floats:
        return (
            np.where(self.typical, self.median, self.expected)
            if self.typical.any()
            else self.expected
        )

    def band(self, level: float = 0.9, centre: Floats | None = None) -> Band:
        centre = self.centre if centre is None else centre
        lower, upper = (self.quantile(tail) for tail in tails(level))
        return Band(centre, np.minimum(lower, centre), np.maximum(upper, centre))

    def probability_above(self, threshold: float) -> Floats:
        chances = (self.known > threshold).astype(float)
        if unit := self.support.count:
            steps = np.floor((threshold - self.support.lower) / unit + 1e-9)
            threshold = self.support.lower + unit * (steps + 0.5)
        chances[self._unknown] = 1 - self._below(np.full(len(self.lower), threshold))
        return chances
