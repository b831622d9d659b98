"""`precision`: the error of sampling at each of some intervals."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from engine.band import Band, tails
from engine.inference.posterior.fit import Fit
from engine.sampling.goals import goal_named
from engine.sampling.plans import plans_of
from engine.sampling.promises import Estimator, promises_work
from engine.work import finish


def precision(
    fit: Fit,
    goal: str,
    intervals: ArrayLike,
    *,
    period: float | None = None,
    quantile: float = 0.9,
    threshold: float | None = None,
    lead: float = 1,
    estimator: Estimator = "plain",
    horizon: float | None = None,
    level: float = 0.9,
    below: bool = False,
    noise: float | Sequence[float] | None = None,
    relative_noise: float | Sequence[float] = 0.0,
    split: float | None = None,
    delay: float = 0.0,
    rotating: bool = False,
    pooled: bool | None = None,
) -> Band:
    """The root mean square error from one sample in each interval, over all starting phases.

    The band is for the error realised over `horizon`. The options from `noise` on are those of
    `Plan`, and the two noises may be given for each interval.
    """
    tails(level)
    asked = goal_named(
        goal, period=period, quantile=quantile, threshold=threshold, below=below, lead=lead
    )
    plans = plans_of(intervals, rotating, noise, relative_noise, split, delay, pooled)
    work = promises_work(fit, asked, plans, estimator=estimator, horizon=horizon)
    return finish(work).band(level)
