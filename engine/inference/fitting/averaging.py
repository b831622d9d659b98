"""The default fit: draws averaged by evidence over transforms, structures and families."""

from dataclasses import replace

import numpy as np

from engine.inference.fitting import search
from engine.inference.fitting.annealing import corrected_draws, sketched_draws
from engine.inference.fitting.modes import Mode
from engine.inference.fitting.one_offs import with_one_offs
from engine.inference.fitting.pilots import Pilot, pilots, settled
from engine.inference.fitting.problem import Problem
from engine.inference.fitting.search import Setting
from engine.inference.fitting.spikes import find_spikes, folded_spikes
from engine.inference.likelihood.dataset import Dataset
from engine.inference.model import priors
from engine.inference.model.catalogue import Catalogue
from engine.inference.model.components import Structure
from engine.inference.model.process import Model
from engine.inference.model.seasons import Harmonics
from engine.inference.posterior.draws import Draws
from engine.work import Work, portion


def average(problem: Problem) -> Work[tuple[Draws, ...]]:
    piloted = yield from portion(pilots(problem), 0, 0.15)
    design = piloted[0].data.design.only(lambda b: isinstance(b, Harmonics) and b.role == "season")
    used = (b for b, own in design.parts(design.variances) if own.any())
    if shown := tuple(b.season for b in used if isinstance(b, Harmonics) and b.aliased):
        problem = replace(problem, shown=shown)
        piloted = yield from portion(pilots(problem), 0.15, 0.15)
    catalogue = yield from portion(_catalogue(problem, piloted[0]), 0.15, 0.15)
    modes = yield from portion(_modes(problem, piloted, catalogue), 0.15, 0.6)
    layout, seed = problem.layout, problem.settings.seed
    mirrored = not catalogue.continuous and not (layout.entries.indices % 2).any()
    modes = _leading(_even_handed(modes) if mirrored else modes)
    if layout.cost <= priors.CORRECTED_COST and len(problem.rows) <= priors.CORRECTED_ROWS:
        groups = yield from portion(corrected_draws(modes, seed), 0.6, 0.95)
    else:
        groups = sketched_draws(modes, seed)
    result: list[Draws] = []
    for pilot in piloted:
        own = tuple(
            replace(_symmetric(group) if mirrored else group, data=pilot.data)
            for group in groups
            if group.data.scaling is pilot.data.scaling
        )
        if own:
            data = pilot.data
            moving = data.curved or data.censored
            choices = pilot.choices if moving and not layout.exact else None
            data = yield from portion(settled(own, choices, 2), 1, 1)
            data = with_one_offs(replace(max(own, key=len), data=data))
            result += [replace(group, data=data) for group in own]
    return tuple(result)


def _catalogue(problem: Problem, pilot: Pilot) -> Work[Catalogue]:
    rows, seasons = problem.rows, tuple(block.season for block in problem.seasons)
    period = next((round(s) for s in seasons if s % 1 == 0 and 2 < s <= 60), None)
    if rows.interval > 1:
        spikes = yield from folded_spikes(pilot.mode, problem.structures)
        return Catalogue(rows.interval, 0, period, spikes)
    values = int(np.sum(np.diff(rows.ends) == 1))
    spikes = find_spikes(problem.record, seasons)
    return Catalogue(rows.interval, values, period, spikes, pilot.data.censored)


def _modes(problem: Problem, piloted: list[Pilot], catalogue: Catalogue) -> Work[list[Mode]]:
    settings: list[Setting] = []
    known: list[Mode | None] = []
    whole: dict[Dataset, Dataset] = {}
    for pilot in piloted:
        part = pilot.mode.target.data
        whole[part] = pilot.data
        odds = priors.TEMPERING * pilot.log_odds if len(piloted) > 1 else 0.0
        settings += [
            Setting(part, s, odds + _log_odds(part, s), catalogue) for s in problem.structures
        ]
        if (family := pilot.mode.target.model.family) in settings[-1].families:
            known.append(settings[-1].target(family).at(pilot.mode.theta))
    racing = search.race_pilots(settings, known)
    if catalogue.long:
        racing = search.race_structures(settings, [pilot.mode for pilot in piloted])
    modes = yield from portion(racing, 0, 0.25)
    if not catalogue.continuous:
        modes = yield from portion(search.explore(settings, modes), 0.25, 0.7)
    if any(part is not data for part, data in whole.items()):
        # The rest of the record may pay for a model that fits best and is too large for this part.
        most = int(np.clip(20 * priors.SEARCH_COST / problem.layout.cost, 2, 5))
        closest = max(modes, key=lambda mode: mode.log_likelihood)
        more = {part: search.part_of(data, priors.POLISH_COST) for part, data in whole.items()}
        finalists = search.moved([*_leading(modes)[:most], closest], more.__getitem__)
        modes = yield from portion(search.race(finalists, priors.MARGIN, converged=0.1), 0.7, 1)
    return modes


def _even_handed(modes: list[Mode]) -> list[Mode]:
    """A trend or season that is likelier absent must not tilt a spectrum towards its slow alias."""
    plain = [mode for mode in modes if not mode.target.model.structure.terms]
    own, whole = (np.logaddexp.reduce([m.log_evidence for m in part]) for part in (plain, modes))
    return plain if own > whole - np.log(2) else modes


def _symmetric(group: Draws) -> Draws:
    """Data that see only even lags cannot tell a remainder from its mirror image about ¼."""
    assert isinstance(group.model, Model)
    half = group.theta[::2]
    return replace(group, theta=np.concatenate([half, group.model.mirror(half)]))


def _leading(modes: list[Mode]) -> list[Mode]:
    return [mode for mode in modes if mode.log_evidence > modes[0].log_evidence - priors.MARGIN]


def _log_odds(data: Dataset, structure: Structure) -> float:
    trend, season = structure.has("trend") and not data.censored, structure.has("season")
    return float(np.log(priors.STRUCTURE_ODDS[trend, season]))
