"""What the two backtests share: the table of scores, and answers that grow as results come in."""

from engine.forecasting.backtests.scores import LEVEL, Scores
from gui.analysis.answer import Column, Table
from gui.formats import percent

TIE = 0.005  # a smaller margin is none


def score_table(scores: Scores, unit: str, tab: str) -> Table:
    ranked, suffix = scores.ranked, f" ({unit})" if unit else ""
    columns = (
        Column("Method", [score.name for score in ranked]),
        Column(f"Mean error{suffix}", [score.error for score in ranked]),
        Column("Root mean square", [score.root_mean_square for score in ranked]),
        Column(f"Inside the {percent(LEVEL)} band", [score.coverage for score in ranked], percent),
    )
    own = next(row for row, score in enumerate(ranked) if score is scores.fit)
    return Table("Scores, best first", columns, tab=tab, highlight=own)


def margin(scores: Scores) -> float:
    """Of the fit and its best rival, the share by which the winner's error is the smaller."""
    errors = sorted([scores.fit.error, scores.best_rival.error])
    return 1 - errors[0] / errors[1] if errors[1] else 0.0


def chance_words(scores: Scores) -> str:
    return "" if scores.decisive or margin(scores) < TIE else " Such a margin could be chance."


def coverage_words(scores: Scores) -> str:
    held = percent(scores.fit.coverage)
    return f"The fit's {percent(LEVEL)} band held {held} of {scores.count:,} values."
