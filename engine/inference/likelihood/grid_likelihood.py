"""The exact zero-mean likelihood of a record under each of many ARMA models."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.likelihood.gaussian import Likelihood
from engine.inference.likelihood.grid_filter import filter_sums
from engine.inference.likelihood.residual_rows import counted_rows, unit_likelihood, white_variance
from engine.inference.likelihood.windows import EXACT_ROWS
from engine.inference.model.rows import Rows
from engine.spectra.arma import Arma
from engine.work import Progress, Work, finish

# Wider filters go to the dense one: past the first if that is exact, past the second always.
_WIDE = (48, 800)
_WORK_PER_YIELD = 1e8


@dataclass(frozen=True, eq=False)
class GridLikelihood:
    """Calling it gives the log-likelihoods, with minus infinity for an impossible model.

    `variance` is the innovations'; None takes the best one for each model.
    """

    rows: Rows

    def __call__(self, models: Arma, variance: float | None = None) -> Floats:
        return np.asarray(finish(self.work(models, variance))[0])

    def work(self, models: Arma, variance: float | None = None) -> Work[Floats]:
        """(2, models): the log-likelihoods and the innovation variances."""
        result = np.full((2, len(models)), np.nan)
        valid, size = np.flatnonzero(models.valid), self._state_size(models)
        lanes = int(np.clip(2**17 // size**2, 4, 128))
        affordable = int(_WORK_PER_YIELD / self.cost(models, profiled=variance is None))
        batch = max(1 if self._dense else 16, min(affordable, 2**21 // self._lags(models)))
        for first in range(0, len(valid), batch):
            if first:
                yield Progress(first / len(valid), "Computing the likelihood")
            part = valid[first : first + batch]
            result[:, part] = self._batch(models.take(part), variance, lanes)
        result[0, np.isnan(result[0])] = -np.inf
        return result

    def cost(self, models: Arma, *, profiled: bool = True) -> float:
        """Roughly the multiplications for one model, if the covariances never settle."""
        passes = 12 if profiled and (self._dense or self.rows.noise.any()) else 1
        if self._dense:
            return passes * 3 * self._dense.layout.cost
        size, order = self._state_size(models), np.count_nonzero(models.ar[-1]) + 2
        steps = float(np.minimum(self._gaps, 2000).sum())
        return passes * (steps * order * (size + 2) + len(self.rows) * (size + 2) ** 2)

    @cached_property
    def _unit(self) -> float:
        return white_variance(self.rows) or 1.0

    @cached_property
    def _gaps(self) -> Ints:
        return np.diff(self.rows.ends, prepend=self.rows.ends[0])

    @cached_property
    def _widest(self) -> int:
        return int(self.rows.widths.max())

    @cached_property
    def _dense(self) -> Likelihood | None:
        wide = self._widest > _WIDE[len(self.rows) > EXACT_ROWS] and self.rows.values.any()
        return unit_likelihood(self.rows)[0] if wide else None

    @cached_property
    def _scaled(self) -> tuple[Floats, Floats, Floats]:
        """Each filter's length, and the values and noise for filters of unit length."""
        lengths = np.array([np.linalg.norm(weights) for weights in self.rows.filters])
        units = lengths[self.rows.shapes] ** 2 * self._unit
        return lengths, self.rows.values / np.sqrt(units), self.rows.noise / units

    @cached_property
    def _constant(self) -> float:
        """The log Jacobian of the scaling."""
        if self._dense:
            return -counted_rows(self._dense) * float(np.log(self._unit)) / 2
        units = self._scaled[0][self.rows.shapes] ** 2 * self._unit
        return -float(np.log(2 * np.pi * units).sum()) / 2

    def _state_size(self, models: Arma) -> int:
        return int(max(models.ar.shape[1], self._widest + models.ma.shape[1]))

    def _lags(self, models: Arma) -> int:
        return self._dense.layout.lags if self._dense else self._state_size(models)

    def _batch(self, models: Arma, variance: float | None, lanes: int) -> Floats:
        count, ones = len(self.rows), np.ones(len(models))
        if dense := self._dense:
            gamma = models.autocovariance(dense.layout.lags)
            start = 1 / gamma[:, 0]

            def log_likelihoods(scale: Floats) -> Floats:
                return dense(gamma * scale[:, None])
        else:
            sums = self._sums(models, lanes)

            def log_likelihoods(scale: Floats) -> Floats:
                logs, squares = sums(1 / scale)
                return np.asarray(-(logs + count * np.log(scale) + squares / scale) / 2)

        if variance is not None:
            scale = ones * variance / self._unit
            log_likelihood = log_likelihoods(scale)
        elif dense:
            log_likelihood, scale = _profile(log_likelihoods, start)
        else:
            logs, squares = sums(ones)
            scale = np.maximum(squares / count, 1e-300)
            log_likelihood = -(logs + count * (np.log(scale) + 1)) / 2
            if self.rows.noise.any():
                log_likelihood, scale = _profile(log_likelihoods, scale)
        return np.array([log_likelihood + self._constant, scale * self._unit])

    def _sums(self, models: Arma, lanes: int) -> Callable[[Floats], Floats]:
        rows, size = self.rows, self._state_size(models)
        lengths, values, noise = self._scaled
        theta = np.vstack([np.ones(len(models)), models.ma.T])
        loadings = np.zeros((len(lengths), size, len(models)))
        for shape in np.flatnonzero(np.bincount(rows.shapes)):
            for age, weight in enumerate(rows.filters[shape][::-1] / lengths[shape]):
                loadings[shape, age : age + len(theta)] += weight * theta
        gamma = Arma(models.ar, models.ma[:, :0]).autocovariance(size)
        parts = [slice(first, first + lanes) for first in range(0, len(models), lanes)]
        blocks = [[a[..., part].copy() for a in (models.ar.T, gamma.T, loadings)] for part in parts]

        def sums(scale: Floats) -> Floats:
            return np.hstack(
                [
                    filter_sums(
                        phi, start, load, self._gaps, rows.shapes, values, noise, scale[part]
                    )
                    for (phi, start, load), part in zip(blocks, parts, strict=True)
                ]
            )

        return sums


def rows_within(rows: Rows, model: Arma, work: float) -> Rows:
    """All the rows, or as many of each source's latest as that many multiplications allow."""
    most = max(200, int(len(rows) * work / GridLikelihood(rows).cost(model)))
    if len(rows) <= most:
        return rows
    counts = np.bincount(rows.sources)
    caps = np.arange(1, most + 1)
    cap = caps[np.minimum(counts[:, None], caps).sum(axis=0) <= most].max(initial=1)
    latest = [np.flatnonzero(rows.sources == source)[-cap:] for source in range(len(counts))]
    return rows.take(np.sort(np.concatenate(latest)))


def _profile(log_likelihoods: Callable[[Floats], Floats], scale: Floats) -> tuple[Floats, Floats]:
    """Maximise over each model's variance s, by fitting c - a log s - b / s to three points.

    Without noise that is the exact form, so one step reaches the top.
    """
    h = 0.01
    for _ in range(30):
        low, middle, high = (log_likelihoods(scale * np.exp(shift)) for shift in (-h, 0, h))
        with np.errstate(invalid="ignore", divide="ignore"):
            b = (2 * middle - low - high) / (2 * np.cosh(h) - 2)
            slope = (high - low) / (2 * h) - b * (np.sinh(h) / h - 1)
            step = np.where((b > 0) & (b > slope), -np.log1p(-slope / b), 2 * np.sign(slope))
            step = np.nan_to_num(step).clip(-8, 8)
            if not (step * slope > 1e-8).any():
                break
        scale = scale * np.exp(step)
    return middle, scale
