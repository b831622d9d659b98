"""One question for many records: the same period and the same intervals at every site."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import inf, isclose

from engine.decisions.defaults import defaults_for
from engine.decisions.lengths import is_whole, name_of, steps_per_step, typed_name, usual_lengths
from engine.decisions.problem import PERIOD_AIMS
from engine.decisions.question import MOST_RATES, Question, lengths_for
from engine.records.record import Grid, Record

# A budget is spent better in small steps than the usual ones, which jump from a month to three.
# They are offered in this order while there is room.
_BETWEEN = ("2 months", "3 weeks", "6 weeks", "10 days", "25 days", "5 weeks")
_TIMES = (1 / 4, 1 / 3, 1 / 2, 2 / 3, 1, 3 / 2, 2, 3, 4, 6, 8, 12, 18, 24)
_MOST_FASTER = 4.5


def interval_name(grid: Grid, steps: int) -> str:
    between = (
        name for name in _BETWEEN if grid.dated and isclose(grid.parse_duration(name), steps)
    )
    return next(between, name_of(grid, steps))


def typical(records: Sequence[Record]) -> Record:
    """The record with the median interval, among those that are dated or not as most are."""
    dated = 2 * sum(record.grid.dated for record in records) >= len(records)

    def rank(record: Record) -> tuple[float, int]:
        latest = max(record.active, key=lambda source: source.times[-1])
        return latest.interval * (record.grid.seconds if dated else record.grid.step), record.length

    ranked = sorted((record for record in records if record.grid.dated == dated), key=rank)
    return ranked[len(ranked) // 2]


def shared_question(record: Record, question: Question) -> Question:
    """With the blanks that must be alike everywhere filled in from this record.

    With no goal it is about filling in. Each site keeps its own present interval.
    """
    question = replace(question, aim="reconstruct") if question.aim in ("", "all") else question
    usual, lengths = defaults_for(record), lengths_for(record, question)
    grid, now = usual.grid, lengths.current
    text = partial(typed_name, grid)
    rungs = {name: steps for name, steps in usual_lengths(grid).items() if is_whole(steps)}
    year = rungs.get("1 year", inf)
    if rungs:
        between = {name: grid.parse_duration(name) for name in _BETWEEN}
        rungs |= {name: steps for name, steps in between.items() if is_whole(steps)}
    else:
        rungs = {text(now * times): now * times for times in _TIMES if now * times % 1 == 0}
    slowest = min(record.length * steps_per_step(record.grid, grid) / 4, max(year, 4 * now))
    slowest = min(slowest, lengths.due / 1.9) if question.goal in PERIOD_AIMS else slowest
    offered = [name for name, steps in rungs.items() if now / _MOST_FASTER <= steps <= slowest]
    offered = sorted(offered[: MOST_RATES - 1], key=rungs.__getitem__)
    return replace(
        question,
        candidates=question.candidates or ", ".join(offered) or text(now),
        due=question.due or ("" if question.goal == "reconstruct" else text(lengths.due)),
        lead=question.lead or (text(lengths.lead) if question.goal == "forecast" else ""),
    )
