"""All that is found for one problem before any target or price: errors, locks and other views."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from engine.arrays import Floats
from engine.decisions.assessment import plan_at, promises_for
from engine.decisions.problem import PERIOD_AIMS, Problem
from engine.decisions.unseen import unseen_share
from engine.inference.fitting.fit import fit_work
from engine.inference.posterior.fit import Fit
from engine.sampling.futures import remembered
from engine.sampling.results import Promises
from engine.sampling.savings import matching_intervals
from engine.sampling.schedules import Lock, lock_work
from engine.work import Progress, Work, portion

_MATERIAL = 1.15  # a locked schedule's error over a rotating one's


@dataclass(frozen=True, eq=False)
class Variant:
    """The errors with another usual lead, estimator, or treatment of shocks."""

    differs: Literal["lead", "estimator", "shocks counted", "shocks set aside"]
    problem: Problem
    promises: Promises


@dataclass(frozen=True, eq=False)
class Locked:
    """A rate, by its index, whose samples always fall on the same part of a cycle."""

    rate: int
    lock: Lock
    error: float
    rotating_error: float

    @property
    def matters(self) -> bool:
        return self.error > _MATERIAL * self.rotating_error and self.lock.risk > 0


@dataclass(frozen=True, eq=False)
class Findings:
    """`unaided` is the own estimate without the `indicators`, and `unseen` an `unseen_share`."""

    problem: Problem
    plain: Promises
    own: Promises
    unaided: Promises | None = None
    indicators: tuple[str, ...] = ()
    unseen: float | None = None
    locks: tuple[Locked, ...] = ()
    variants: tuple[Variant, ...] = ()

    @property
    def promises(self) -> Promises:
        return self.plain if self.problem.estimator == "plain" else self.own

    def saved(self, than: Promises) -> Floats:
        """The share of each rate's samples that the own estimate could spare and be as precise."""
        intervals = self.problem.intervals
        return 1 - intervals / matching_intervals(intervals, than.errors, self.own.errors)


def estimates(fit: Fit, problem: Problem) -> Work[Findings]:
    """The errors alone."""
    plain = yield from portion(promises_for(fit, replace(problem, estimator="plain")), 0, 0.5)
    own = yield from portion(promises_for(fit, replace(problem, estimator="fit")), 0.5, 1)
    return Findings(problem, plain, own)


def findings_for(fit: Fit, problem: Problem) -> Work[Findings]:
    def work() -> Work[Findings]:
        found = yield from portion(estimates(fit, problem), 0, 0.3)
        if fit.causes.indicators:
            unaided = promises_for(fit, replace(problem, estimator="fit"), indicators=False)
            found = replace(found, unaided=(yield from portion(unaided, 0.3, 0.5)))
            found = replace(found, indicators=tuple(each.name for each in fit.causes.indicators))
        locks = yield from portion(locks_for(fit, problem), 0.5, 0.6)
        variants = yield from portion(_variants(fit, found), 0.6, 1)
        finest = problem.intervals[0] if problem.aim == "forecast" else 1
        unseen = yield from unseen_for(fit, finest)
        return replace(found, unseen=unseen, locks=locks, variants=variants)

    return remembered(fit, ("findings", problem), work)


def locks_for(fit: Fit, problem: Problem) -> Work[tuple[Locked, ...]]:
    """Whether or not the problem's own schedule rotates."""

    def work() -> Work[tuple[Locked, ...]]:
        regular, locks = replace(problem, rotating=False), []
        for rate, interval in enumerate(problem.usable):
            if lock := (yield from portion(lock_work(fit, plan_at(regular, interval)), 0, 0)):
                alone = replace(regular, current=interval, candidates=())
                (fixed,) = yield from portion(promises_for(fit, alone), 0, 0)
                (moved,) = yield from portion(
                    promises_for(fit, replace(alone, rotating=True)), 0, 0
                )
                locks.append(Locked(rate, lock, fixed.error, moved.error))
        return tuple(locks)

    if problem.aim not in (*PERIOD_AIMS, "reconstruct"):
        return ()
    return (yield from remembered(fit, ("locks", problem), work))


def unseen_for(fit: Fit, interval: int) -> Work[float | None]:
    def work() -> Work[tuple[float | None]]:
        yield Progress(1, "Checking what the record has not shown")
        return (unseen_share(fit.record, interval),)

    return (yield from remembered(fit, ("unseen", interval), work))[0]


def _variants(fit: Fit, found: Findings) -> Work[tuple[Variant, ...]]:
    problem, plain = found.problem, found.problem.estimator == "plain"
    other = replace(problem, estimator="fit" if plain else "plain")
    variants = [Variant("estimator", other, found.own if plain else found.plain)]
    variants *= problem.has_plain_estimate
    if problem.aim == "forecast":
        for lead in sorted({problem.intervals[0], problem.goal.interval} - {problem.goal.lead}):
            other = replace(problem, goal=replace(problem.goal, lead=lead))
            promises = yield from portion(promises_for(fit, other), 0, 0.3)
            variants.append(Variant("lead", other, promises))
    if fit.shocks or not fit.settings.find_shocks:
        refit = yield from portion(remembered(fit, "shocks", partial(_refit, fit)), 0.3, 0.8)
        if fit.shocks or refit.shocks:
            promises = yield from portion(promises_for(refit, problem), 0.8, 1)
            differs: Literal["shocks counted", "shocks set aside"]
            differs = "shocks counted" if fit.shocks else "shocks set aside"
            variants.append(Variant(differs, problem, promises))
    return tuple(variants)


def _refit(fit: Fit) -> Work[Fit]:
    """With the shocks taken as ordinary variation or, if none were sought, with them sought."""
    settings = replace(fit.settings, find_shocks=not fit.shocks)
    return fit_work(fit.record, settings, replace(fit.causes, shocks=()), preview=False)
