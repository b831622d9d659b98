"""The scale s(t) of the random part. It shapes bands, and hardly the centre.

It is a seasonal factor times a slow and a fast drifting one. A drifting factor is a mean of the
errors' sizes with exponential weights, shrunk towards 1, so beyond the record it returns to the
usual size. Each factor is kept only if it predicts the sizes of the errors.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints, compiled
from engine.inference.model import priors
from engine.inference.model.design import Coefficients, Design, choose
from engine.inference.model.seasons import Harmonics
from engine.inference.model.tails import GATHERED, Tails

_FEWEST_ERRORS = 40
_MOST_ERRORS = 4000  # enough to choose a few numbers by
_DEGREES = 5.0  # of the Student's t by which a factor is judged, so that no few errors decide


@dataclass(frozen=True, eq=False)
class _Drift:
    times: Ints
    memory: float  # in steps
    prior: float
    earlier: Floats  # (errors, 2): the decayed sums of sizes and of weights, up to each error
    later: Floats  # and from each error on

    def __call__(self, steps: Floats) -> Floats:
        after = np.searchsorted(self.times, steps, side="right")
        sums = np.full((len(steps), 2), self.prior)
        for table, place in (self.earlier, after - 1), (self.later, after):
            at = place.clip(0, len(self.times) - 1)
            decay = np.exp(-np.abs(steps - self.times[at]) / self.memory) * (at == place)
            sums += table[at] * decay[:, None]
        return np.asarray(sums[:, 0] / sums[:, 1])

    def foreseen(self, lead: float) -> Floats:
        """The factor so many steps after each error, from that error and those before it."""
        sums = self.earlier * np.exp(-lead / self.memory) + self.prior
        return np.asarray(sums[:, 0] / sums[:, 1])


@dataclass(frozen=True, eq=False)
class Scale:
    season: Coefficients = Coefficients()  # noqa: RUF009
    factor: float = 1.0
    drifts: tuple[_Drift, ...] = ()
    tails: Tails = Tails()  # noqa: RUF009
    innovation: float = 1.0  # the variance of a one-step error
    size: float = 1.0  # the root mean square of s
    jumps: float = 0.0  # the share of the errors' variance that is beyond a normal law's

    @classmethod
    def of(
        cls,
        times: Ints,
        errors: Floats,
        weights: Floats,
        seasons: list[Harmonics],
        innovation: float,
    ) -> Scale:
        """From standardised one-step errors. A weight is the share of one that is not noise."""
        if weights.sum() < _FEWEST_ERRORS or not errors.any():
            return cls(innovation=innovation)
        errors = errors / np.sqrt(np.average(errors**2, weights=weights))
        ordinary = (np.quantile(np.abs(errors), 0.7) / 1.036) ** 2
        jumps = max(0.0, 1 - ordinary * (1.1 + 4 / np.sqrt(len(errors))))
        season = _seasonal(times, np.abs(errors), weights, seasons)
        seasonal = np.exp(season.effect(times))
        factor = float(np.mean(seasonal**2) ** -0.5)
        errors = errors / seasonal / factor
        gap, sizes, drifts = float(np.quantile(np.diff(times), 0.25)) or 1.0, np.abs(errors), []
        for memories in priors.SCALE_MEMORIES:
            if found := _drifting(times, sizes, weights, gap, memories):
                drifts.append(found[0])
                sizes = sizes / found[1]
        scale = cls(season, factor, tuple(drifts), innovation=innovation)
        if np.mean(weights > 0.5) < 0.9:  # the errors of pseudo-values have no shape to speak of
            return scale
        totals, sums = np.r_[0, np.cumsum(errors)], []
        for size in GATHERED[len(errors) >= 8 * GATHERED]:
            foreseen = np.prod([drift.foreseen(gap * size / 2)[:-size] for drift in drifts], axis=0)
            sums.append((totals[size + 1 :] - totals[1:-size]) / np.sqrt(size) / foreseen)
        return replace(scale, tails=Tails.of(sums), jumps=jumps)

    def __call__(self, steps: Ints, memory: Floats) -> Floats:
        """s, for errors that gather over about `memory` steps and so see a blurred scale."""
        logs = np.zeros(len(steps))
        for block, own in self.season.design.parts(self.season.mean):
            if own.any():
                assert isinstance(block, Harmonics)
                turns = 2 * np.pi * memory[:, None] * np.tile(block.frequencies, 2)
                logs += block.columns(steps) / np.sqrt(1 + turns**2) @ own
        result = self.size * np.exp(logs)
        # Blurring must not change the mean variance.
        sharp = 1 / (1 + (2 * np.pi * memory / self._period) ** 2)
        result *= self.factor**sharp
        for drift in self.drifts:
            result *= drift(steps - np.minimum(memory, (steps - drift.times[-1]).clip(min=0)))
        return np.asarray(result)

    @property
    def _period(self) -> float:
        """That of the season in which the scale changes most."""
        parts = self.season.design.parts(self.season.mean)
        sizes = [(own @ own, b.season) for b, own in parts if isinstance(b, Harmonics)]
        return float(max(sizes, default=(0, np.inf))[1])


def _seasonal(
    times: Ints, sizes: Floats, weights: Floats, seasons: list[Harmonics]
) -> Coefficients:
    """A regression of the errors' sizes with a log link, by Fisher scoring."""
    blocks = [block.leading(priors.SCALE_HARMONICS) for block in seasons]
    if not blocks:
        return Coefficients()
    some = np.random.default_rng(0).permutation(len(times))[: 4 * _MOST_ERRORS]
    columns, sizes, weights = Design.whole(blocks).columns(times[some]), sizes[some], weights[some]
    columns -= np.average(columns, axis=0, weights=weights)
    gram, logs = columns.T * weights @ columns, np.zeros(len(some))
    for _ in range(4):
        left = sizes / np.exp(logs)
        left = left / np.average(left, weights=weights) - 1
        spread = max(0.57, float(np.average(left**2, weights=weights)))
        projection = (weights * (logs + left)) @ columns
        found = choose(tuple((block,) for block in blocks), gram / spread, projection / spread)
        if not found.mean.any():
            break
        logs = columns @ found.mean
    return found


def _drifting(
    times: Ints, sizes: Floats, weights: Floats, gap: float, memories: tuple[float, ...]
) -> tuple[_Drift, Floats] | None:
    """The best factor with one of these memories, and what it is at each error without that one."""
    terms = np.column_stack([weights * sizes / np.average(sizes, weights=weights), weights])
    some = slice(None, None, len(times) // _MOST_ERRORS + 1)

    def log_likelihood(factors: Floats) -> float:
        left = sizes[some] / factors
        size = np.average(left, weights=weights[some]) * np.sqrt(_DEGREES)
        terms = np.log(factors * size) + (_DEGREES + 1) / 2 * np.log1p((left / size) ** 2)
        return float(-weights[some] @ terms)

    best, found = log_likelihood(np.ones(len(times[some]))) + priors.SCALE_GAIN, None
    for memory in (m for m in memories if m <= len(times) / 2):
        earlier = _decayed(times, terms, memory * gap)
        for share in priors.SCALE_SHRINKAGE:
            prior = share * memory * float(weights.mean())
            before = earlier[some] - terms[some] + prior
            if (own := log_likelihood(before[:, 0] / before[:, 1])) > best:
                best, found = own, (memory * gap, prior, earlier)
    if not found:
        return None
    memory, prior, earlier = found
    later = _decayed(-times[::-1], terms[::-1].copy(), memory)[::-1]
    # The usual size, to which the factor returns, is its root mean square and not its mean.
    both = earlier + later - terms
    usual = np.array([np.sqrt(np.mean((both[:, 0] / both[:, 1]) ** 2)), 1])
    others = (both - terms) / usual + prior
    return _Drift(times, memory, prior, earlier / usual, later / usual), others[:, 0] / others[:, 1]


@compiled
def _decayed(times: Ints, terms: Floats, memory: float) -> Floats:
    sums = terms.copy()
    for i in range(1, len(times)):
        decay = np.exp((times[i - 1] - times[i]) / memory)
        for k in range(2):
            sums[i, k] += decay * sums[i - 1, k]
    return sums
