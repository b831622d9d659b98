"""The scale s(t) of the random part, and the weight of its tails. They shape bands, not centres.

The variance is a seasonal factor times a slow and a fast drifting one. A drifting factor is a
mean of squared errors with exponential weights, shrunk towards 1, so beyond the record it returns
to the usual size. Each factor is kept only if it predicts the sizes of the errors.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from engine.arrays import Floats, Ints, compiled
from engine.inference.model.design import Coefficients, Design, choose
from engine.inference.model.seasons import Harmonics

FEWEST_ERRORS = 40
DEGREES = np.array([1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0, 6.0, 8.0, 12.0, 20.0, 50.0])
_FEWEST_DEGREES = 3.0  # with fewer, a law of this variance would put all of it in rare values
_HARMONICS = 4
_NEEDED_GAIN = 2.5  # in log-likelihood: pays for the choice of a factor's memory and strength
_MEMORIES = ((1500.0, 400.0, 100.0, 30.0), (12.0, 4.0))  # in values: the slow factor's, the fast's
_PRIOR_SHARES = (0.1, 0.4, 1.5)  # the weight of the usual size, beside that of the errors
_MOST_ERRORS = 4000  # enough to choose a few numbers by


@dataclass(frozen=True, eq=False)
class _Drift:
    times: Ints
    memory: float  # in steps
    prior: float
    earlier: Floats  # (errors, 2): the decayed sums of squares and of weights, up to each error
    later: Floats  # and from each error on

    def __call__(self, steps: Floats) -> Floats:
        after = np.searchsorted(self.times, steps, side="right")
        sums = np.full((len(steps), 2), self.prior)
        for table, place in (self.earlier, after - 1), (self.later, after):
            at = place.clip(0, len(self.times) - 1)
            decay = np.exp(-np.abs(steps - self.times[at]) / self.memory) * (at == place)
            sums += table[at] * decay[:, None]
        return sums[:, 0] / sums[:, 1]


@dataclass(frozen=True, eq=False)
class Scale:
    season: Coefficients = Coefficients()  # noqa: RUF009
    drifts: tuple[_Drift, ...] = ()
    factor: float = 1.0
    degrees: float = np.inf  # of Student's t
    largest: float = np.inf  # error seen, in standard deviations
    innovation: float = 1.0  # the variance of a one-step error

    @classmethod
    def of(
        cls,
        times: Ints,
        errors: Floats,
        weights: Floats,
        seasons: list[Harmonics],
        innovation: float,
    ) -> "Scale":
        """From standardised one-step errors. A weight is the share of one that is not noise."""
        if weights.sum() < FEWEST_ERRORS or not errors.any():
            return cls()
        squares = errors**2 / np.average(errors**2, weights=weights)
        measured = weights > 0.5
        degrees = student(squares[measured])[0] if measured.mean() > 0.9 else np.inf
        season, drifts = _seasonal(times, squares, weights, seasons, degrees), []
        factors = np.exp(season.effect(times))
        for memories in _MEMORIES:
            if found := _drifting(times, squares / factors, weights, memories, degrees):
                drifts.append(found[0])
                factors *= found[1]
        left = squares / factors
        size = float(np.average(left, weights=weights))
        if degrees < DEGREES[-1]:
            degrees = max(student(left[measured])[0], _FEWEST_DEGREES)
        degrees = np.inf if degrees >= DEGREES[-1] else degrees
        largest = max(4.0, float(np.sqrt(left.max() / size)))
        scale = cls(season, tuple(drifts), 1.0, degrees, largest, innovation)
        some = times[:: len(times) // _MOST_ERRORS + 1]
        return replace(scale, factor=1 / float(scale.variances(some, np.zeros(len(some))).mean()))

    def variances(self, steps: Ints, memory: Floats) -> Floats:
        """s², for errors that gather over about `memory` steps and so see a blurred scale."""
        logs = np.zeros(len(steps))
        for block, own in self.season.design.parts(self.season.mean):
            if own.any():
                assert isinstance(block, Harmonics)
                turns = 2 * np.pi * memory[:, None] * np.tile(block.frequencies, 2)
                logs += block.columns(steps) / np.sqrt(1 + turns**2) @ own
        result = self.factor * np.exp(logs)
        for drift in self.drifts:
            result *= drift(steps - np.minimum(memory, (steps - drift.times[-1]).clip(min=0)))
        return np.asarray(result)

    def degrees_at(self, variances: Floats) -> Floats:
        """An error that gathers many steps has lighter tails than one step's."""
        gathered = np.sqrt(np.maximum(variances / self.innovation, 1))
        return np.asarray(2 + (self.degrees - 2) * gathered)

    def steps(self, random: np.random.Generator, shape: tuple[int, int]) -> Floats:
        """Independent errors of variance 1, none much larger than the record's largest."""
        if np.isinf(self.degrees):
            return random.standard_normal(shape)
        limit = self.largest * np.sqrt(self.degrees / (self.degrees - 2))
        quantiles = special.stdtrit(self.degrees, (np.arange(4096) + 0.5) / 4096).clip(
            -limit, limit
        )
        return np.asarray((quantiles / quantiles.std())[random.integers(4096, size=shape)])


def student(squares: Floats) -> tuple[float, float]:
    """The degrees of freedom and the squared scale of the likeliest Student's t about zero."""
    squares, nu = squares[:: len(squares) // _MOST_ERRORS + 1], DEGREES[:, None]
    sizes = np.full(nu.shape, max(np.median(squares) / 0.55, 1e-4 * squares.mean(), 1e-300))
    for _ in range(4):
        weights = (nu + 1) / (nu + squares / sizes)
        sizes = np.maximum((weights @ squares) / weights.sum(axis=1), 1e-300)[:, None]
    constants = special.gammaln((nu + 1) / 2) - special.gammaln(nu / 2) - np.log(nu * sizes) / 2
    likelihoods = (constants - (nu + 1) / 2 * np.log1p(squares / sizes / nu)).sum(axis=1)
    # Tails count as heavy only where that fits clearly better.
    likelihoods[-1] += 1.5
    best = int(likelihoods.argmax())
    return float(DEGREES[best]), float(sizes[best, 0])


def _tamed(squares: Floats, degrees: float) -> Floats:
    """Of squared errors of mean 1: a wild one counts for no more than heavy tails allow."""
    if degrees < DEGREES[-1]:
        squares = squares / (1 + squares / (4 * max(degrees, _FEWEST_DEGREES)))
    return squares


def _seasonal(
    times: Ints, squares: Floats, weights: Floats, seasons: list[Harmonics], degrees: float
) -> Coefficients:
    """A gamma regression with a log link, by Fisher scoring."""
    blocks = [block.leading(_HARMONICS) for block in seasons]
    if not blocks:
        return Coefficients()
    some = np.random.default_rng(0).permutation(len(times))[: 4 * _MOST_ERRORS]
    columns, squares, weights = (
        Design.whole(blocks).columns(times[some]),
        squares[some],
        weights[some],
    )
    columns -= np.average(columns, axis=0, weights=weights)
    # The sizes of errors come in spells, so neighbours tell less than their number.
    gram, logs = columns.T * weights @ columns, np.zeros(len(some))
    for _ in range(4):
        left = _tamed(squares / np.exp(logs), degrees)
        left = left / np.average(left, weights=weights) - 1
        spread = 1.5 * max(2.0, float(np.average(left**2, weights=weights)))
        projection = (weights * (logs + left)) @ columns
        found = choose(tuple((block,) for block in blocks), gram / spread, projection / spread)
        if not found.mean.any():
            break
        logs = columns @ found.mean
    return found


def _drifting(
    times: Ints, squares: Floats, weights: Floats, memories: tuple[float, ...], degrees: float
) -> tuple[_Drift, Floats] | None:
    """The best factor with one of these memories, and what it is at each error without that one."""
    squares = _tamed(squares / np.average(squares, weights=weights), degrees)
    terms = np.column_stack([weights * squares / np.average(squares, weights=weights), weights])
    gap, some = (
        float(np.quantile(np.diff(times), 0.25)) or 1.0,
        slice(None, None, len(times) // _MOST_ERRORS + 1),
    )
    nu, best, found = min(max(degrees, 4.0), DEGREES[-1]), _NEEDED_GAIN, None

    def likelihood(factors: Floats) -> float:
        """Of errors that follow Student's t, with their usual size near its best."""
        left = terms[some, 0] / np.maximum(weights[some], 1e-9) / factors
        size = np.average(left, weights=weights[some]) * (nu - 2)
        return float(
            -weights[some] @ (np.log(factors * size) + (nu + 1) * np.log1p(left / size)) / 2
        )

    plain = likelihood(np.ones(len(times[some])))
    for memory in (m for m in memories if m <= len(times) / 2):
        earlier = _decayed(times, terms, memory * gap)
        for share in _PRIOR_SHARES:
            prior = share * memory * float(weights.mean())
            before = earlier[some] - terms[some] + prior
            if (gain := likelihood(before[:, 0] / before[:, 1]) - plain) > best:
                best, found = gain, (memory * gap, prior, earlier)
    if not found:
        return None
    memory, prior, earlier = found
    later = _decayed(-times[::-1], terms[::-1].copy(), memory)[::-1]
    others = earlier + later - 2 * terms + prior
    return _Drift(times, memory, prior, earlier, later), others[:, 0] / others[:, 1]


@compiled
def _decayed(times: Ints, terms: Floats, memory: float) -> Floats:
    sums = terms.copy()
    for i in range(1, len(times)):
        decay = np.exp((times[i - 1] - times[i]) / memory)
        for k in range(2):
            sums[i, k] += decay * sums[i - 1, k]
    return sums
