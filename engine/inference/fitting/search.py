"""Finding every mode that matters, over transforms, structures and families.

The candidates climb side by side, and those that fall far behind the leader stop where they are.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from engine.arrays import Floats
from engine.errors import FitError
from engine.inference.fitting.modes import Mode, Target
from engine.inference.likelihood.dataset import Dataset
from engine.inference.model.catalogue import FLEXIBLE, Catalogue
from engine.inference.model.components import Structure
from engine.inference.model.priors import MARGIN, PURSUED, SEARCH_COST, SEARCH_ROWS
from engine.inference.model.process import Model
from engine.spectra.aliasing import alias_grid, alias_spectra
from engine.spectra.family import Family
from engine.spectra.narrow import Narrow
from engine.work import Progress, Work, portion

_LAGS = 64  # of the errors' correlations, which the most detailed families reach
_FAR = 40.0  # in log evidence
_CRAWLING = 5  # steps
_SMALL = 12  # parameters
MOST_STEPS = 30
CONVERGED = 0.02


@dataclass(frozen=True)
class Setting:
    """A transform and a structure, in which families are tried."""

    data: Dataset
    structure: Structure
    log_prior: float
    catalogue: Catalogue

    @cached_property
    def families(self) -> dict[Family, float]:
        return self.catalogue.weights(bool(self.structure.terms))

    @property
    def patience(self) -> float:
        """How far behind the leader its pilots may end. Without a structure there are many more
        families to try, and what a better one gains grows with the number of values."""
        return PURSUED if self.structure.terms else max(12.0, 0.05 * self.data.layout.counted)

    def target(self, family: Family) -> Target:
        weights = self.families
        share = weights[family] / sum(weights.values()) if family in weights else 1.0
        return Target(Model(family, self.structure), self.data, self.log_prior + np.log(share))

    def holds(self, mode: Mode) -> bool:
        target = mode.target
        return target.data is self.data and target.model.structure is self.structure


def race(
    modes: Iterable[Mode | None],
    margin: float,
    settled: Iterable[Mode] = (),
    converged: float = CONVERGED,
) -> Work[list[Mode]]:
    """Climb until each mode has arrived, merged with another, or is out of reach of the leader."""
    runners, finished = [mode for mode in modes if mode], list(settled)
    for lap in range(MOST_STEPS):
        everyone = _distinct(finished + runners)
        if not everyone:
            raise FitError("No model could be fitted to these values.")
        lead = max(mode.log_evidence for mode in everyone)
        runners, finished = [], []
        for mode in everyone:
            hope = mode.log_evidence + 2 * mode.gain + max(0, 4 - 2 * mode.steps)
            if not mode.target.data.layout.exact and _stalled(mode, lead - mode.log_evidence):
                hope = -np.inf
            if mode.gain > converged * (1 + lead - mode.log_evidence) and hope > lead - margin:
                runners.append(mode.climb())
                yield Progress(1 - 0.7**lap, "Weighing models")
            else:
                finished.append(mode)
        if not runners:
            break
    return sorted(_distinct(finished + runners), key=lambda mode: -mode.log_evidence)


def _stalled(mode: Mode, behind: float) -> bool:
    """In a long record a step's promise is a poor guide, and its last rise a better one.

    The first steps from a poor start are often short, so a mode is given a few.
    """
    if mode.steps >= _CRAWLING:
        return mode.rise < 0.3 or behind > MARGIN + 6 * mode.rise
    return mode.steps >= 3 and behind > _FAR + max(3 * mode.rise, mode.gain)


def _distinct(modes: list[Mode]) -> list[Mode]:
    kept: dict[Target, list[Mode]] = {}
    for mode in sorted(modes, key=lambda mode: -mode.log_density):
        rivals = kept.setdefault(mode.target, [])
        if all(rival.distance(mode.theta) > 2 for rival in rivals):
            rivals.append(mode)
    return [mode for rivals in kept.values() for mode in rivals]


def first_guess(setting: Setting, family: Family) -> Mode | None:
    """White noise, with the best of a few common sizes for all the variances."""
    target, structure = setting.target(family), setting.structure
    sizes = np.array([-2.0, 0.0, 2.0, 5.0, 10.0])[:, None] * np.ones(len(structure.terms) + 1)
    theta = np.hstack(
        [np.zeros((len(sizes), family.size)), np.linalg.solve(structure.root, sizes.T).T]
    )
    return target.at(theta[target(theta).argmax()])


def _starts(target: Target, pilot: Mode, spectra: Floats, most: int) -> list[Mode | None]:
    """The family's likeliest imitations of these spectra for the remainder."""
    family, structure = target.model.family, target.model.structure
    variances = np.log(pilot.target.model.split(pilot.theta)[1]) + np.zeros((len(spectra), 1))
    variances[:, 0] += spectra.mean(axis=1)
    theta = np.hstack([family.start(spectra), structure.parameters(variances)])
    densities = target(theta) if len(theta) > 1 else np.zeros(1)
    chosen: list[Mode] = []
    for k in np.argsort(-densities, kind="stable"):
        if len(chosen) == most or densities[k] < densities.max() - 25:
            break
        if all(mode.distance(theta[k]) > 4 * len(theta[k]) + 16 for mode in chosen):
            chosen += filter(None, [target.at(theta[k])])
    return list(chosen)


def _remainder(mode: Mode, frequencies: Floats) -> Floats:
    family = mode.target.model.family
    return np.asarray(family.log_density(mode.theta[None, : family.size], frequencies)[0])


def race_pilots(settings: list[Setting], known: list[Mode | None]) -> Work[list[Mode]]:
    guesses = list(known)
    for setting in settings:
        for family in setting.catalogue.pilots(bool(setting.structure.terms)):
            if not any(m and setting.holds(m) and m.target.model.family == family for m in known):
                guesses.append(first_guess(setting, family))
            yield Progress(0, "Weighing models")
    return (yield from race(guesses, max(setting.patience for setting in settings) + 2))


def race_structures(settings: list[Setting], pilots: list[Mode]) -> Work[list[Mode]]:
    """For a long record: each pilot's family alone, from its own spectrum, in every structure."""
    frequencies, starts = alias_grid(1), []
    for pilot, setting in product(pilots, settings):
        if setting.data is pilot.target.data:
            model, terms = pilot.target.model, setting.structure.terms
            variances = model.split(pilot.theta)[1]
            kept = np.array([True] + [term in terms for term in model.structure.terms])
            density = variances[0] * np.exp(_remainder(pilot, frequencies))
            if not kept.all():
                density += (variances * ~kept)[1:] @ model.structure.densities(frequencies)
                density[0] = density[1]  # a walk's density at zero would stand for a whole cell
            logs = np.log(np.r_[np.exp(np.log(density).mean()), variances[kept][1:]])
            theta = np.r_[
                model.family.start(np.log(density)[None])[0], setting.structure.parameters(logs)
            ]
            starts.append(setting.target(model.family).at(pilot.theta if kept.all() else theta))
            yield Progress(0, "Weighing models")
    return (yield from race(starts, max(setting.patience for setting in settings), converged=0.3))


def _unexplained(mode: Mode, lags: int) -> float:
    """About the log-likelihood that so many more parameters would gain, beyond chance."""
    data, whitener = mode.target.data, mode.draw.whitener()
    errors = whitener(data.residuals)[whitener.diagonal > 0][-20_000:]
    correlations = np.fft.irfft(np.abs(np.fft.rfft(errors, 2 * len(errors))) ** 2)[: lags + 1]
    statistic = len(errors) * float(np.sum((correlations[1:] / correlations[0]) ** 2))
    return (
        max(0.0, statistic - lags - 2 * (2 * lags) ** 0.5) / 2 * data.layout.counted / len(errors)
    )


def _promising(setting: Setting, pilot: Mode, leader: Mode) -> list[Family]:
    """In a long record, only the families that could make up the pilot's lag and their own size."""
    if not setting.catalogue.long:
        return list(setting.families)
    behind = leader.log_evidence - pilot.log_evidence
    gain = _unexplained(pilot, _LAGS) - behind + PURSUED

    def cost(family: Family) -> float:
        if isinstance(family, Narrow):
            return _SMALL
        if family.size <= _SMALL:
            return 0.0
        return family.size if pilot is leader or not setting.structure.terms else np.inf

    return [family for family in setting.families if gain > cost(family)]


def explore(settings: list[Setting], modes: list[Mode]) -> Work[list[Mode]]:
    """Try every family, from every alias, in the settings whose pilots did well enough."""
    interval = settings[0].data.rows.folding
    frequencies, starts = alias_grid(interval), []
    converged = 0.2 if settings[0].catalogue.long else CONVERGED
    for setting in settings:
        own = [mode for mode in modes if setting.holds(mode)]
        if not own or own[0].log_evidence < modes[0].log_evidence - setting.patience:
            continue
        pilot = next((m for m in own if m.target.model.family == FLEXIBLE), own[0])
        spectra = alias_spectra(_remainder(pilot, frequencies), interval)
        for family in _promising(setting, pilot, modes[0]):
            starts += _starts(setting.target(family), pilot, spectra, 2 if family.size > 1 else 1)
            yield Progress(0, "Weighing models")
    return (yield from portion(race(starts, MARGIN, modes, converged), 0.2, 1))


def part_of(data: Dataset, cost: float = SEARCH_COST) -> Dataset:
    """As much of the record as that cost allows."""
    layout = data.layout.within(cost, SEARCH_ROWS)
    return data if len(layout.windows) == len(data.layout.windows) else replace(data, layout=layout)


def moved(modes: list[Mode], other: Callable[[Dataset], Dataset]) -> list[Mode | None]:
    """The same points, weighed on other data."""
    return [replace(mode.target, data=other(mode.target.data)).at(mode.theta) for mode in modes]
