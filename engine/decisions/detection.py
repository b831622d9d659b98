"""The question of a trend in the user's terms: its size in a year, and the time allowed."""

from dataclasses import dataclass
from functools import partial

from engine.arrays import Floats
from engine.decisions.amounts import Amount
from engine.decisions.assessment import plan_at
from engine.decisions.defaults import defaults_for
from engine.decisions.lengths import steps_per_step, usual_lengths
from engine.decisions.problem import Problem
from engine.decisions.question import Question, steps_in
from engine.decisions.target import Target, slowest
from engine.errors import MultirateError
from engine.inference.posterior.fit import Fit
from engine.records.record import Record
from engine.sampling.futures import remembered
from engine.sampling.trends import Trends, trends_work
from engine.work import Work

_SPANS = ("10 years", "5 years", "1 year", "1 month", "1 day", "1 hour")
_MOST_STEPS = 50_000
_FEWEST_SAMPLES = 20


@dataclass(frozen=True, eq=False)
class Detection:
    """Arrays run over rates. Trends are in data units for each `per` steps; `needed` is in steps.

    `power`, `needed` and `rate`, the slowest that will do, are for a trend of the stated `size`.
    """

    span: float
    per: float
    level: float
    smallest: Floats
    size: Amount | None = None
    power: Floats | None = None
    needed: Floats | None = None
    rate: int | None = None


def trend_span(record: Record, question: Question, problem: Problem) -> float:
    """If none is given, ten years, unless the steps are too fine or the samples too few for it."""
    if question.trend_within:
        return steps_in(question.trend_within, record, problem.grid)
    usual = usual_lengths(problem.grid)
    spans = [usual[name] for name in _SPANS if usual.get(name, _MOST_STEPS) < _MOST_STEPS]
    if spans and spans[0] >= _FEWEST_SAMPLES / 2 * problem.current:
        return spans[0]
    return 2.0 * _FEWEST_SAMPLES * problem.current


def trend_size(record: Record, question: Question) -> Amount | None:
    if not question.trend:
        return None
    if not (size := Amount.of(question.trend.removesuffix("a year"), record.unit)).size:
        raise MultirateError("A trend to look for is not zero.")
    return size


def detect(
    fit: Fit, record: Record, question: Question, problem: Problem, target: Target
) -> Work[Detection]:
    span, grid = trend_span(record, question, problem), problem.grid
    plans = [plan_at(problem, interval) for interval in problem.intervals]
    work = partial(trends_work, fit, span, plans)
    trends: Trends = yield from remembered(fit, ("trends", span, *plans), work)
    per = usual_lengths(grid).get("1 year", 1 / grid.units_per_step)
    usual, power, alpha = defaults_for(record), target.power / 100, target.false_alarms / 100
    parts = steps_per_step(usual.grid, grid) if usual.kind == "sum" else 1.0
    level, scale = usual.level / parts * problem.factor, per * problem.factor
    smallest = scale * trends.smallest(power, alpha)
    if (size := trend_size(record, question)) is None:
        return Detection(span, per, level, smallest)
    slope = abs(size.absolute(level)) / scale
    chances, needed = trends.power(slope, alpha), trends.needed(slope, power, alpha)
    return Detection(span, per, level, smallest, size, chances, needed, slowest(chances >= power))
