"""A local optimiser that climbs from many starts at once, for functions that take whole batches."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from engine.arrays import Floats
from engine.work import Progress, Work

LogLikelihoods = Callable[[Floats], Work[Floats]]

_NUDGE = 5e-5
_LONGEST_STEP = 0.04  # short enough not to jump from one alias to the next
_TRIALS = np.array([1.0, 0.4, 0.1, 0.01])
_MOST_STEPS = 80


def climb(log_likelihoods: LogLikelihoods, starts: Floats) -> Work[tuple[Floats, Floats]]:
    """Newton's method within the unit cube: the paths as (steps, starts, size), and the maxima."""
    points, size = starts.copy(), starts.shape[1]
    axes, pairs = np.eye(size), list(combinations(range(size), 2))
    corners = [sign * (axes[i] + axes[j]) for i, j in pairs for sign in (1, -1)]
    stencil = _NUDGE * np.vstack([axes, -axes, *corners])
    maxima = yield from log_likelihoods(points)
    path, moving = [points.copy()], np.flatnonzero(np.isfinite(maxima))
    for _ in range(_MOST_STEPS):
        if not len(moving):
            break
        yield Progress(1 - len(moving) / len(points), "Climbing to the modes")
        here = points[moving]
        around = yield from log_likelihoods((here[:, None] + stencil).reshape(-1, size))
        rises = around.reshape(len(here), -1) - maxima[moving, None]
        # Beside a wall of impossible models, the slope on the open side stands for both.
        ahead, behind = rises[:, :size], rises[:, size : 2 * size]
        ahead[:], behind[:] = (
            np.where(np.isfinite(a), a, -b) for a, b in ((ahead, behind), (behind, ahead))
        )
        step = _newton_step(np.nan_to_num(rises, posinf=0, neginf=0), here, pairs)
        trials = (here[:, None] + _TRIALS[:, None] * step[:, None]).clip(0, 1)
        reached = (yield from log_likelihoods(trials.reshape(-1, size))).reshape(len(here), -1)
        gains = reached.max(axis=1) - maxima[moving]
        better = gains > 0
        points[moving[better]] = trials[better, reached.argmax(axis=1)[better]]
        maxima[moving[better]] += gains[better]
        moving = moving[gains > 1e-6]
        path.append(points.copy())
    return np.array(path), maxima


def _newton_step(rises: Floats, here: Floats, pairs: list[tuple[int, int]]) -> Floats:
    size = here.shape[1]
    ahead, behind = rises[:, :size], rises[:, size : 2 * size]
    slope, bend = (ahead - behind) / (2 * _NUDGE), ahead + behind
    curvature = bend[:, :, None] * np.eye(size)
    for k, (i, j) in enumerate(pairs):
        both = rises[:, 2 * (size + k) : 2 * (size + k + 1)].sum(axis=1)
        curvature[:, i, j] = curvature[:, j, i] = (both - bend[:, i] - bend[:, j]) / 2
    free = ~(((here <= 0) & (slope < 0)) | ((here >= 1) & (slope > 0)))
    curvature *= free[:, :, None] * free[:, None] / _NUDGE**2
    strengths, directions = np.linalg.eigh(curvature)
    along = np.einsum("nij,ni->nj", directions, slope * free) / np.maximum(np.abs(strengths), 1e-3)
    step = np.einsum("nij,nj->ni", directions, along)
    length = np.abs(step).max(axis=1, keepdims=True)
    return np.asarray(step * _LONGEST_STEP / np.maximum(length, _LONGEST_STEP))
