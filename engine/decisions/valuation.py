"""Prices put on an outlook: the cost of each rate, and the value of each trial."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.decisions.costs import Costs
from engine.decisions.designs import Design
from engine.decisions.outlook import Outlook
from engine.decisions.trials import Trial

# The best of many noisy values flatters itself, so a trial must win by this many standard errors.
TRIAL_MARGIN = 1.5


@dataclass(frozen=True, eq=False)
class TrialCurve:
    """One design at each length, in due intervals.

    `value` is the fall in expected cost from deciding after the trial, with Monte Carlo error
    `error`, and `cost` is the trial's own. `changes` is the chance that it changes the decision,
    `wrong` the chance that the decision after it is still not the best, and `regret` the mean cost
    of that.
    """

    design: Design
    periods: Ints
    value: Floats
    error: Floats
    cost: Floats
    changes: Floats
    wrong: Floats
    regret: Floats

    @property
    def net(self) -> Floats:
        return self.value - self.cost

    @property
    def assured(self) -> Floats:
        return self.net - TRIAL_MARGIN * self.error


@dataclass(frozen=True, eq=False)
class Valuation:
    """Costs over the horizon, as worth today. Arrays run over rates, then over draws."""

    outlook: Outlook
    costs: Costs

    @cached_property
    def horizon(self) -> float:
        """The due dates, each counted at its worth today."""
        return float(self.costs.present_periods(self.costs.periods))

    @cached_property
    def sampling_per_period(self) -> Floats:
        prices = [self.costs.per_sample(interval) for interval in self.outlook.intervals]
        return self.outlook.samples_per_period * prices

    @cached_property
    def sampling(self) -> Floats:
        return self.horizon * self.sampling_per_period

    @cached_property
    def switching(self) -> Floats:
        kept = np.array(self.outlook.intervals) == self.outlook.current
        return np.where(kept, 0.0, self.costs.switch_cost)

    @cached_property
    def per_variance(self) -> float:
        return self.horizon * self.costs.error_cost

    @cached_property
    def totals(self) -> Floats:
        fixed = self.sampling + self.switching
        return np.asarray(self.per_variance * self.outlook.variances.T + fixed[:, None])

    @cached_property
    def expected(self) -> Floats:
        errors = self.per_variance * self.outlook.mean_variances
        return np.asarray(errors + self.sampling + self.switching)

    @cached_property
    def best(self) -> int:
        """The best rate on present knowledge. Nobody should switch for a rounding error."""
        best, now = int(self.expected.argmin()), self.outlook.now
        return best if self.expected[best] < self.expected[now] * (1 - 1e-6) else now

    @cached_property
    def unlearned(self) -> Floats:
        """The part of the totals that knowing what each rate hides would remove."""
        return np.asarray(self.per_variance * self.outlook.unlearned.T)

    @cached_property
    def regrets(self) -> Floats:
        """Those of the best rate on present knowledge."""
        return _excess(self.totals[self.best], self.totals.min(axis=0))

    @cached_property
    def perfect_information(self) -> float:
        least = (self.totals - self.unlearned).min(axis=0)
        return float(_excess(self.totals[self.best], least).mean())

    def extra_costs(self, rate: int) -> tuple[float, float, float]:
        """What a rate costs beyond the current one: in samples, through errors, and to switch."""
        now, means = self.outlook.now, self.outlook.mean_variances
        samples = float(self.sampling[rate] - self.sampling[now])
        errors = float(self.per_variance * (means[rate] - means[now]))
        return samples, errors, float(self.switching[rate])

    @property
    def trials(self) -> list[Trial]:
        """Carrying on is a trial only where the advice would otherwise be to slow down."""
        slowing = self.best > self.outlook.now
        return [trial for trial in self.outlook.trials if slowing or trial.design.style != "wait"]

    def trial_cost(self, trial: Trial) -> Floats:
        """The cost at each length of the samples that only the trial calls for."""
        outlook, design, per_period = self.outlook, trial.design, self.sampling_per_period
        now = outlook.now
        if design.style == "burst":
            extra = per_period[outlook.samplings.index(design.sampling)] - per_period[now]
        elif design.style == "staggered":
            extra = per_period[now]
        else:
            extra = per_period[now] - per_period[self.best]
        periods = self.costs.present_periods(trial.periods)
        return np.asarray(self.costs.trial_cost + max(extra, 0.0) * periods)

    def curve(self, trial: Trial, lengths: int | None = None) -> TrialCurve:
        """The trial's first `lengths` lengths; by default those no longer than the horizon."""
        if lengths is None:
            lengths = self.lengths_within_horizon(trial)
        periods, draws = trial.periods[:lengths], self.totals.shape[1]
        relief = self.unlearned[:, None] * trial.learned[:, :lengths, None]
        known = self.sampling + self.switching + self.unlearned.mean(axis=1)
        believed = self.per_variance * trial.beliefs[:, :lengths]
        believed += (known[:, None] - relief.mean(axis=2))[:, :, None]
        least = believed[self.best]
        chosen = np.full(least.shape, self.best)
        for rate, cost in enumerate(believed):
            chosen[cost < least] = rate
            least = np.minimum(least, cost)
        chosen = chosen.reshape(lengths, -1, draws)
        totals = self.totals[:, None] - relief
        paid = totals[chosen, np.arange(lengths)[:, None, None], np.arange(draws)]
        regrets = _excess(paid, totals.min(axis=0)[:, None])
        savings = _excess(self.totals[self.best], paid).mean(axis=1)
        value = savings.mean(axis=1)
        # A longer trial can always ignore its later values, and any trial all of them.
        used = np.maximum.accumulate(np.arange(lengths) * (value >= np.maximum.accumulate(value)))
        helps = value[used] > 0
        delay = (1.0 + self.costs.discount) ** -periods.astype(float)
        wrong = (regrets > 0).mean(axis=(1, 2))[used]
        return TrialCurve(
            trial.design,
            periods,
            value=delay * value[used] * helps,
            error=delay * self.outlook.standard_error(savings)[used],
            cost=self.trial_cost(trial)[:lengths],
            changes=(chosen != self.best).mean(axis=(1, 2))[used] * helps,
            wrong=np.where(helps, wrong, (self.regrets > 0).mean()),
            regret=delay * np.where(helps, regrets.mean(axis=(1, 2))[used], self.regrets.mean()),
        )

    def lengths_within_horizon(self, trial: Trial) -> int:
        return max(1, int(np.count_nonzero(trial.periods <= self.costs.periods)))

    def trial_pays(self) -> bool:
        """Whether any trial would be advised, without valuing those that cannot be."""
        for trial in self.trials:
            affordable = int(np.count_nonzero(self.trial_cost(trial) < self.perfect_information))
            lengths = min(affordable, self.lengths_within_horizon(trial))
            if lengths and self.curve(trial, lengths).assured.max() > 0:
                return True
        return False


def _excess(cost: Floats, other: Floats) -> Floats:
    """The difference, unless it is only rounding."""
    difference = cost - other
    return np.asarray(difference * (np.abs(difference) > 1e-6 * other))
