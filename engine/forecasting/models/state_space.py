"""Local level, local trend and custom state-space models, with unknown parameters estimated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import solve_discrete_lyapunov

from engine.arrays import Floats
from engine.errors import MultirateError
from engine.forecasting.models.kalman import Innovations, Observations, StateSpace, innovations
from engine.forecasting.settings import StateSpaceSettings
from engine.scoring import Scored, iterates
from engine.spectra.levinson import autoregression
from engine.work import Progress, Work, portion

MOST_CUSTOM_STATES = 6
_VAGUE = 1e4  # the first state's variance, in squared changes from one value to the next
_MOST_ITERATIONS = 80
_NUDGE = 1e-4
_SMALL_LOG_VARIANCE, _LARGEST_LOG_VARIANCE = -8.0, 45.0


def estimate(seen: Observations, settings: StateSpaceSettings) -> Work[StateSpace]:
    """The model with the given parameters, and maximum likelihood values for the others."""
    template = _Template.of(seen, settings)
    starts = template.starts()
    if not starts[0].size:
        return template.model(starts[0])
    if len(seen.values) < starts[0].size + 3:
        raise MultirateError(f"Estimating this model needs at least {starts[0].size + 3} values.")

    def errors(theta: Floats) -> Innovations:
        return innovations(template.model(theta), seen)

    if len(seen.weights) > 50_000:  # long records have one sharp peak, and each pass is dear
        starts = [max(starts, key=lambda theta: errors(theta).log_likelihood)]
    peaks = []
    for index, start in enumerate(starts):
        work = _maximise(errors, start)
        peaks.append((yield from portion(work, index / len(starts), (index + 1) / len(starts))))
    log_likelihood, theta = max(peaks, key=lambda peak: peak[0])
    # A variance whose best value is zero only creeps towards it.
    for small in np.flatnonzero(theta[: np.isnan(template.sds).sum()] < _SMALL_LOG_VARIANCE):
        tried = np.where(np.arange(len(theta)) == small, -np.inf, theta)
        theta = tried if errors(tried).log_likelihood > log_likelihood - 1e-5 else theta
    return template.model(theta)


def first_guess(seen: Observations, settings: StateSpaceSettings) -> StateSpace:
    template = _Template.of(seen, settings)
    return template.model(template.starts()[0])


def state_names(settings: StateSpaceSettings) -> tuple[str, ...]:
    names = {"level": ("Level",), "trend": ("Level", "Slope")}
    return names.get(settings.structure) or tuple(
        f"State {index + 1}" for index in range(len(settings.design))
    )


@dataclass(frozen=True)
class _Template:
    """Parameters, free of units: log variances, then atanh partial autocorrelations, then level."""

    settings: StateSpaceSettings
    transition: Floats | None  # None: an autoregression in companion form, to be estimated
    design: Floats
    sds: Floats  # of w, then v; NaN where unknown
    sizes: Floats  # what is large for each of those
    first: float
    average: float
    spread: float

    @classmethod
    def of(cls, seen: Observations, settings: StateSpaceSettings) -> _Template:
        transition, design = _structure(settings)
        m = len(design)
        usable = seen.masses != 0
        levels = seen.values[usable] / seen.masses[usable] if usable.any() else seen.values
        if np.ptp(levels) == 0:
            raise MultirateError("A state-space model needs values that vary.")
        change = float(np.sqrt(np.mean(np.diff(levels) ** 2)))
        sizes = np.append(np.full(m, change / np.abs(design).max()), change)
        if settings.structure == "trend":
            sizes[1] *= 0.1 * len(levels) / len(seen.weights)
        if settings.state_sds and len(settings.state_sds) != m:
            raise MultirateError(f"Give {m} standard deviations for w, one for each state.")
        unknown = [np.nan] + [0.0 if transition is None else np.nan] * (m - 1)
        noise = np.nan if settings.noise_sd is None else settings.noise_sd
        sds = np.array([*(settings.state_sds or unknown), noise], dtype=float)
        if (sds < 0).any() or np.isinf(sds).any():
            raise MultirateError("A standard deviation is a number of zero or more.")
        return cls(settings, transition, design, sds, sizes, levels[0], levels.mean(), levels.std())

    @property
    def stable(self) -> bool:
        roots = 0 if self.transition is None else np.linalg.eigvals(self.transition)
        return bool(np.max(np.abs(roots)) < 1 - 1e-9)

    @property
    def fits_level(self) -> bool:
        return self.stable and self.settings.level is None

    def starts(self) -> list[Floats]:
        """Noise in the state, noise in the values, and both."""
        m, starts = len(self.design), []
        for state, noise, memory in ((-1.0, -1.0, 0.8), (-6.0, -0.5, 2.0), (0.0, -4.0, 0.0)):
            logs = np.append(np.full(m, state), noise)[np.isnan(self.sds)]
            partials = [memory] + [0.0] * (m - 1) if self.transition is None else []
            starts.append(np.concatenate([logs, partials, [0.0] * self.fits_level]))
        return starts

    def model(self, theta: Floats) -> StateSpace:
        m, free = len(self.design), np.isnan(self.sds)
        variances = self.sds**2
        logs = np.minimum(theta[: free.sum()], _LARGEST_LOG_VARIANCE)
        variances[free] = self.sizes[free] ** 2 * np.exp(logs)
        transition, disturbance = self.transition, np.diag(variances[:m])
        if transition is None:
            transition = _companion(np.tanh(np.clip(theta[free.sum() :][:m], -6, 6)))
        level = (self.settings.level or 0.0) if self.settings.structure == "custom" else 0.0
        if self.fits_level:
            level = self.average + self.spread * theta[-1]
        if self.stable:
            mean, covariance = np.zeros(m), solve_discrete_lyapunov(transition, disturbance)
        else:
            mean = self.design * (self.first - level) / (self.design @ self.design)
            covariance = np.diag(_VAGUE * self.sizes[:m] ** 2)
        noise = float(variances[m])
        return StateSpace(transition, disturbance, self.design, noise, mean, covariance, level)


def _structure(settings: StateSpaceSettings) -> tuple[Floats | None, Floats]:
    if settings.structure == "level":
        return np.ones((1, 1)), np.ones(1)
    if settings.structure == "trend":
        return np.array([[1.0, 1.0], [0.0, 1.0]]), np.array([1.0, 0.0])
    design, transition = np.array(settings.design, float), np.array(settings.transition, float)
    m = len(design)
    if not (1 <= m <= MOST_CUSTOM_STATES and design.any()):
        raise MultirateError(f"A has 1 to {MOST_CUSTOM_STATES} numbers, not all of them zero.")
    if not np.isfinite(np.append(design, transition)).all():
        raise MultirateError("Φ and A must be finite numbers.")
    if transition.size not in (0, m * m):
        raise MultirateError(
            f"A gives the state {m} part{'s' * (m > 1)}, so Φ is {m} by {m}: give it row by row."
        )
    return transition.reshape(m, m) if transition.size else None, design


def _companion(partials: Floats) -> Floats:
    return np.vstack([autoregression(partials), np.eye(len(partials))[:-1]])


def _maximise(errors: Callable[[Floats], Innovations], theta: Floats) -> Work[tuple[float, Floats]]:
    def at(theta: Floats) -> Scored:
        found = errors(theta)
        return Scored(theta, found.log_likelihood, partial(_derivatives, errors, theta, found))

    best = at(theta)
    if np.isfinite(best.log_density):
        for count, point in enumerate(iterates(at, best, 1e-6, _MOST_ITERATIONS, longest=3)):
            best = point
            yield Progress(1 - 0.85**count, "Estimating the state-space model")
    return best.log_density, best.theta


def _derivatives(
    errors: Callable[[Floats], Innovations], theta: Floats, here: Innovations
) -> tuple[Floats, Floats]:
    """With errors e and variances F, and primes for derivatives,

    score = Σ ½ (log F)' (e² / F - 1) - e e' / F,   information = Σ ½ (log F)'² + e'² / F.
    """
    log_slopes, error_slopes = np.empty((2, len(theta), len(here.errors)))
    for index, shift in enumerate(_NUDGE * np.eye(len(theta))):
        moved = errors(theta + shift)
        log_slopes[index] = (moved.variances / here.variances - 1) / _NUDGE
        error_slopes[index] = (moved.errors - here.errors) / (_NUDGE * np.sqrt(here.variances))
    z = here.standardised
    score = 0.5 * log_slopes @ (z**2 - 1) - error_slopes @ z
    information = 0.5 * log_slopes @ log_slopes.T + error_slopes @ error_slopes.T
    # A variance near zero has next to no information. Its own long step would shorten all others.
    return score, information + np.diag(np.abs(score) / 3 + 1e-9)
