"""Regimes: a Gaussian hidden Markov model, fitted by accelerated EM from several starts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Ints
from engine.band import Band
from engine.errors import MultirateError
from engine.forecasting.exploring.correlation import correlogram
from engine.forecasting.exploring.series import Series, rates
from engine.forecasting.models.known import Known
from engine.forecasting.models.markov import Chain, Expectation, expect, likeliest_path, rows_to_one
from engine.records.record import Record
from engine.work import Progress, Work, finish, portion

STATES = range(2, 7)
STARTS = 10
VALUES_PER_STATE = 5
_SCOUTING_PASSES = 13
_FINALISTS = 3
_MOST_CYCLES = 300
_SCOUTED_VALUES = 10_000
# A climb ends when it gains less log-likelihood than this for each value.
_FINE, _ENOUGH_FOR_BIC = 1e-10, 1e-7
_FINISHING = 100  # times as much on the whole of a long series, where each pass is dear
_NONE = Known()


@dataclass(frozen=True)
class Regimes(Chain):
    """A fitted chain. One move is one value of `series`.

    Its states are in order of falling mean, unless parameters were given.
    """

    series: Series
    log_likelihood: float
    probabilities: Floats  # (values, states), given all the values
    collapsed: bool  # some state holds only a few values, or only one repeated value
    parameters: int  # that were estimated

    @property
    def bic(self) -> float:
        return float(self.parameters * np.log(self.series.seen.sum()) - 2 * self.log_likelihood)

    @cached_property
    def path(self) -> Ints:
        return likeliest_path(self, self.series.values)

    @cached_property
    def leaves_correlation(self) -> bool:
        """Whether neighbours resemble each other within regimes, which the model rules out."""
        residuals = (self.series.values - self.means[self.path]) / self.sds[self.path]
        found = correlogram(residuals, 3)
        return bool(found.white_p < 0.01 and np.nanmax(np.abs(found.acf)) > 0.2)

    def forecast(self, horizon: int, level: float = 0.9) -> Band:
        """From the state probabilities at the last value."""
        return self.band(self.ahead(self.probabilities[-1], horizon), level)


@dataclass(frozen=True)
class RegimeChoice:
    best: Regimes
    bics: dict[int, float]  # by number of states; 1 is a single normal distribution


def fit_regimes(
    record: Record,
    states: int | None = None,
    starts: int = STARTS,
    seed: int = 0,
    *,
    means: ArrayLike = (),
    sds: ArrayLike = (),
    transition: ArrayLike = (),
) -> Regimes:
    """Fit the record at the rate at which it has the most values. Gaps are moves unobserved.

    Parameters that are given are held, and set the number of states, which is otherwise two.
    """
    given = Known(*(tuple(np.ravel(part).tolist()) for part in (means, sds, transition)))
    count = (given.states or 2) if states is None else states
    return finish(regimes_work(rates(record)[0], count, starts, seed, given=given))


def choose_regimes(series: Series, starts: int = STARTS, seed: int = 0) -> Work[RegimeChoice]:
    """Fit each number of states that the values allow, and keep the sound one with least BIC."""
    values = series.require(2 * VALUES_PER_STATE, "A model with regimes")
    count = len(values)
    bics = {1: float(count * (np.log(2 * np.pi * values.var()) + 1) + 2 * np.log(count))}
    allowed = [states for states in STATES if states * VALUES_PER_STATE <= count]
    best = None
    for index, states in enumerate(allowed):
        start, end = index / len(allowed), (index + 1) / len(allowed)
        work = regimes_work(series, states, starts, seed, _ENOUGH_FOR_BIC)
        found = yield from portion(work, start, end)
        if best is None or (found.collapsed, found.bic) < (best.collapsed, best.bic):
            best = found
        if found is best or not found.collapsed:
            bics[states] = found.bic
        yield Progress(end, "Comparing numbers of states", RegimeChoice(best, dict(bics)))
        if states >= best.states + 2 and count > _SCOUTED_VALUES:
            break  # BIC has risen twice, and surplus states are the slowest to converge
    assert best is not None
    return RegimeChoice(best, bics)


def regimes_work(
    series: Series,
    states: int,
    starts: int = STARTS,
    seed: int = 0,
    precision: float = _FINE,
    given: Known = _NONE,
) -> Work[Regimes]:
    """Every start climbs a little and the best few finish. Long series are scouted on a sample."""
    if states not in STATES:
        raise MultirateError(f"A model with regimes has 2 to 6 states, not {states}.")
    if starts < 1:
        raise MultirateError("Fitting regimes needs at least one start.")
    given.check(states)
    fewest = 2 if given.whole else states * VALUES_PER_STATE
    observed = series.require(fewest, f"A model with {states} regimes")
    centre, scale = observed.mean(), observed.std()
    values, text = (series.values - centre) / scale, f"Fitting {states} regimes"
    floor = _least_sd(observed, series.resolution) / scale
    limits = _Limits(floor, given.standardised(centre, scale))
    sample, rng = _sample(values), np.random.default_rng(seed)
    scouts = []
    for index in range(1 if given.whole else starts):
        start = limits.given.matched(_start(sample, states, index, floor, rng), rng)
        climb = _climb(start, sample, limits, precision)
        *_, scout = islice(climb, _SCOUTING_PASSES)
        scouts.append(scout)
        yield Progress(0.4 * index / starts, text)
    finalists = []
    for index, scout in enumerate(sorted(scouts, key=_rank)[:_FINALISTS]):
        progress = Progress(0.4 + 0.4 * index / _FINALISTS, text)
        climb = _climb(scout.chain, sample, limits, precision)
        finalists.append((yield from _summit(climb, progress)))
    best = min(finalists, key=_rank)
    if sample is not values:
        climb = _climb(best.chain, values, limits, _FINISHING * precision)
        best = yield from _summit(climb, Progress(0.8, text))
    order = np.arange(states) if given.states else np.argsort(-best.chain.means)
    chain = best.chain.renumbered(order)
    chain = given.held_in(Chain(chain.transition, centre + scale * chain.means, scale * chain.sds))
    return Regimes(
        chain.transition,
        chain.means,
        chain.sds,
        series,
        float(best.found.log_likelihood - len(observed) * np.log(scale)),
        best.found.probabilities[order].T,
        best.collapsed,
        given.free_parameters(states),
    )


@dataclass(frozen=True)
class _Limits:
    floor: float  # of the standard deviations
    given: Known


@dataclass(frozen=True)
class _Point:
    chain: Chain
    found: Expectation
    limits: _Limits

    @property
    def collapsed(self) -> bool:
        """A narrow state on a handful of values is a spike of the likelihood, not a regime."""
        if self.limits.given.sds:
            return False
        counts, sds = self.found.moments[0], self.chain.sds
        spike = (counts < 2 * VALUES_PER_STATE) & (sds < 0.1 * np.median(sds))
        return bool((spike | (counts < 2.5) | (sds <= self.limits.floor)).any())


def _summit(climb: Iterator[_Point], progress: Progress) -> Work[_Point]:
    for point in climb:  # noqa: B007
        yield progress
    return point


def _rank(point: _Point) -> tuple[bool, float]:
    return point.collapsed, -point.found.log_likelihood


def _least_sd(observed: Floats, resolution: float) -> float:
    """No state is narrower than rounding, or than a small share of a small change in the values."""
    changes = np.abs(np.diff(observed[:: 1 + len(observed) // _SCOUTED_VALUES]))
    changes = changes[changes > 0]
    small = np.sort(changes)[len(changes) // 10] if len(changes) else observed.std()
    return float(max(resolution / 12**0.5, 0.1 * small, 1e-8 * observed.std()))


def _sample(values: Floats) -> Floats:
    """Twenty stretches spread over the observed values of a long series."""
    seen = np.flatnonzero(~np.isnan(values))
    if len(seen) <= 2 * _SCOUTED_VALUES:
        return values
    length = _SCOUTED_VALUES // 20
    firsts = np.linspace(0, len(seen) - length, 20).astype(int)
    return np.asarray(values[seen[(firsts[:, None] + np.arange(length)).ravel()]])


def _start(
    values: Floats, states: int, index: int, floor: float, rng: np.random.Generator
) -> Chain:
    """States as groups of the values: by local level, by local spread, by value, then at random."""
    observed = values[~np.isnan(values)]
    if index > 2:
        means = np.quantile(observed, rng.uniform(size=states))
        sds = np.exp(rng.uniform(-1.5, 0.3, states))
        stay = rng.uniform(0.3, 0.98)
        moves = stay * np.eye(states) + (1 - stay) * rng.dirichlet(np.ones(states), states)
        return Chain(moves, means, np.maximum(sds, floor))
    score = np.abs(np.diff(observed, prepend=observed[1])) if index == 1 else observed
    if index < 2:
        score = np.convolve(score, np.ones(5), "same")
    # Rounded, so that ties stay ties whatever the data's units.
    order = np.argsort(np.round(score, 9), kind="stable")
    labels = np.empty(len(observed), dtype=int)
    labels[order] = np.arange(len(observed)) * states // len(observed)
    counts = np.bincount(labels)
    means = np.bincount(labels, observed) / counts
    sds = np.sqrt(np.bincount(labels, (observed - means[labels]) ** 2) / counts)
    pairs = np.bincount(labels[:-1] * states + labels[1:], minlength=states**2).astype(float)
    return Chain(rows_to_one(pairs.reshape(states, states) + 1), means, np.maximum(sds, floor))


def _climb(chain: Chain, values: Floats, limits: _Limits, precision: float) -> Iterator[_Point]:
    """EM with Varadhan and Roland's squared extrapolation. The best point after each pass."""
    point, longest = _Point(chain, expect(chain, values), limits), 4.0
    tolerance = max(1e-6, precision * len(values))
    yield point
    for _ in range(_MOST_CYCLES):
        once = _maximise(point)
        middle = _Point(once, expect(once, values), limits)
        yield point
        origin, after_one = _packed(point.chain), _packed(once)
        move = after_one - origin
        bend = _packed(_maximise(middle)) - after_one - move
        stride = min(max(1.0, float(np.sqrt(move @ move / (bend @ bend + 1e-200)))), longest)
        far = origin + 2 * stride * move + stride**2 * bend
        leap = limits.given.held_in(_unpacked(far, chain.states, limits.floor))
        landed = _Point(leap, expect(leap, values), limits)
        if not landed.found.log_likelihood >= middle.found.log_likelihood:
            landed, longest = middle, max(1.0, stride / 4)
        elif stride == longest:
            longest *= 4
        gain = landed.found.log_likelihood - point.found.log_likelihood
        point = landed if gain > 0 else point
        yield point
        if gain < tolerance:
            return


def _maximise(point: _Point) -> Chain:
    """The M step.

    The chain starts in equilibrium π(P), which adds Σ γ₀ log π to what P maximises. That term's
    gradient is πᵢ gⱼ with g = (I - P + 1πᵀ)⁻¹ (γ₀ / π), and it joins the expected counts.
    """
    chain, found, limits = point.chain, point.found, point.limits
    counts, sums, squares = found.moments
    counts = np.maximum(counts, 1e-300)
    shifts = np.zeros(chain.states) if limits.given.means else sums / counts
    sds = np.sqrt(np.maximum(squares / counts - shifts**2, limits.floor**2))
    shares = np.maximum(chain.equilibrium, 1e-300)
    system = np.eye(chain.states) - chain.transition + shares
    pull = np.linalg.solve(system, found.probabilities[:, 0] / shares)
    # A constant may be added along a row without moving the fixed point; none may be negative.
    moves = found.moves + chain.transition * np.outer(shares, pull - pull.min())
    return limits.given.held_in(Chain(rows_to_one(moves), chain.means + shifts, sds))


def _packed(chain: Chain) -> Floats:
    """Square roots of probabilities, on which a move that is dying out settles quickly."""
    return np.concatenate([chain.means, np.log(chain.sds), np.sqrt(chain.transition).ravel()])


def _unpacked(vector: Floats, states: int, floor: float) -> Chain:
    sds = np.maximum(np.exp(np.minimum(vector[states : 2 * states], 20)), floor)
    moves = rows_to_one(vector[2 * states :].reshape(states, states) ** 2)
    return Chain(moves, vector[:states], sds)
