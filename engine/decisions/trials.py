"""What would be believed after a trial, whatever the prices.

Each posterior draw in turn plays the truth and produces a trial's data. The other draws,
reweighted by their likelihood of the first values of those data, give the belief at every length
in one pass. Advice later scores the action that a belief leads to against the draw that played
the truth, so a poor belief can only understate a trial's value.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from engine.arrays import Bools, Floats, Ints
from engine.decisions.designs import Design
from engine.decisions.hidden import Hidden
from engine.work import Progress, Work

_BLOCK = 48  # values of a trial that are simulated one by one
_LONGEST_BLOCK = 4096  # in base steps, unless that is under eight values
_TEMPERINGS = 4
_DRAWS_AT_ONCE = 25


@dataclass(frozen=True, eq=False)
class Trial:
    """`beliefs` is (rates, lengths, runs): expected error variances, less a constant in each run.

    Run r has draw r mod draws as its truth. `learned` is (rates, lengths): the share that the
    trial removes of `Outlook.unlearned`, which the beliefs leave out.
    """

    design: Design
    periods: Ints
    beliefs: Floats
    learned: Floats


@dataclass(frozen=True, eq=False)
class Recent:
    """The record's last values, as means of `widths` steps ending at `ends` (0 or less)."""

    ends: Ints
    widths: Ints
    noise: Floats


def block_ends(design: Design) -> Ints:
    ends = design.ends(_BLOCK)
    return ends[: max(8, np.count_nonzero(ends <= _LONGEST_BLOCK) // 2 * 2)]


def simulate_trial(
    autocovariance: Floats,
    variances: Floats,
    clues: Floats,
    design: Design,
    recent: Recent,
    due: int,
    periods: Ints,
    rng: np.random.Generator,
    repeats: int = 2,
) -> Work[tuple[Floats, Floats]]:
    """`Trial.beliefs`, and the (rates, lengths) variance of the clues that the trial explains.

    Shapes: (draws, lags) autocovariances, (draws, rates) variances, (draws, clues, rates) clues.
    """
    ends = block_ends(design)
    roots = _conditional_roots(autocovariance, design, ends, recent)
    yield Progress(0.15, "Simulating trials")
    draws, size = roots.shape[:2]
    roots /= np.median(roots[:, -1, -1])
    values = (roots @ rng.standard_normal((draws, size, repeats))).transpose(1, 2, 0)
    whiteners = np.stack([lapack.dtrtri(root, lower=1)[0] for root in roots])

    counts = np.searchsorted(ends, periods * due, side="right")
    prefixes, prefix_of = np.unique(counts, return_inverse=True)
    seen = (np.arange(size) < prefixes[:, None]).astype(float)
    half_log_determinants = np.log(np.diagonal(roots, axis1=1, axis2=2)) @ seen.T
    # Single precision is plenty for weights, and takes half the time.
    log_likelihoods = np.empty((len(prefixes), draws, repeats * draws), np.float32)
    data, single, halves = (
        np.ascontiguousarray(a, np.float32)
        for a in (values.reshape(size, -1), whiteners, -seen / 2)
    )
    for start in range(0, draws, _DRAWS_AT_ONCE):
        for draw in range(start, min(start + _DRAWS_AT_ONCE, draws)):
            log_likelihoods[:, draw] = halves @ np.square(single[draw] @ data)
        yield Progress(0.15 + 0.45 * start / draws, "Simulating trials")
    log_likelihoods -= half_log_determinants.T[:, :, None].astype(np.float32)

    # A longer trial is n blocks. Their sum of log-likelihoods has n times the mean of one block,
    # which is known exactly, and √n times its scatter.
    blocks = periods * due / ends[-1]
    if blocks[-1] > 1:
        precisions = (whiteners.transpose(0, 2, 1) @ whiteners).reshape(draws, -1)
        covariances = (roots @ roots.transpose(0, 2, 1)).reshape(draws, -1)
        expected = -0.5 * precisions @ covariances.T - half_log_determinants[:, -1:]
        expected = np.tile(expected - expected.max(axis=0), repeats).astype(np.float32)

    twins = twins_of(variances)
    others = twins[:, None] != np.tile(twins, repeats)
    contrasts = variances - variances.mean(axis=1, keepdims=True)
    prior, clues = contrasts.mean(axis=0), clues - clues.mean(axis=0)
    facts = (contrasts - prior, clues.reshape(draws, -1))
    beliefs, explained, truths = [], [], np.tile(clues, (repeats, 1, 1))
    for index, (prefix, n) in enumerate(zip(prefix_of, blocks.tolist(), strict=True)):
        log_weights = log_likelihoods[prefix]
        if n > 1:
            log_weights = n**0.5 * log_weights + (n - n**0.5) * expected
        belief, guesses = _believe(log_weights, others, facts)
        beliefs.append((prior + belief).T)
        misses = truths - guesses.reshape(truths.shape)
        explained.append((truths**2 - misses**2).mean(axis=0).sum(axis=0).clip(min=0))
        yield Progress(0.6 + 0.4 * index / len(periods), "Simulating trials")
    return np.stack(beliefs, axis=1), np.stack(explained, axis=1)


def pattern_learned(
    hidden: Sequence[Hidden], autocovariance: Floats, design: Design, recent: Recent, spans: Ints
) -> Floats:
    """The (rates, spans) variance removed. Values past the first block are not counted."""
    ends = block_ends(design)
    root = _conditional_roots(autocovariance[None], design, ends, recent)[0]
    counts = np.searchsorted(ends, spans, side="right")
    return np.array([part.learned(ends, design.widths(ends), root)[counts] for part in hidden])


def twins_of(variances: Floats) -> Ints:
    """A label for each draw, shared by the copies that resampling made of it."""
    return np.unique(variances, axis=0, return_inverse=True)[1].ravel()


def _conditional_roots(
    autocovariance: Floats, design: Design, ends: Ints, recent: Recent
) -> Floats:
    """(draws, values, values) Cholesky factors of the trial's covariance, given recent values."""
    sampling, widths = design.sampling, design.widths(ends)
    noise = sampling.noise / (widths**2 if sampling.kind == "sum" else np.ones(len(ends)))
    covariance = covariance_of_means(
        autocovariance, np.r_[recent.ends, ends], np.r_[recent.widths, widths]
    )
    diagonal = np.arange(covariance.shape[1])
    # The floor outweighs rounding in covariances that a trend makes huge and nearly equal.
    covariance[:, diagonal, diagonal] += np.r_[recent.noise, noise] + 1e-12 * autocovariance[:, :1]
    try:
        roots = np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:  # an exact cycle, whose covariance rounding has made indefinite
        covariance[:, diagonal, diagonal] += 2 * np.abs(np.linalg.eigvalsh(covariance)[:, :1])
        roots = np.linalg.cholesky(covariance)
    known = len(recent.ends)
    return np.ascontiguousarray(roots[:, known:, known:], dtype=float)


def covariance_of_means(autocovariance: Floats, ends: Ints, widths: Ints) -> Floats:
    """(draws, values, values) covariances of means of `widths` steps ending at `ends`."""
    if (widths == 1).all():
        return autocovariance[:, np.abs(ends[:, None] - ends)]
    # Sums over pairs of steps are second differences of the twice-summed autocovariance.
    # Taking out the variance first keeps those sums small.
    variance = autocovariance[:, :1]
    summed = np.zeros((len(variance), autocovariance.shape[1] + 1))
    summed[:, 1:] = (autocovariance - variance).cumsum(axis=1).cumsum(axis=1)
    starts = ends - widths
    across = summed[:, np.abs(ends[:, None] - starts)]
    sums = across + across.transpose(0, 2, 1)
    sums -= summed[:, np.abs(ends[:, None] - ends)]
    sums -= summed[:, np.abs(starts[:, None] - starts)]
    return np.asarray(sums / np.outer(widths, widths) + variance[:, :, None])


def _believe(
    log_weights: NDArray[np.float32], others: Bools, facts: Sequence[Floats]
) -> list[Floats]:
    """Each run's expectation of each (draws, columns) table of centred facts.

    An informative trial leaves nearly all weight on a few draws, whose mean is noisy. So weights
    are also tried at powers ½, ¼, …, and the beliefs nearest to the runs' truths are kept.
    """
    runs = log_weights.shape[1]
    beliefs = [np.zeros((runs, table.shape[1])) for table in facts]
    if not others.any():
        return beliefs
    log_weights = np.where(others, log_weights, -np.inf)
    log_weights -= log_weights.max(axis=0)
    weights = np.exp(np.maximum(log_weights / 2 ** (_TEMPERINGS - 1), -5)) * others
    tempered = []
    for _ in range(_TEMPERINGS):
        tempered.append(weights / weights.sum(axis=0))
        weights *= weights
    for table, belief in zip(facts, beliefs, strict=True):
        spread = table.std(axis=0)
        if (varied := spread > 1e-9 * spread.max(initial=0)).any():
            scores = (table[:, varied] / spread[varied]).astype(np.float32)
            truths = np.resize(scores, (runs, scores.shape[1]))
            tried = [_stretched(each.T @ scores, truths) for each in tempered]
            belief[:, varied] = spread[varied] * min(tried, key=lambda g: ((g - truths) ** 2).sum())
    return beliefs


def _stretched(guesses: NDArray[np.float32], truths: NDArray[np.float32]) -> NDArray[np.float32]:
    """Tempering shrinks a belief towards the prior; a regression on the truth undoes that."""
    guesses = guesses - guesses.mean(axis=0)
    slope = float((guesses * truths).sum() / max((guesses**2).sum(), 1e-30))
    return np.asarray(min(max(slope, 0), 2) * guesses)
