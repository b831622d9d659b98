"""Rough fits of one model, under which the transforms, the design and the shocks are settled."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.inference.fitting import search
from engine.inference.fitting.modes import Mode
from engine.inference.fitting.problem import Problem
from engine.inference.fitting.screening import screened
from engine.inference.fitting.shock_search import is_confirmed, next_shock
from engine.inference.likelihood.dataset import Dataset
from engine.inference.model import priors
from engine.inference.model.blocks import Block, Choices
from engine.inference.model.catalogue import Catalogue
from engine.inference.model.design import Coefficients, Design, choose
from engine.inference.model.seasons import sized
from engine.inference.model.tails import tail_gain
from engine.inference.model.transforms import Scaling
from engine.inference.posterior import kriging
from engine.inference.posterior.draws import Draws
from engine.inference.posterior.ensemble import members_of
from engine.work import Progress, Work

_SWEEPS = 3  # of expectation propagation under one draw
_PROGRESS = Progress(0, "Weighing models")


@dataclass(frozen=True)
class Pilot:
    data: Dataset
    choices: Choices
    mode: Mode

    @property
    def draw(self) -> Draws:
        return replace(self.mode.draw, data=self.data)

    @cached_property
    def log_odds(self) -> float:
        """Of the transform, beyond its Gaussian evidence: its prior, and what heavy tails gain.

        Without the tails, the transform that best hides a few large errors would always win.
        """
        data = self.mode.target.data
        odds = float(np.log(priors.TRANSFORM_ODDS[data.scaling.transform.power]))
        if data.censored:
            return odds
        whitener = self.mode.draw.whitener()
        return odds + tail_gain(whitener(data.residuals)[whitener.diagonal > 0] ** 2)


def pilots(problem: Problem) -> Work[list[Pilot]]:
    """One for each transform that is worth pursuing, the likeliest first."""
    found = []
    for scaling in screened(problem.rows, problem.scalings, problem.record.seasons):
        found.append((yield from _started(problem, scaling)))
    found = sorted(found, key=_behind) if len(found) > 1 else found
    leader = yield from _with_shocks(problem, found[0])
    shocks = leader.choices[len(found[0].choices) :]
    for k, pilot in enumerate(found[1:] if shocks else (), 1):
        pilot = replace(pilot, choices=pilot.choices + shocks)
        found[k] = yield from _improved(problem, pilot, 3, afresh=True)
    found = _leading(problem, [leader, *found[1:]], 3)
    rounds = 2 * leader.data.censored + (bool(problem.causes.indicators) and problem.layout.exact)
    for k, pilot in enumerate(found if rounds else ()):
        found[k] = yield from _improved(problem, pilot, rounds)
    return _leading(problem, found, 1)


def settled(groups: tuple[Draws, ...], choices: Choices | None, passes: int = 1) -> Work[Dataset]:
    """The groups' dataset with all that depends on the model brought up to date: the linearised
    totals, the pseudo-values of bounds and, given `choices`, the design."""
    data, leader = groups[0].data, max(groups, key=len)
    for _ in range(passes if data.curved else 0):
        most = int(np.clip(1000 // len(data.rows), 1, 8))
        members = members_of(tuple(replace(group, data=data) for group in groups), most)
        data = replace(data, hindcast=(yield from kriging.at_wide_rows(members)))
    gamma = leader.autocovariance()
    for _ in range(_SWEEPS if data.censored else min(1, len(data.observations.bounded))):
        whitener = data.whitener(gamma)
        errors = whitener.transposed(whitener(data.residuals))
        data = replace(data, observations=data.observations.propagated(errors, whitener.precisions))
        yield _PROGRESS
    if choices is not None:
        data = designed(data, choices, gamma + data.level_variance)
        yield _PROGRESS
    return data


def designed(data: Dataset, choices: Choices, gamma: Floats | None) -> Dataset:
    """With the blocks chosen under this autocovariance, or as if the rest were white noise."""
    choices = tuple(tuple(sized(block, gamma) for block in choice) for choice in choices)
    blocks = [block for choice in choices for block in choice]
    if all(block.size == 0 for block in blocks):
        design = Design(tuple(blocks), np.zeros(sum(map(len, blocks))))
        return replace(data, coefficients=design.posterior(np.empty((0, 0)), np.empty(0)))
    found = choose(choices, *data.normal_equations(Design.whole(blocks), gamma))
    data = replace(data, coefficients=found)
    if not data.level_variance:
        # The plain mean is a level that suits every model. An estimate under a model that wanders
        # is set by the first values, and would handicap the models that do not.
        masses, mean = data.rows.masses, found.mean.copy()
        variance = 1.0 if gamma is None else gamma[0] - gamma[len(gamma) // 4]
        weights = masses / (max(variance, 1e-3) * masses**2 + data.noise)
        mean[0] += (weights @ data.residuals) / max(float(weights @ masses), 1e-9)
        data = replace(data, coefficients=replace(found, mean=mean))
    return data


def _started(problem: Problem, scaling: Scaling) -> Work[Pilot]:
    data, choices = problem.dataset(scaling), problem.choices(scaling)
    # Under white noise only the trend, seasons and marked shocks of a long record can be judged.
    first = tuple(c for c in choices if c[0].role in ("trend", "season", "shock"))
    first = tuple(c for c in first if c[0].size == 0 or not data.layout.exact)
    data = designed(data, first, None)
    yield _PROGRESS
    pilot = Pilot(data, choices, (yield from _climbed(problem, data, None)))
    unweighed = any(choice[0].size != 0 for choice in choices)
    unsettled = unweighed or data.curved or len(data.observations.bounded)
    return (yield from _improved(problem, pilot, 1)) if unsettled else pilot


def _improved(problem: Problem, pilot: Pilot, rounds: int, *, afresh: bool = False) -> Work[Pilot]:
    for lap in range(rounds):
        data = yield from settled((pilot.draw,), pilot.choices, 2)
        mode = yield from _climbed(problem, data, pilot.mode, afresh and not lap)
        # A long record shows each indicator's form at once, and weighing all again is dear.
        pilot = Pilot(data, pilot.choices if data.layout.exact else _taken(pilot, data), mode)
    return pilot


def _taken(pilot: Pilot, data: Dataset) -> Choices:
    return tuple(tuple(b for b in c if b in data.design.blocks) or c for c in pilot.choices)


def _climbed(
    problem: Problem, data: Dataset, known: Mode | None, afresh: bool = False
) -> Work[Mode]:
    catalogue = Catalogue(problem.rows.interval)
    setting = search.Setting(search.part_of(data), problem.structures[-1], 0.0, catalogue)
    family = catalogue.pilot(long=not data.layout.exact)
    starts = [setting.target(family).at(known.theta)] if known else []
    if afresh or not any(starts):
        starts.append(search.first_guess(setting, family))
    converged = 0.2 if data.layout.exact else 1.0
    return (yield from search.race(starts, 0, converged=converged))[0]


def _with_shocks(problem: Problem, pilot: Pilot) -> Work[Pilot]:
    """A shock that may have spoilt the fit is judged by a new one, and others where they lie."""
    stale = False
    for _ in range(priors.MOST_SHOCKS if problem.settings.find_shocks else 0):
        yield _PROGRESS
        if (found := next_shock(pilot.draw, problem.causes)) is None:
            break
        shock, score = found
        if local := not pilot.data.layout.exact and score**2 < len(problem.rows):
            beta = _with_block(pilot.draw, shock)
        else:
            trial = replace(pilot, choices=(*pilot.choices, (shock,)))
            trial = yield from _improved(problem, trial, 3, afresh=True)
            beta = trial.data.coefficients
        *_, (_, variances) = beta.design.parts(beta.design.variances)
        if not variances.any() or not (local or is_confirmed(trial.draw, shock)):
            break
        choices, stale = (*pilot.choices, (shock.settled(variances, problem.rows),)), local
        if local:
            beta = _with_block(pilot.draw, choices[-1][0])
            pilot = Pilot(replace(pilot.data, coefficients=beta), choices, pilot.mode)
        else:
            pilot = yield from _improved(problem, replace(trial, choices=choices), 1)
    return (yield from _improved(problem, pilot, 1)) if stale else pilot


def _with_block(draw: Draws, shock: Block) -> Coefficients:
    """The dataset's coefficients and a shock's, which is fitted to their residuals around it."""
    data = draw.data
    gamma = draw.autocovariance()
    own = choose(((shock,),), *data.normal_equations(Design.whole([shock]), gamma, local=True))
    return data.coefficients.joined(own)


def _behind(pilot: Pilot) -> float:
    return -pilot.mode.log_evidence - pilot.log_odds


def _leading(problem: Problem, found: list[Pilot], patience: float) -> list[Pilot]:
    if len(found) == 1:
        return found
    found = sorted(found, key=_behind)
    counted = found[0].mode.target.data.layout.counted
    margin = patience * (priors.PURSUED + 0.005 * counted)
    return [pilot for pilot in found if _behind(pilot) < _behind(found[0]) + margin]
