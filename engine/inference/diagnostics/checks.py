"""What is odd about a record or its fit, in plain words.

The tests use one-step errors, which are independent and standard normal where the model is right.
Each is strict enough to stay quiet on about 99 sound records in 100.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import special

from engine.arrays import Floats
from engine.inference.diagnostics.doubts import Finding
from engine.inference.fitting.linear_bayes import LinearBayes
from engine.inference.model.catalogue import FLEXIBLE
from engine.inference.model.rows import Rows
from engine.inference.model.shocks import is_flood
from engine.inference.model.tails import student
from engine.inference.posterior.fit import Fit
from engine.records.grid import counted
from engine.records.record import Record
from engine.work import Progress, Work

FALSE_ALARM = 0.005
LEAST_CORRELATION = 0.1  # a long record shows up smaller ones, which do no harm
FEWEST_ERRORS = 12


def findings(fit: Fit) -> Work[tuple[Finding, ...]]:
    """What the one-step errors show, beyond the fit's `doubts`. Empty if nothing stands out."""
    yield Progress(0.0, "Checking the fit")
    leader, found = max(fit.groups, key=len), list[Finding]()
    data = leader.data
    whitener = leader.whitener()
    seen = whitener.diagonal > 0
    seen[data.observations.bounded] = False
    rows, errors = data.rows.take(np.flatnonzero(seen)), whitener(data.residuals)[seen]
    yield Progress(0.5, "Checking the fit")
    if len(rows) >= FEWEST_ERRORS:
        found += _outliers(fit.record, rows, errors)
    # The values that pass a bound are the large ones, so their errors are no fair sample.
    if len(rows) >= FEWEST_ERRORS and not data.censored:
        for step in _rate_changes(data.rows):
            # What a unit rise in level there adds to the errors.
            shift = whitener(data.rows.masses * (data.rows.starts >= step))[seen]
            found += _breaks(fit.record, rows, errors, step, shift)
        found += _autocorrelation(fit.record, rows, errors)
    return (*found, *_prior_decides(fit))


def prior_share(fit: Fit, frequencies: Floats) -> Floats:
    """The share of the prior's variance of log f that the data have left: 1 if they say nothing."""
    sds = fit.posterior.prior_sds[1:] if isinstance(fit.posterior, LinearBayes) else FLEXIBLE.sds
    shares = (fit.log_spectrum_draws(frequencies).var(axis=0) / (sds @ sds / 2)).clip(max=1)
    # Slow values see only the sum over the aliases, and the prior shares it out.
    return np.where(frequencies > 0.55 / fit.rows.interval, 1.0, shares)


def _rate_changes(rows: Rows) -> list[int]:
    """The first step of each source that follows on from another."""
    owns = [rows.sources == source for source in np.flatnonzero(np.bincount(rows.sources))]
    spans = sorted((int(rows.starts[own][0]), int(rows.ends[own][-1])) for own in owns)
    return [later[0] for earlier, later in pairwise(spans) if later[0] > earlier[1]][:8]


def _outliers(record: Record, rows: Rows, errors: Floats) -> Iterator[Finding]:
    """Those that neither a shock nor the tails of the other errors explain."""
    sizes = np.abs(errors) / max(0.5, float(np.sqrt(np.mean(errors.clip(-3, 3) ** 2))))
    degrees = student(np.sort(sizes**2)[:-3])[0]
    wild = sizes > -special.stdtrit(degrees, FALSE_ALARM / 2 / len(errors))
    # A wild value spoils the forecast of the next one too.
    first = np.flatnonzero(wild & ~np.r_[False, wild[:-1]])
    scores = sizes * np.sign(errors)
    first = np.array([row for row in first.tolist() if not is_flood(rows, scores, row)], np.int64)
    if len(first):
        worst = np.sort(first[np.argsort(-sizes[first])[:3]])
        times = ", ".join(record.grid.label(rows.starts[k]) for k in worst)
        yield Finding(
            "Outliers",
            f"{counted(len(first), 'value')} {'lies' if len(first) == 1 else 'lie'} far from what "
            f"the values before would suggest ({'most of all ' * (len(first) > 3)}{times}). "
            "Such values raise the spectrum and widen the bands, so exclude any that are mistakes.",
        )


def _breaks(
    record: Record, rows: Rows, errors: Floats, step: int, shift: Floats
) -> Iterator[Finding]:
    when = f"where the rate changes ({record.grid.label(step)})"
    score = float(shift @ errors) / max(float(np.linalg.norm(shift)), 1e-300)
    if abs(score) > -special.ndtri(FALSE_ALARM / 2):
        yield Finding(
            "Level",
            f"The level {'rises' if score > 0 else 'falls'} more than the series explains {when}. "
            "Check that both sources measure the same thing, and whether each holds readings, "
            "totals or means.",
        )
    at = int(np.searchsorted(rows.ends, step))
    if not 0 < at < len(rows):
        return
    before, after = (errors[rows.sources == rows.sources[k]].clip(-4, 4) for k in (at - 1, at))
    ratio = float(np.mean(after**2) / max(np.mean(before**2), 1e-300))
    chance = float(special.fdtr(len(after), len(before), ratio))
    if min(chance, 1 - chance) < FALSE_ALARM / 2 and not 0.5 < ratio < 2:
        yield Finding(
            "Variance",
            f"Surprises become {ratio**0.5:.2g} times as large {when}. The spectrum is a mean of "
            "the two. If one instrument is noisier, state its measurement noise.",
        )


def _autocorrelation(record: Record, rows: Rows, errors: Floats) -> Iterator[Finding]:
    """Ljung and Box's test, on the largest source."""
    source = int(np.bincount(rows.sources).argmax())
    own = errors[rows.sources == source].clip(-4, 4)
    own, lags = own - own.mean(), np.arange(1, min(24, len(own) // 4) + 1)
    if not len(lags) or not own.any():
        return
    correlations = np.array([own[lag:] @ own[:-lag] for lag in lags]) / (own @ own)
    statistic = len(own) * (len(own) + 2) * np.sum(correlations**2 / (len(own) - lags))
    worst = int(np.abs(correlations).argmax())
    chance = special.chdtrc(len(lags), statistic)
    if chance < FALSE_ALARM and abs(correlations[worst]) > LEAST_CORRELATION:
        apart = record.grid.duration(lags[worst] * record.active[source].interval)
        yield Finding(
            "Autocorrelation",
            f"The fit leaves a pattern behind: its errors {apart} apart have a correlation of "
            f"{correlations[worst]:.2f}. The bands may be too narrow.",
        )


def _prior_decides(fit: Fit) -> Iterator[Finding]:
    frequencies = (np.arange(128) + 0.5) / 256
    unsure = frequencies[prior_share(fit, frequencies) > 0.5]
    if len(unsure) >= len(frequencies) / 10:
        periods = np.minimum(1 / unsure, fit.rows.span)
        shortest, longest = (fit.record.grid.duration(periods[k]) for k in (-1, 0))
        remedy = "at a faster rate " * bool(periods[-1] < 2 * fit.rows.interval)
        yield Finding(
            "Prior",
            f"The prior and not the data decides {len(unsure) / len(frequencies):.0%} of the "
            f"spectrum, at periods between {shortest} and {longest}. More values {remedy}"
            "would settle it.",
        )
