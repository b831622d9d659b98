"""Levinson and Durbin's recursions between three descriptions of an autoregression.

They are its coefficients φ in xₜ = Σ φₖ xₜ₋ₖ + eₜ, its partial autocorrelations r, and its
autocovariances γ. The Python functions work along the last axis; the compiled steps work in place.
"""

import numpy as np

from engine.arrays import Floats, compiled


def autoregression(partials: Floats) -> Floats:
    """The φ that have these partial autocorrelations."""
    return _coefficients(_rows(partials.copy())).reshape(partials.shape)


def partial_autocorrelation(covariances: Floats) -> Floats:
    """From lag 1, given γ from lag 0. NaN from where no process has such autocovariances."""
    return _partials(_rows(covariances)).reshape(*covariances.shape[:-1], -1)


def largest_partial(coefficients: Floats) -> Floats:
    """The greatest |r| of each φ. It is below 1 if, and only if, the process is stationary."""
    phi = coefficients.T.astype(float, order="C")
    with np.errstate(all="ignore"):
        _to_partials(phi)
    return np.asarray(np.abs(phi, out=phi).max(axis=0, initial=0).T)


def _rows(values: Floats) -> Floats:
    """In one layout, so that each loop is compiled once."""
    count = int(np.prod(values.shape[:-1]))
    return np.require(values, float, ["C", "W"]).reshape(count, values.shape[-1])


@compiled
def reflect(values: Floats, count: int, partial: float) -> None:
    """From the first `count` values take `partial` times their mirror image.

    This is Levinson's step. It raises a filter (1, -φ, 0) by one order.
    """
    for j in range((count + 1) // 2):
        low, high = values[j], values[count - 1 - j]
        values[j], values[count - 1 - j] = low - partial * high, high - partial * low


@compiled
def raise_order(phi: Floats, order: int, partial: float) -> None:
    """From AR(order) to AR(order + 1)."""
    reflect(phi, order, partial)
    phi[order] = partial


def _to_partials(phi: Floats) -> None:
    """Undo `raise_order` at every order, which leaves each r where the last φ of its order stood.

    Compiled, it takes one process. Uncompiled, it takes a column for each of many.
    """
    for order in range(len(phi) - 1, 0, -1):
        partial = phi[order]
        stretch = 1 / (1 - partial * partial)
        for j in range((order + 1) // 2):
            low, high = phi[j] * stretch, phi[order - 1 - j] * stretch
            phi[j], phi[order - 1 - j] = low + partial * high, high + partial * low


_one_to_partials = compiled(_to_partials)


@compiled
def _coefficients(rows: Floats) -> Floats:
    for row in range(len(rows)):
        phi = rows[row]
        for order in range(len(phi)):
            reflect(phi, order, phi[order])
    return rows


@compiled
def _partials(covariances: Floats) -> Floats:
    most = covariances.shape[1] - 1
    partials, phi = np.full((len(covariances), most), np.nan), np.zeros(most)
    for row in range(len(covariances)):
        gamma = covariances[row]
        variance = gamma[0]
        for order in range(most):
            unexplained = gamma[order + 1]
            for j in range(order):
                unexplained -= phi[j] * gamma[order - j]
            partial = unexplained / variance
            if not abs(partial) < 1:
                break
            partials[row, order] = partial
            raise_order(phi, order, partial)
            variance *= 1 - partial**2
    return partials


@compiled
def ar_autocovariance(polynomial: Floats, lags: int) -> Floats:
    """γ at `lags` lags or more, for the filter (1, -φ) and innovations of variance 1."""
    order = len(polynomial) - 1
    phi, gamma = np.empty(order), np.zeros(max(lags, order + 1))
    for k in range(order):
        phi[k] = -polynomial[k + 1]
    _one_to_partials(phi)
    variance = 1.0
    for k in range(order):
        variance /= 1 - phi[k] ** 2
    gamma[0] = variance
    for k in range(order):
        gamma[k + 1] = phi[k] * variance
        for j in range(k):
            gamma[k + 1] += phi[j] * gamma[k - j]
        reflect(phi, k, phi[k])
        variance *= 1 - phi[k] ** 2
    for k in range(order):  # oldest first, so that each lag is a dot product that vectorises
        phi[k] = -polynomial[order - k]
    quiet = 0  # lags in a row at which it has died away
    for lag in range(order + 1, lags):
        total, before = 0.0, gamma[lag - order : lag]
        for k in range(order):
            total += phi[k] * before[k]
        gamma[lag], quiet = total, 0 if abs(total) > 1e-17 * gamma[0] else quiet + 1
        if quiet > order:
            break
    return gamma
