"""One Kalman filter run for many ARMA models side by side.

With φ(B) z = e and x = θ(B) z, every row of H is a weighted sum of the latest few z, so those are
the state, kept in a ring. The models are the last axis of every array, which lets each inner loop
use the processor's vector instructions. While the rows repeat one pattern the covariances settle,
and from then on only the means are updated.
"""

import numpy as np

from engine.arrays import Floats, Ints, compiled

_SHORT_GAP = 200
_SETTLED = 1e-13
_NUGGET = 1e-14  # of the innovation variance, for rows that others all but determine


def filter_sums(
    phi: Floats,
    gamma: Floats,
    loadings: Floats,
    gaps: Ints,
    shapes: Ints,
    values: Floats,
    noise: Floats,
    noise_scale: Floats,
) -> Floats:
    """Σ log F and Σ v² / F over the rows' prediction errors v and variances F, as (2, models).

    `phi` is (order, models), `gamma` is z's autocovariance as (state, models), and `loadings` is
    (filters, state, models), newest step first. A row's noise variance is noise · noise_scale.
    """
    size, lanes = gamma.shape
    ages = np.arange(size)
    if (longest := int(gaps.max())) > _SHORT_GAP:
        gaps = np.minimum(gaps, size + _memory(phi, np.zeros((len(phi) + 1, lanes)), longest))
    lags = np.flatnonzero(phi.any(axis=1))
    reach = (loadings.any(axis=2) * ages).max(axis=1) + 1
    cov, sums = gamma[np.abs(ages[:, None] - ages)], np.zeros((2, lanes))
    _filter(phi, lags, loadings, reach, gaps, shapes, values, noise, noise_scale, cov, sums)
    return sums


@compiled
def _memory(phi: Floats, response: Floats, longest: int) -> int:
    """The steps after which every model has forgotten its state, or `longest` if that is less."""
    (order, lanes), quiet = phi.shape, 0
    for m in range(lanes):
        response[0, m] = 1.0
    for step in range(1, longest):
        largest = 0.0
        for m in range(lanes):
            total = 0.0
            for k in range(order):
                total += phi[k, m] * response[(step + order - k) % (order + 1), m]
            response[step % (order + 1), m] = total if abs(total) > 1e-100 else 0.0
            largest = max(largest, abs(total))
        quiet = quiet + 1 if largest < 1e-17 else 0
        if quiet > order:
            return step
    return longest


@compiled
def _filter(
    phi: Floats,
    lags: Ints,
    loadings: Floats,
    reach: Ints,
    gaps: Ints,
    shapes: Ints,
    values: Floats,
    noise: Floats,
    noise_scale: Floats,
    cov: Floats,
    sums: Floats,
) -> None:
    """Age a is at (head + a) % size. Only the lower triangle of the covariance is kept."""
    size, _, lanes = cov.shape
    mean, shared, gain = np.zeros((size, lanes)), np.zeros((size, lanes)), np.zeros((size, lanes))
    work, precision, trace = np.zeros(lanes), np.zeros(lanes), np.zeros(lanes)
    product, ring = np.zeros(lanes), np.zeros(2 * size, np.int64)
    for m in range(lanes):
        precision[m] = product[m] = 1.0
    for age in range(size):
        ring[age] = ring[size + age] = age
    cov_head = mean_head = streak = skipped = 0

    for row in range(len(values)):
        shape, gap, before = shapes[row], gaps[row], max(row - 1, 0)
        if gaps[row] != gaps[before] or shape != shapes[before] or noise[row] != noise[before]:
            streak = 0
        if streak >= 2:
            skipped += 1
        else:
            if skipped:
                for m in range(lanes):
                    sums[0, m] -= skipped * np.log(precision[m])
                skipped = 0
            for _ in range(gap):
                for j in range(size):
                    for m in range(lanes):
                        shared[j, m] = 0.0
                    for k in lags:
                        i = ring[cov_head + k]
                        a, b = max(i, j), min(i, j)
                        for m in range(lanes):
                            shared[j, m] += phi[k, m] * cov[a, b, m]
                new = ring[cov_head + size - 1]
                for j in range(size):
                    a, b = max(new, j), min(new, j)
                    for m in range(lanes):
                        cov[a, b, m] = 1.0 if j == new else shared[j, m]
                for k in lags:
                    i = ring[cov_head + k]
                    for m in range(lanes):
                        cov[new, new, m] += phi[k, m] * shared[i, m]
                cov_head = new

            for age in range(size):
                j = ring[cov_head + age]
                a, b = max(cov_head, j), min(cov_head, j)
                for m in range(lanes):
                    shared[age, m] = loadings[shape, 0, m] * cov[a, b, m]
                for k in range(1, reach[shape]):
                    i = ring[cov_head + k]
                    a, b = max(i, j), min(i, j)
                    for m in range(lanes):
                        shared[age, m] += loadings[shape, k, m] * cov[a, b, m]
            own_noise = noise[row]
            for m in range(lanes):
                work[m] = own_noise * noise_scale[m] + _NUGGET
            for k in range(reach[shape]):
                for m in range(lanes):
                    work[m] += loadings[shape, k, m] * shared[k, m]
            for m in range(lanes):
                precision[m] = 1 / work[m] if work[m] > 0 else np.nan
                product[m] *= work[m]
            for age in range(size):
                i = ring[cov_head + age]
                for m in range(lanes):
                    gain[age, m] = shared[age, m] * precision[m]
                for other in range(age + 1):
                    j = ring[cov_head + other]
                    a, b = max(i, j), min(i, j)
                    for m in range(lanes):
                        cov[a, b, m] -= gain[age, m] * shared[other, m]
                for m in range(lanes):
                    work[m] += cov[i, i, m]
            moving = 0
            for m in range(lanes):
                moving += abs(work[m] - trace[m]) > _SETTLED * work[m]
                trace[m] = work[m]
            streak = 0 if moving else streak + 1
            # Logarithms are slow, so take one for as many rows as cannot overflow.
            if row % 12 == 11 or streak >= 2:
                for m in range(lanes):
                    sums[0, m] += np.log(product[m])
                    product[m] = 1.0

        for _ in range(gap):
            new = ring[mean_head + size - 1]
            # The oldest slot is overwritten, so its own term comes first.
            if len(phi) == size:
                for m in range(lanes):
                    mean[new, m] *= phi[size - 1, m]
            else:
                for m in range(lanes):
                    mean[new, m] = 0.0
            for k in lags:
                if k < size - 1:
                    i = ring[mean_head + k]
                    for m in range(lanes):
                        mean[new, m] += phi[k, m] * mean[i, m]
            mean_head = new
        value = values[row]
        for m in range(lanes):
            work[m] = value - loadings[shape, 0, m] * mean[mean_head, m]
        for k in range(1, reach[shape]):
            i = ring[mean_head + k]
            for m in range(lanes):
                work[m] -= loadings[shape, k, m] * mean[i, m]
        for m in range(lanes):
            sums[1, m] += work[m] * work[m] * precision[m]
        for age in range(size):
            i = ring[mean_head + age]
            for m in range(lanes):
                mean[i, m] += gain[age, m] * work[m]

    for m in range(lanes):
        sums[0, m] += np.log(product[m]) - skipped * np.log(precision[m])
