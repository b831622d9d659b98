"""Whole decisions played on processes with known spectra, against the usual ways of deciding.

Regret is the cost of what was done less that of the truly best rate, per due date, as a share of
the true error variance at the slow rate. `python -m benchmarks.regret 30` plays only 30.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import chain, combinations, product
from multiprocessing import get_context

import numpy as np

import engine
from benchmarks.measure import Result
from engine.arrays import Floats, Ints
from engine.decisions.advice import weigh
from engine.decisions.costs import Costs
from engine.decisions.designs import Design
from engine.decisions.goal import Goal, Sampling, ValueKind
from engine.decisions.outlook import Outlook, compare_rates, with_trials
from engine.decisions.variance import LogDensity, error_variances
from engine.inference.estimators.rivals import interpolation_estimate
from engine.inference.estimators.sarma import fit_sarmas
from engine.inference.posterior.fit import Fit
from engine.records.record import Record
from engine.spectra.sarma import sarma_log_density
from engine.work import finish

PROCESSES = 300
PRICES = 40  # for each process; trials are played out at the first few
PLAYED = 4
HORIZONS = (100, 300, 1000, 3000)
LENGTH = 4096
TRIALS = ((0, 12), (1, 8), (2, 12), (3, 6))  # the process, and the length of its trial
# The slow interval, the kind, and the numbers of slow and of fast values.
RECORDS: tuple[tuple[int, ValueKind, int, int], ...] = (
    (2, "point", 128, 24),
    (3, "sum", 100, 36),
    (4, "point", 80, 32),
    (3, "point", 100, 0),
)


def random_spectrum(family: int, rng: np.random.Generator) -> LogDensity:
    def peak(least: float) -> list[float]:
        modulus = rng.uniform(least, 0.95)
        return [2 * modulus * np.cos(np.pi * rng.uniform(0.04, 0.96)), -(modulus**2)]

    first, second, (a, b) = peak(0.6), peak(0.8), rng.uniform(-0.9, 0.9, 2)
    centre, width, height = rng.uniform(0, 0.5), rng.uniform(0.03, 0.1), rng.uniform(2, 4)
    shapes = (
        lambda w: sarma_log_density(w, first),
        lambda w: sarma_log_density(w, [a], [b]),
        lambda w: np.logaddexp(sarma_log_density(w, first), sarma_log_density(w, second)),
        lambda w: sarma_log_density(w, [a], seasonal_ar=[0.3 + abs(b) / 2], period=12),
        lambda w: np.logaddexp(sarma_log_density(w, [0.9 + a / 12]), 2 * b),
        lambda w: height * np.exp(-0.5 * ((w - centre) / width) ** 2),
    )
    return lambda frequencies: np.asarray(shapes[family % len(shapes)](frequencies))[None]


@dataclass(frozen=True, eq=False)
class Game:
    step: int
    kind: ValueKind
    ends: Ints
    series: Floats
    spectrum: LogDensity

    @classmethod
    def number(cls, index: int) -> Game:
        rng = np.random.default_rng([2017, index])
        step, kind, slow, fast = RECORDS[index % len(RECORDS)]
        spectrum = random_spectrum(index // len(RECORDS), rng)
        root = np.exp(spectrum(np.arange(LENGTH // 2 + 1) / LENGTH)[0] / 2)
        series = np.fft.irfft(root * np.fft.rfft(rng.standard_normal(LENGTH)))
        ends = np.r_[step - 1 : slow * step : step, slow * step + np.arange(fast)]
        return cls(step, kind, ends, series, spectrum)

    def record(self, trial: Design | None = None, periods: int = 0) -> Record:
        ends = self.ends
        if trial:
            more = trial.ends(periods * self.step)
            ends = np.r_[ends, ends[-1] + more[more <= periods * self.step]]
        if self.kind == "point":
            return Record.from_arrays(ends, self.series[ends], period=12)
        totals = np.diff(self.series.cumsum()[ends], prepend=0)
        return Record.from_arrays(ends, totals, np.diff(ends, prepend=-1), "sum", period=12)

    def variances(self, spectrum: LogDensity) -> Floats:
        """At the fast rate and at the slow one."""
        rates = [Sampling(1, self.kind), Sampling(self.step, self.kind)]
        return finish(error_variances(spectrum, Goal(self.step, self.kind), rates)).known.ravel()

    @cached_property
    def truth(self) -> Floats:
        return self.variances(self.spectrum)

    def outlook(self, fit: Fit) -> Outlook:
        rates = compare_rates(fit, Goal(self.step, self.kind), self.step, [1], self.kind)
        return finish(with_trials(fit, finish(rates), fit.settings.seed))

    def gain(self, record: Record) -> float:
        return float(engine.forecast_gain(engine.fit(record), self.step, self.kind).mean())

    def rival_gains(self) -> dict[str, float]:
        record = self.record()
        arma = min(finish(fit_sarmas(record, "one")), key=lambda fit: fit.criterion("aic"))
        filled = interpolation_estimate(record)
        logs = np.log(filled.density)
        spectra: dict[str, LogDensity] = {
            "ARMA by AIC": lambda w: np.log(arma.density(w))[None],
            "interpolation": lambda w: np.interp(w, filled.frequencies, logs)[None],
        }
        gains = {name: float(np.diff(self.variances(f))[0]) for name, f in spectra.items()}
        return {"always keep": -np.inf, "always switch": np.inf, **gains}


def play(index: int, shares: Floats) -> list[tuple[str, float]]:
    return list(_regrets(Game.number(index), shares))


def _regrets(game: Game, shares: Floats) -> Iterator[tuple[str, float]]:
    """Regrets by name. At each price, faster sampling costs that share of the slow variance."""
    fast, slow = game.truth
    prices, outlook = shares * slow, game.outlook(engine.fit(game.record()))

    def regrets(gain: float) -> Floats:
        best = np.maximum(slow - fast - prices, 0)
        return np.asarray((best - (gain > prices) * (slow - fast - prices)) / slow)

    @cache
    def after(design: Design, periods: int) -> Floats:
        return regrets(game.gain(game.record(design, periods)))

    at_once = regrets(float(np.diff(outlook.variances.mean(axis=0))[0]))
    for name, gain in game.rival_gains().items():
        yield name, float(regrets(gain).mean())
        yield f"played {name}", float(regrets(gain)[:PLAYED].mean())
    yield "at once", float(at_once.mean())
    gains = np.diff(outlook.variances)
    foreseen = np.maximum(gains - prices, 0).mean(axis=0) - np.maximum(gains.mean() - prices, 0)
    yield "foreseen", float(foreseen.mean() / slow)
    yield "switching wins", float(np.mean(slow - fast > prices))

    whole = at_once[:PLAYED].copy()
    for index, horizon in enumerate(HORIZONS[:PLAYED]):
        advice = weigh(outlook, Costs(1, prices[index] / (game.step - 1), periods=horizon))
        if advice.trial and advice.trial_periods:
            curve, unit = advice.trial.curve, horizon * slow
            cost = curve.cost[advice.trial.index] / unit
            whole[index] = after(curve.design, advice.trial_periods)[index] + cost
            yield "promised", advice.trial.net / unit
            yield "with trial", whole[index]
            yield "without trial", at_once[index]
    yield "whole", float(whole.mean())
    yield "saved", float(np.mean(at_once[:PLAYED] - whole))


def regret(count: int, pool: Executor) -> Iterator[Result]:
    truths = np.array([Game.number(index).truth for index in range(count)])
    gains, rng, kinds = 1 - truths[:, 0] / truths[:, 1], np.random.default_rng(0), len(RECORDS)
    # Prices are the true gains of the other records of that kind, so each action wins half.
    peers = (np.delete(gains[index % kinds :: kinds], index // kinds) for index in range(count))
    found = defaultdict(list)
    for name, value in chain(*pool.map(play, range(count), [rng.choice(p, PRICES) for p in peers])):
        found[name].append(value)
    mean = {name: float(np.mean(values)) for name, values in found.items()}
    rivals = ("always keep", "always switch", "ARMA by AIC", "interpolation")
    yield Result(
        f"Share of prices at which switching wins, {count} processes", mean["switching wins"]
    )
    for name in rivals:
        yield Result(f"Regret, {name}", mean[name])
    yield Result(
        "Regret, ours with no trial", mean["at once"], note=f"{mean['foreseen']:.3g} foreseen"
    )
    ratio = mean["at once"] / min(mean[name] for name in rivals)
    yield Result("Ours with no trial over the best rival", ratio, at_most=0.5)
    ratio = mean["whole"] / min(mean[f"played {name}"] for name in rivals)
    yield Result("Ours with trials and their costs over the best rival", ratio, at_most=0.5)
    trials = len(found["promised"])
    error = np.std(found["saved"]) * count**0.5 * PLAYED / trials
    saving = mean["without trial"] - mean["with trial"]
    note = f"± {error:.2g}; {mean['promised']:.2g} promised, of {mean['without trial']:.2g}"
    yield Result(f"Net saving from each of {trials} advised trials", saving, at_least=0, note=note)


def trial_against_refits(index: int, periods: int, runs: int = 100) -> Result:
    """Draw a trial's data from the fit, fit again, decide, and average the expected saving."""
    game = Game.number(index)
    fit = engine.fit(game.record())
    outlook = game.outlook(fit)
    price = float(np.diff(outlook.variances.mean(axis=0))[0])
    curve = weigh(outlook, Costs(1, price / (game.step - 1), periods=1000)).curves[0]
    at, steps = (
        curve.periods.tolist().index(periods),
        game.ends[-1] + 1 + np.arange(periods * game.step),
    )
    gains = np.empty(runs)
    for run, path in enumerate(fit.paths(steps, runs)):
        imagined = replace(game, series=np.r_[game.series[: steps[0]], path])
        gains[run] = game.gain(imagined.record(curve.design, periods))
    # At the break-even price the value is half the mean absolute change of the expected gain.
    savings = 1000 * np.abs(gains - price) / 2
    error = np.hypot(savings.std() / runs**0.5, curve.error[at])
    return Result(
        f"Trial of {periods} periods against {runs} refits, in standard errors",
        abs(curve.value[at] - savings.mean()) / error,
        at_most=2.5,
        note=f"{curve.value[at]:.3g} against {savings.mean():.3g} ± {error:.2g}",
    )


def disagreements(index: int, seeds: int = 4) -> Floats:
    """Over pairs of seeds and close prices: the shares that differ with no tie, and of ties."""
    game = Game.number(index)
    outlooks = [game.outlook(engine.fit(game.record(), seed=seed)) for seed in range(seeds)]
    prices = np.quantile(np.diff(outlooks[0].variances), np.linspace(0.02, 0.98, 25)).clip(min=0)
    found = []
    for price, horizon in product(prices / (game.step - 1), HORIZONS):
        advices = [weigh(outlook, Costs(1, price, periods=horizon)) for outlook in outlooks]
        for one, two in combinations(advices, 2):
            found.append((one.action != two.action and not (one.tie or two.tie), bool(one.tie)))
    return np.asarray(np.mean(found, axis=0))


def run(count: int = PROCESSES) -> Iterator[Result]:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        yield from pool.map(
            partial(trial_against_refits, runs=count // 5), *zip(*TRIALS, strict=True)
        )
        differ, ties = np.mean(list(pool.map(disagreements, range(0, count, 37))), axis=0)
        name, note = "Close calls on which two seeds differ with no tie", f"{ties:.0%} are ties"
        yield Result(name, differ, at_most=0.005, note=note)
        yield from regret(count, pool)


if __name__ == "__main__":
    for result in run(*map(int, sys.argv[1:])):
        print(result, flush=True)
