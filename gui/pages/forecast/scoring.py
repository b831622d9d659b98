"""What the two backtests share: the table of scores, and its words."""

from engine.forecasting.backtests.scores import LEVEL, Scores
from engine.forecasting.exploring.series import Series
from gui.analysis.answer import Column, Table
from gui.formats import percent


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


def standing(scores: Scores) -> str:
    """How the fit's error compares with its best rival's: “12% less error than”."""
    own, other = scores.fit.error, scores.best_rival.error
    if abs(own - other) <= 0.005 * other or not other:
        return "about the same error as"
    return f"{percent(abs(own / other - 1))} {'less' if own < other else 'more'} error than"


def coverage_words(scores: Scores) -> str:
    held = percent(scores.fit.coverage)
    return f"The fit's {percent(LEVEL)} band held {held} of {scores.count:,} values."


def bounds_notes(series: Series) -> list[str]:
    note = "Bounds are drawn at their limits, and an estimate beyond a limit is scored as at it."
    return [] if series.censored is None else [note]
