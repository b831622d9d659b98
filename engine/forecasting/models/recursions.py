"""The compiled loops of the Kalman filter and smoother (Durbin and Koopman's univariate form).

Values are taken one at a time, so a step may have any number of them and no matrix is inverted.
The last states are running sums, one for each total that is under way:

    sum(t + 1) = keep(t) · sum(t) + weight(t) · design · state(t)

`shape` is a tuple as long as the state. Its length is part of its type, so the loops are unrolled
for each size of state, which makes them several times faster.
"""

import numpy as np

from engine.arrays import Floats, Ints, compiled

Shape = tuple[int, ...]


@compiled
def forward(
    shape: Shape,
    transition: Floats,
    disturbance: Floats,
    design: Floats,
    mean: Floats,
    covariance: Floats,
    weights: Floats,
    keep: Floats,
    times: Ints,
    values: Floats,
    noise: Floats,
    rows: Floats,
    means: Floats,
    covariances: Floats,
    gains: Floats,
    errors: Floats,
    variances: Floats,
) -> None:
    """Fill the last five arguments. With empty `means`, only errors and variances are kept."""
    m, store = len(shape), len(means) > 0
    step, a, p = transition.copy(), mean.copy(), covariance.copy()
    vector, matrix = np.empty(m), np.empty((m, m))
    seen = 0
    for t in range(len(weights)):
        while seen < len(times) and times[seen] == t:
            error, variance = values[seen], noise[seen]
            for i in range(m):
                total = 0.0
                for j in range(m):
                    total += p[i, j] * rows[seen, j]
                vector[i] = total
                error -= rows[seen, i] * a[i]
                variance += rows[seen, i] * total
            errors[seen], variances[seen] = error, variance
            precision = 1 / variance if variance > 0 else 0.0
            for i in range(m):
                gain = vector[i] * precision
                a[i] += gain * error
                for j in range(m):
                    p[i, j] -= gain * vector[j]
                if store:
                    gains[seen, i] = gain
            seen += 1
        if store:
            for i in range(m):
                means[t, i] = a[i]
                for j in range(m):
                    covariances[t, i, j] = p[i, j]
        _carry_sums(shape, step, design, weights, keep, t)
        _advance(shape, step, disturbance, a, p, vector, matrix)


@compiled
def backward(
    shape: Shape,
    transition: Floats,
    design: Floats,
    weights: Floats,
    keep: Floats,
    times: Ints,
    rows: Floats,
    gains: Floats,
    errors: Floats,
    variances: Floats,
    means: Floats,
    covariances: Floats,
) -> None:
    """Turn filtered means a and covariances P into smoothed ones, a + P r and P - P N P."""
    m = len(shape)
    step, r, n = transition.copy(), np.zeros(m), np.zeros((m, m))
    vector, matrix, p = np.empty(m), np.empty((m, m)), np.empty((m, m))
    seen, back, nothing = len(times) - 1, step.T, np.zeros((m, m))
    for t in range(len(weights) - 1, -1, -1):
        _carry_sums(shape, step, design, weights, keep, t)
        _advance(shape, back, nothing, r, n, vector, matrix)
        for i in range(m):
            for j in range(m):
                p[i, j] = covariances[t, i, j]
        for i in range(m):
            for j in range(m):
                means[t, i] += p[i, j] * r[j]
                total = 0.0
                for k in range(m):
                    total += p[i, k] * n[k, j]
                matrix[i, j] = total
        for i in range(m):
            for j in range(m):
                total = p[i, j]
                for k in range(m):
                    total -= matrix[i, k] * p[k, j]
                covariances[t, i, j] = total
        while seen >= 0 and times[seen] == t:
            precision = 1 / variances[seen] if variances[seen] > 0 else 0.0
            surprise, curvature = errors[seen] * precision, precision
            for i in range(m):
                total = 0.0
                for j in range(m):
                    total += n[i, j] * gains[seen, j]
                vector[i] = total
                surprise -= gains[seen, i] * r[i]
                curvature += gains[seen, i] * total
            for i in range(m):
                h = rows[seen, i]
                r[i] += h * surprise
                for j in range(m):
                    n[i, j] += (h * curvature - vector[i]) * rows[seen, j] - h * vector[j]
            seen -= 1


@compiled
def _carry_sums(
    shape: Shape, step: Floats, design: Floats, weights: Floats, keep: Floats, t: int
) -> None:
    """Set the running sums' rows of the transition to those of step t."""
    m, sums = len(shape), weights.shape[1]
    for s in range(sums):
        for j in range(m):
            step[m - sums + s, j] = weights[t, s] * design[j]
        step[m - sums + s, m - sums + s] = keep[t, s]


@compiled
def _advance(
    shape: Shape, step: Floats, added: Floats, a: Floats, p: Floats, vector: Floats, matrix: Floats
) -> None:
    """a ← T a and P ← T P Tᵀ + added, in place. The last two are scratch space."""
    m = len(shape)
    for i in range(m):
        total = 0.0
        for j in range(m):
            total += step[i, j] * a[j]
            inner = 0.0
            for k in range(m):
                inner += step[i, k] * p[k, j]
            matrix[i, j] = inner
        vector[i] = total
    for i in range(m):
        a[i] = vector[i]
        for j in range(i + 1):
            total = added[i, j]
            for k in range(m):
                total += matrix[i, k] * step[j, k]
            p[i, j] = p[j, i] = total
