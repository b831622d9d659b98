"""Linear Bayes, likelihood surfaces and the rival estimators, against statsmodels and scipy."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import signal
from statsmodels.tsa.statespace.sarimax import SARIMAX

from benchmarks.measure import Result, seconds
from engine.arrays import Floats
from engine.inference.estimators.rivals import pooled_stretch
from engine.inference.estimators.sarma import fit_sarmas, sarma_orders
from engine.inference.estimators.splines import fit_spline
from engine.inference.fitting.linear_bayes import linear_bayes
from engine.inference.settings import FitSettings
from engine.inference.surfaces.slices import peak_likelihood
from engine.records.record import Record
from engine.simulation.false_peak import FalsePeakSettings, false_peak
from engine.simulation.plans import Plan, simulate
from engine.simulation.processes import Matern, Process, SarmaProcess
from engine.spectra.classical import lomb_scargle
from engine.work import finish
from gui.analysis.memory import forget
from gui.analysis.section import sections
from gui.analysis.study import Study
from gui.formats import quantity

_PEAKED = SarmaProcess.with_peaks((1 / 12,), 0.9)
_KNOTS = (-0.05, 0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7)


def run() -> Iterator[Result]:
    yield _linear_bayes((112, 24), 0.002)
    yield _linear_bayes((10_000, 2_500), 0.04)
    yield from _surface()
    time = seconds(lambda: finish(false_peak(FalsePeakSettings())), 1)
    yield Result("False-peak experiment, 500 data sets", time, "s", at_most=5)
    record = _drawn(Plan((2000,), (1,)), Matern())
    time = seconds(lambda: fit_spline(record, _KNOTS).autocovariance(np.arange(2000.0)), 25)
    yield Result("Linear spline and its autocovariance, 2,000 values", time, "s", at_most=0.01)
    yield _sarma()
    yield _lomb_scargle()
    yield from _pages()


def _drawn(plan: Plan, process: Process = _PEAKED) -> Record:
    return finish(simulate(process, plan))[1]


def _with_gaps(record: Record) -> Floats:
    series = np.full(record.length, np.nan)
    for source in record.sources:
        series[source.times] = source.values
    return series


def _speed_up(name: str, ours: float, theirs: float, target: float) -> Result:
    note = f"{quantity(1000 * ours, 'ms')} against {quantity(1000 * theirs, 'ms')}"
    return Result(name, theirs / ours, "times", at_least=target, note=note)


def _linear_bayes(counts: tuple[int, int], target: float) -> Result:
    """Totals of three steps, then single steps; with the estimate and its spread at 128 points."""
    record, frequencies = _drawn(Plan(counts, (3, 1), "sum")), np.linspace(0, 0.5, 128)
    time = seconds(lambda: linear_bayes(record).moments(frequencies), 51)
    return Result(f"Linear Bayes, {sum(counts):,} values", time, "s", at_most=target)


def _surface() -> Iterator[Result]:
    """statsmodels is timed on every hundredth point."""
    record = _drawn(Plan((240, 60), (2, 1)))
    frequencies, moduli = np.meshgrid(np.linspace(0, 0.5, 200), np.linspace(0.1, 0.99, 200))
    peer = SARIMAX(_with_gaps(record), order=(2, 0, 0))
    points = np.column_stack([frequencies.ravel(), moduli.ravel()])[::101]

    def theirs() -> Floats:
        return np.array(
            [peer.loglike([2 * r * np.cos(2 * np.pi * f), -r * r, 1]) for f, r in points]
        )

    ours = seconds(lambda: peak_likelihood(record, frequencies, moduli))
    error = np.abs(peak_likelihood(record, frequencies, moduli).ravel()[::101] - theirs()).max()
    name = "200 × 200 likelihood surface, 300 values"
    yield Result(name, ours, "s", at_most=0.15)
    yield _speed_up(
        f"{name}, vs statsmodels", ours, seconds(theirs) * moduli.size / len(points), 100
    )
    yield Result(f"{name}, largest difference", float(error), at_most=1e-6)


def _sarma() -> Result:
    record = _drawn(Plan((240, 60), (2, 1)))
    series, orders = _with_gaps(record), sarma_orders(record)

    def theirs() -> None:
        with warnings.catch_warnings(action="ignore"):
            for family in orders:
                model = SARIMAX(series - np.nanmean(series), order=(family.ar, 0, family.ma))
                model.fit(disp=False, cov_type="none")

    ours = seconds(lambda: finish(fit_sarmas(record, "one")))
    name = f"{len(orders)} ARMA orders from one start, 300 values, vs statsmodels"
    return _speed_up(name, ours, seconds(theirs, 3), 2)


def _lomb_scargle() -> Result:
    stretch = pooled_stretch(_drawn(Plan((2000,), (3,), irregular=True)))
    angles = 2 * np.pi * lomb_scargle(stretch).frequencies
    ours = seconds(lambda: lomb_scargle(stretch))
    theirs = seconds(lambda: signal.lombscargle(stretch.times, stretch.values, angles), 3)
    return _speed_up("Lomb–Scargle, 2,000 irregular values, vs scipy", ours, theirs, 2)


def _pages() -> Iterator[Result]:
    """From a moved slider to the first picture."""
    study = Study(_drawn(Plan((128, 32), (2, 1)))).with_settings(FitSettings("linear-bayes"))

    def first_picture(key: str) -> None:
        forget()
        section = sections()[key]
        fitted = replace(study, fitted=finish(study.fit_work())) if section.needs_fit else study
        next(progress for progress in section.answer(fitted) if progress.partial)

    for key in ("spectrum", "likelihood"):
        time = seconds(lambda: first_picture(key))  # noqa: B023
        yield Result(f"{key.capitalize()} page after a slider moves, 160 values", time, "s")
