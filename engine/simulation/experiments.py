"""Experiments on spectrum estimates: their error, their bands, and what interpolation does."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from engine.arrays import Floats
from engine.band import Band, conservative_band, normal_band
from engine.inference.estimators.rivals import interpolation_estimate, share_above
from engine.inference.fitting.fit import fit_work
from engine.inference.fitting.linear_bayes import linear_bayes
from engine.inference.settings import FitSettings, Method
from engine.records.record import Record
from engine.simulation.plans import Plan
from engine.simulation.processes import CosineProcess, SarmaProcess, require
from engine.work import Progress, Work, portion

FREQUENCIES = (np.arange(128) + 0.5) / 256
EXAMPLES = (
    SarmaProcess.with_peaks((0.1, 0.35), 0.92, ma=(0.4,)),
    SarmaProcess(seasonal_ar=(0.6,), seasonal_ma=(0.3,), period=12),
    SarmaProcess(ma=(0.7, 0.45, 0.3, 0.15, 0.05)),
)


@dataclass(frozen=True)
class ErrorSettings:
    spectra: int = 1000
    lengths: tuple[int, ...] = (16, 64, 256, 1024)  # values observed
    steps: tuple[int, ...] = (1, 2, 3, 4)
    method: Method = "linear-bayes"
    smoothness: float = 0.2
    seed: int = 0


@dataclass(frozen=True, eq=False)
class ErrorTable:
    """Each array is (steps, lengths)."""

    spectra: int
    error: Floats  # mean squared error of log f
    standard_error: Floats
    coverage: Floats  # of the 90% band


@dataclass(frozen=True)
class BandSettings:
    values: int = 512
    steps: tuple[int, ...] = (1, 2, 3, 4)
    method: Method = "linear-bayes"
    smoothness: float = 0.08  # rough enough for the seasonal example's seven peaks
    conservative: bool = False
    seed: int = 0


@dataclass(frozen=True, eq=False)
class ExampleBand:
    process: SarmaProcess
    step: int
    truth: Floats
    band: Band

    @property
    def coverage(self) -> float:
        return float(np.mean(_covers(self.band, self.truth)))

    @property
    def error(self) -> float:
        return float(np.mean((self.band.centre - self.truth) ** 2))


@dataclass(frozen=True)
class InterpolationSettings:
    sets: int = 20
    period: float = 2.5  # of the peak, in steps
    modulus: float = 0.85
    step: int = 2
    slow: int = 256
    fast: int = 64
    cubic: bool = False
    method: Method = "auto"
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Comparison:
    """Row 0 is interpolation and row 1 the multirate fit, each averaged over the data sets."""

    sets: int
    truth: Floats
    log_densities: Floats
    errors: Floats
    shares_above: Floats  # of the variance, above the slow Nyquist limit
    true_share_above: float


def spectrum_error(settings: ErrorSettings) -> Work[ErrorTable]:
    """Random spectra from the prior of linear Bayes. Partial results are the table so far."""
    require(settings.spectra >= 2, "This needs at least 2 spectra.")
    require(bool(settings.steps and settings.lengths), "Give at least one length and one step.")
    plans = [Plan((n,), (step,)) for step, n in product(settings.steps, settings.lengths)]
    rng, scores = np.random.default_rng(settings.seed), np.empty((settings.spectra, len(plans), 2))

    def table(count: int) -> ErrorTable:
        errors, covered = (
            scores[:count].reshape(count, len(settings.steps), -1, 2).transpose(3, 0, 1, 2)
        )
        spread = errors.std(axis=0, ddof=1) / count**0.5
        return ErrorTable(count, errors.mean(axis=0), spread, covered.mean(axis=0))

    for i in range(settings.spectra):
        partial = table(i) if i in (5, 20) or (i and i % 100 == 0) else None
        yield Progress(i / settings.spectra, f"Spectrum {i + 1:,} of {settings.spectra:,}", partial)
        process = CosineProcess.random(rng, settings.smoothness)
        series = process.draw(max(plan.length for plan in plans), rng)
        truth = process.log_density(FREQUENCIES)
        for j, plan in enumerate(plans):
            work = _band(plan.observe(series, rng), settings.method, settings.smoothness)
            band = yield from portion(work, i / settings.spectra, i / settings.spectra)
            scores[i, j] = np.mean((band.centre - truth) ** 2), np.mean(_covers(band, truth))
    return table(settings.spectra)


def example_bands(settings: BandSettings) -> Work[list[ExampleBand]]:
    """90% bands for each example process from the same number of values at each step."""
    require(bool(settings.steps), "Give at least one step.")
    rng, found = np.random.default_rng(settings.seed), list[ExampleBand]()
    plans = [Plan((settings.values,), (step,)) for step in settings.steps]
    for process in EXAMPLES:
        series = process.draw(max(plan.length for plan in plans), rng)
        for step, plan in zip(settings.steps, plans, strict=True):
            done = np.array([len(found), len(found) + 1]) / (len(EXAMPLES) * len(plans))
            yield Progress(done[0], f"{process.name} at step {step}")
            record = plan.observe(series, rng, process.period if process.seasonal_ar else None)
            work = _band(record, settings.method, settings.smoothness, settings.conservative)
            band = yield from portion(work, *done)
            found.append(ExampleBand(process, step, process.log_density(FREQUENCIES), band))
    return found


def interpolation_comparison(settings: InterpolationSettings) -> Work[Comparison]:
    """An AR(2) seen slowly and then fast. Partial results are the comparison so far."""
    require(
        settings.sets >= 1 and settings.step >= 2, "Give 1 or more sets and a step of 2 or more."
    )
    process = SarmaProcess.with_peaks((1 / settings.period,), settings.modulus)
    plan, rng = (
        Plan((settings.slow, settings.fast), (settings.step, 1)),
        np.random.default_rng(settings.seed),
    )
    truth, limit = process.log_density(FREQUENCIES), 0.5 / settings.step
    estimates, so_far = [], None
    for i in range(settings.sets):
        yield Progress(i / settings.sets, f"Data set {i + 1:,} of {settings.sets:,}", so_far)
        record = plan.observe(process.draw(plan.length, rng), rng)
        rival = interpolation_estimate(record, cubic=settings.cubic)
        work = _band(record, settings.method, FitSettings().smoothness)
        band = yield from portion(work, i / settings.sets, (i + 1) / settings.sets)
        estimates.append(
            [np.log(np.interp(FREQUENCIES, rival.frequencies, rival.density)), band.centre]
        )
        means, errors = np.mean(estimates, axis=0), np.mean((estimates - truth) ** 2, axis=(0, 2))
        shares = np.array([share_above(FREQUENCIES, np.exp(row), limit) for row in (*means, truth)])
        so_far = Comparison(i + 1, truth, means, errors, shares[:2], float(shares[2]))
    assert so_far
    return so_far


def _band(
    record: Record, method: Method, smoothness: float, conservative: bool = False
) -> Work[Band]:
    settings = FitSettings(method, "linear", trend="no", smoothness=smoothness)
    if method == "linear-bayes":
        moments = linear_bayes(record, settings).moments(FREQUENCIES)
        return (conservative_band if conservative else normal_band)(*moments, 0.9)
    fit = yield from fit_work(record, settings)
    return fit.log_spectrum(FREQUENCIES, 0.9, style="conservative" if conservative else "pointwise")


def _covers(band: Band, truth: Floats) -> Floats:
    return ((band.lower <= truth) & (truth <= band.upper)).astype(float)
