"""All that advice needs from a fit. No price enters here, so a change of price is instant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.decisions.designs import designs_for
from engine.decisions.gain import samplings_of
from engine.decisions.goal import Goal, Sampling, ValueKind
from engine.decisions.hidden import Hidden
from engine.decisions.trials import (
    Recent,
    Trial,
    block_ends,
    pattern_learned,
    simulate_trial,
    twins_of,
)
from engine.decisions.variance import circle_length, error_variances
from engine.inference.model.rows import Rows
from engine.inference.posterior.fit import Fit
from engine.work import Progress, Work, portion

_TRIAL_LENGTHS = np.array([1, 2, 3, 4, 6, 8, 12, 18, 24, 36, 60, 120, 240, 480, 960])
_USUAL_LENGTHS = 12  # the longer ones are tried only after a record that is longer still
_RECENT_VALUES = 24
_MOST_CELLS = 4_000_000  # draws times frequencies; past it, draws are left out
_LEAST_DRAWS = 50


@dataclass(frozen=True, eq=False)
class Outlook:
    """Error variances as (draws, rates), with rates from fastest to slowest.

    `unlearned` is the part of them that comes from what the rate can never show: a hidden seasonal
    pattern, and aliases. The variances of `clues` (see `Errors`) add up to the aliases' part.
    Where the variances have been rescaled, `growth` is the factor by which `unlearned` has grown.
    `counts` are the samples in a due interval, where whole steps only approximate its months.
    """

    goal: Goal
    samplings: tuple[Sampling, ...]
    current: int
    variances: Floats
    unlearned: Floats
    clues: Floats
    growth: Floats | float = 1.0
    counts: Floats | None = None
    trials: tuple[Trial, ...] = ()

    @cached_property
    def intervals(self) -> tuple[int, ...]:
        return tuple(sampling.interval for sampling in self.samplings)

    @property
    def now(self) -> int:
        """The current rate's index."""
        return self.intervals.index(self.current)

    @cached_property
    def samples_per_period(self) -> Floats:
        whole = self.goal.interval / np.array(self.intervals)
        return whole if self.counts is None else self.counts

    @cached_property
    def copies(self) -> Floats:
        """How many times each draw occurs. Copies add nothing to Monte Carlo precision."""
        twins = twins_of(self.variances)
        return np.bincount(twins)[twins].astype(float)

    def standard_error(self, values: Floats) -> Floats:
        """The Monte Carlo error of the mean over draws, which run along the last axis."""
        squares = (values - values.mean(axis=-1, keepdims=True)) ** 2
        return np.asarray(np.sqrt(squares @ self.copies) / len(self.copies))

    @cached_property
    def mean_variances(self) -> Floats:
        return np.asarray(self.variances.mean(axis=0))

    def errors(self) -> Floats:
        """The root of each rate's expected squared error, in data units."""
        return np.sqrt(self.mean_variances)


def compare_rates(
    fit: Fit, goal: Goal, current: int, candidates: Sequence[int], kind: ValueKind
) -> Work[Outlook]:
    """The error that each rate leaves in the same due values. `kind` is that of the samples."""
    samplings = samplings_of(fit.record, goal, sorted({current, *candidates}), kind)
    return compare_samplings(fit, goal, int(current), samplings)


def compare_samplings(
    fit: Fit, goal: Goal, current: int, samplings: tuple[Sampling, ...]
) -> Work[Outlook]:
    """`samplings` run from fastest to slowest."""
    circle = circle_length(goal, samplings[-1].interval, fit.seasons)
    spectra = _at_most(fit, max(_LEAST_DRAWS, 2 * _MOST_CELLS // circle)).log_spectrum_draws
    known, aliasing, clues = yield from error_variances(spectra, goal, samplings, fit.seasons)
    hidden = yield from _hidden(fit, goal, samplings)
    twins = twins_of(known)
    ranks = np.random.default_rng(fit.settings.seed).random(len(twins))[twins]
    unlearned = aliasing + np.column_stack([part.errors(ranks) for part in hidden])
    variances, unlearned = goal.scale**2 * (known + unlearned), goal.scale**2 * unlearned
    spread = clues.var(axis=0).sum(axis=0)
    clues *= goal.scale * np.sqrt(aliasing.mean(axis=0) / np.where(spread > 0, spread, 1))
    return Outlook(goal, samplings, current, variances, unlearned, clues)


def _hidden(fit: Fit, goal: Goal, samplings: Sequence[Sampling]) -> Work[list[Hidden]]:
    parts = []
    for sampling in samplings:
        yield Progress(1, "Comparing sampling rates")
        parts.append(Hidden.of(fit.pattern, goal, sampling, fit.record.length - 1))
    return parts


def with_trials(fit: Fit, outlook: Outlook, seed: int = 0) -> Work[Outlook]:
    """The outlook with every trial design simulated at every length."""
    designs = designs_for(outlook.samplings, outlook.current)
    if not designs:
        return outlook
    span = max(int(block_ends(design)[-1]) for design in designs)
    recent = _recent(fit.rows, outlook.samplings[outlook.now], span)
    lags = span - int((recent.ends - recent.widths).min(initial=0)) + 1
    autocovariance = _at_most(fit, len(outlook.variances)).autocovariance_draws(lags)
    # A trial must also tell what is still unknown of the fixed seasonal pattern from the rest.
    doubts = fit.pattern.doubt.diagonal().reshape(2, -1).mean(axis=0).clip(min=0)
    waves = np.cos(2 * np.pi * np.outer(fit.pattern.frequencies, np.arange(lags)))
    typical, autocovariance = autocovariance.mean(axis=0), autocovariance + doubts @ waves
    hidden = yield from portion(_hidden(fit, outlook.goal, outlook.samplings), 0, 0)
    known, whole = outlook.variances - outlook.unlearned, outlook.unlearned.mean(axis=0)[:, None]

    due, trials = outlook.goal.interval, []
    periods = _TRIAL_LENGTHS * -(-outlook.current // due)
    periods = periods[: max(_USUAL_LENGTHS, np.count_nonzero(periods * due <= fit.record.length))]
    for index, design in enumerate(designs):
        rng = np.random.default_rng([seed, index])
        work = simulate_trial(
            autocovariance, known, outlook.clues, design, recent, due, periods, rng
        )
        beliefs, learned = yield from portion(
            work, index / len(designs), (index + 1) / len(designs)
        )
        pattern = pattern_learned(hidden, typical, design, recent, periods * due)
        learned = np.reshape(outlook.growth, (-1, 1)) * (learned + outlook.goal.scale**2 * pattern)
        shares = learned / np.where(whole > 0, whole, 1)
        trials.append(Trial(design, periods, beliefs, shares))
    return replace(outlook, trials=tuple(trials))


def _at_most(fit: Fit, draws: int) -> Fit:
    return fit if sum(map(len, fit.groups)) <= draws else fit.thinned(draws)


def _recent(rows: Rows, sampling: Sampling, span: int) -> Recent:
    ends, widths = rows.ends[-_RECENT_VALUES:] - rows.ends[-1], rows.widths[-_RECENT_VALUES:]
    near = widths - ends <= max(span, 2 * sampling.interval)
    noise = sampling.noise / (widths[near] ** 2 if sampling.kind == "sum" else np.ones(near.sum()))
    return Recent(ends[near], widths[near], noise)
