"""The default fit: posterior draws averaged by evidence over scales, structures and families."""

from dataclasses import replace

import numpy as np

from engine.inference.fitting import search
from engine.inference.fitting.annealing import corrected_draws, sketched_draws
from engine.inference.fitting.modes import Mode
from engine.inference.fitting.search import Setting
from engine.inference.fitting.starts import slow_interval
from engine.inference.likelihood.evidence import Evidence
from engine.inference.likelihood.windows import lay_out
from engine.inference.model.catalogue import Catalogue
from engine.inference.model.process import Model
from engine.inference.model.rows import Rows
from engine.inference.model.scaling import Scaling
from engine.inference.model.structure import Structure, season_terms, trend_terms
from engine.inference.posterior import kriging
from engine.inference.posterior.draws import Draws
from engine.inference.settings import FitSettings, Presence
from engine.spectra.narrow import Spike
from engine.spectra.sarma import Sarma
from engine.work import Progress, Work, portion

SEARCH_COST = 3e6  # a costlier record is searched on part of its windows, then polished on all
CORRECTED_ROWS, CORRECTED_COST = 3000, 1.5e6  # beyond either, a sketch of the posterior will do
SCALE_MARGIN = 30.0  # log evidence by which a long record's pilot may trail that of the other scale
# By (trend, season). A series that drifts is forecast badly by a model that returns to a mean, and
# a short record seldom shows the difference, so drift has the benefit of the doubt.
PRIOR_ODDS = {(False, False): 1.0, (False, True): 0.1, (True, False): 4.0, (True, True): 10.0}


def average(
    rows: Rows,
    seasons: tuple[float, ...],
    spikes: tuple[Spike, ...],
    scalings: list[Scaling],
    choices: FitSettings,
) -> Work[tuple[Draws, ...]]:
    layout = lay_out(rows, seasons)
    yield Progress(0, "Weighing models")
    structures = _structures(rows, seasons, choices, fixed=layout.exact)
    period = next((round(s) for s in sorted(seasons) if s % 1 == 0 and 2 < s <= 60), None)
    catalogue = Catalogue(int(np.sum(np.diff(rows.ends) == 1)), period, spikes)
    piloted = []
    for scaling in scalings:
        piloting = _piloted(Evidence(rows, layout, scaling), structures[-1], seasons, choices)
        piloted.append((yield from portion(piloting, 0, 0.1)))
    lead = max((pilot.log_evidence for _, pilot in piloted if pilot), default=0.0)
    whole: dict[Evidence, Evidence] = {}
    settings: list[Setting] = []
    known: list[Mode | None] = []
    for evidence, pilot in piloted:
        if pilot and not layout.exact and pilot.log_evidence < lead - SCALE_MARGIN:
            continue
        if pilot:
            evidence = yield from portion(_prepared(evidence, pilot, seasons, choices), 0.1, 0.1)
        whole[part := _part_of(evidence)] = evidence
        settings += [Setting(part, s, _log_odds(s), catalogue) for s in structures]
        if pilot:
            known.append(settings[-1].target(pilot.target.model.family).at(pilot.theta))
    modes = yield from portion(search.survey(settings, known), 0.1, 0.25)
    modes = yield from portion(search.explore(settings, modes, slow_interval(rows)), 0.25, 0.6)
    if layout.cost > SEARCH_COST:
        # The rest of the record may pay for a model that fits best and is too large for this part.
        most = int(np.clip(20 * SEARCH_COST / layout.cost, 2, 5))
        closest = max(modes, key=lambda mode: mode.log_likelihood)
        finalists = search.moved([*_leading(modes)[:most], closest], whole.__getitem__)
        modes = yield from portion(search.race(finalists, search.MARGIN), 0.6, 0.9)
    even_lags = not (layout.entries.indices % 2).any()
    modes = _leading(_even_handed(modes) if even_lags else modes)
    if layout.cost <= CORRECTED_COST and len(rows) <= CORRECTED_ROWS:
        groups = yield from portion(corrected_draws(modes, choices.seed), 0.6, 0.95)
    else:
        groups = sketched_draws(modes, choices.seed)
    if even_lags:
        groups = tuple(_symmetric(group) for group in groups)
    return (yield from portion(_settled(groups, seasons, choices), 0.95, 1))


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
    return [mode for mode in modes if mode.log_evidence > modes[0].log_evidence - search.MARGIN]


def _part_of(evidence: Evidence) -> Evidence:
    if evidence.layout.cost <= SEARCH_COST:
        return evidence
    return replace(evidence, layout=evidence.layout.within(SEARCH_COST))


def _log_odds(structure: Structure) -> float:
    return float(np.log(PRIOR_ODDS[structure.has("trend"), structure.has("season")]))


def _structures(
    rows: Rows, seasons: tuple[float, ...], choices: FitSettings, *, fixed: bool
) -> list[Structure]:
    """With and without each of trend and season, the fullest last."""
    span = int(rows.ends[-1] - rows.starts[0]) + 1
    interval = max(1.0, float(np.quantile(np.diff(rows.ends), 0.1)))
    trend, season = trend_terms(span, interval), season_terms(seasons, interval)

    def options(presence: Presence, possible: bool) -> tuple[bool, ...]:
        return (
            (False,)
            if presence == "no" or not possible
            else (True,)
            if presence == "yes"
            else (False, True)
        )

    return [
        Structure(tuple(t for t in trend * trending + season * seasonal if fixed or not t.fixed))
        for seasonal in options(choices.season, bool(season))
        for trending in options(choices.trend, True)
    ]


def _piloted(
    evidence: Evidence, fullest: Structure, seasons: tuple[float, ...], choices: FitSettings
) -> Work[tuple[Evidence, Mode | None]]:
    """A rough fit of one model, for the records that `_prepared` must work on."""
    long = not evidence.layout.exact
    if long:
        evidence = yield from _less_fixed_parts(evidence, None, seasons, choices)
    elif not evidence.curved:
        return evidence, None
    setting = Setting(_part_of(evidence), fullest, 0.0, Catalogue())
    guess = search.first_guess(setting, Sarma(4 if long else 1))
    return evidence, (yield from search.race([guess], 0, converged=0.2))[0]


def _prepared(
    evidence: Evidence, pilot: Mode, seasons: tuple[float, ...], choices: FitSettings
) -> Work[Evidence]:
    """Use the pilot to linearise log-scale totals and to subtract a long record's fixed parts."""
    draw = Draws(pilot.target.model, evidence, pilot.theta[None])
    evidence = yield from kriging.relinearised((draw,), 1, 2)
    if evidence.fixed:
        evidence = (yield from _less_fixed_parts(evidence, draw, seasons, choices)).centred()
        yield Progress(1, "Weighing models")
    return evidence


def _less_fixed_parts(
    evidence: Evidence, draw: Draws | None, seasons: tuple[float, ...], choices: FitSettings
) -> Work[Evidence]:
    gamma = draw.model.autocovariance(draw.theta[:1], evidence.layout.lags)[0] if draw else None
    slope, insist = choices.trend != "no", choices.season == "yes"
    return evidence.less_fixed_parts(seasons, gamma, slope=slope, insist=insist)


def _settled(
    groups: tuple[Draws, ...], seasons: tuple[float, ...], choices: FitSettings
) -> Work[tuple[Draws, ...]]:
    """Redo under the posterior what `_prepared` did under the pilot."""
    most = int(np.clip(1000 // len(groups[0].evidence.rows), 1, 8))
    result: list[Draws] = []
    for old in dict.fromkeys(group.evidence for group in groups):
        own = tuple(group for group in groups if group.evidence is old)
        evidence = yield from kriging.relinearised(own, most, 2 if most > 1 else 1)
        if evidence.fixed:
            evidence = yield from _less_fixed_parts(evidence, max(own, key=len), seasons, choices)
        result += [replace(group, evidence=evidence) for group in own]
    return tuple(result)
