"""What the fitted spectrum says, in sentences and tables."""

import numpy as np

from engine.arrays import Floats
from engine.band import Band
from engine.inference.diagnostics.checks import FEWEST_ERRORS
from engine.inference.diagnostics.cycles import alias_odds, beside_seasons, is_faint
from engine.inference.diagnostics.doubts import Finding
from engine.inference.diagnostics.peaks import Peak
from engine.inference.posterior.fit import Fit
from gui.analysis.answer import Column, Table
from gui.formats import listed, number, percent
from gui.plots.frequencies import FrequencyScale, squared_unit
from gui.plots.series import period_name

Odds = list[tuple[float, float]]

_EVEN_ODDS = 1.5
_LONG_ODDS = 50  # beyond this the draws are too few to count
_NAMED_ALIASES = 3


def lead(
    fit: Fit, peaks: tuple[Peak, ...], seasons: list[float], frequencies: Floats, band: Band
) -> str:
    sentence = _cycles(fit, peaks, seasons, frequencies, band)
    if not (fit.causes.indicators and isinstance(fit.posterior, tuple)):
        return sentence
    return f"Beyond what the indicators explain, {sentence[0].lower()}{sentence[1:]}"


def _cycles(
    fit: Fit, peaks: tuple[Peak, ...], seasons: list[float], frequencies: Floats, band: Band
) -> str:
    scale, shares = FrequencyScale.of(fit.record), fit.shares
    others = beside_seasons(fit, peaks)
    if seasons:
        every = listed([f"every {period_name(scale.grid, season)}" for season in seasons])
        pattern = f"A seasonal pattern repeats {every}"
        pattern += ", on top of a trend" * (shares.trend >= 0.5)
        if not others:
            return f"{pattern}; no other cycle stands out."
        cycle = _either(alias_odds(fit, others[0]), scale)
        return f"{pattern}, and there is a cycle of about {cycle}."
    if others and is_faint(others[0].frequency, frequencies, band.centre):
        cycle = _either(alias_odds(fit, others[0]), scale)
        return f"Slow changes dominate, with a faint cycle of about {cycle}."
    if others:
        return _peak_sentence(others[0], alias_odds(fit, others[0]), scale)
    if shares.trend >= 0.9:  # the prior alone favours a trend
        return "No cycle stands out: the series is mostly a trend."
    if band.lower.max() <= band.upper.min():
        return "No cycle stands out: the spectrum may be flat, like that of pure noise."
    pace = "slow" if frequencies[band.centre.argmax()] < 0.25 else "quick"
    return f"No cycle stands out: {pace} changes are the strongest."


def _either(odds: Odds, scale: FrequencyScale) -> str:
    likely = [frequency for frequency, chance in odds if chance * _EVEN_ODDS >= odds[0][1]]
    named = [scale.period(frequency) for frequency in sorted(likely[:_NAMED_ALIASES])]
    return " or ".join(named + ["another alias"] * (len(likely) > len(named)))


def _peak_sentence(peak: Peak, odds: Odds, scale: FrequencyScale) -> str:
    (first, best), *rest = odds
    if rest and rest[0][1] * _EVEN_ODDS >= best:
        return (
            f"The strongest cycle lasts {_either(odds, scale)}; "
            "it would take more fast values to tell which."
        )
    if rest and rest[0][1] * _LONG_ODDS >= best:
        return (
            f"A cycle of {scale.period(first)} is {number(best / rest[0][1], 2)} times likelier "
            f"than its alias at {scale.period(rest[0][0])}."
        )
    sentence = f"The strongest cycle lasts {scale.period(first)}"
    if rest and first > (slowest := min(frequency for frequency, _ in rest)) > 0:
        return f"{sentence}, though in the slow values it looks like {scale.period(slowest)}."
    if first != peak.frequency or scale.period(peak.lower) == scale.period(peak.upper):
        return f"{sentence}."
    return f"{sentence} (90% interval: {_interval(peak, scale)})."


def _interval(peak: Peak, scale: FrequencyScale) -> str:
    shortest, longest = scale.period(peak.upper), scale.period(peak.lower)
    return f"{shortest.removesuffix(' ' + longest.partition(' ')[2])} to {longest}"


def peak_tables(fit: Fit, peaks: tuple[Peak, ...]) -> list[Table]:
    scale, tables = FrequencyScale.of(fit.record), []
    if fit.lines:
        peaks = tuple(beside_seasons(fit, peaks))
    if peaks:
        columns = (
            Column("Period", [scale.period(peak.frequency) for peak in peaks]),
            Column("90% interval", [_interval(peak, scale) for peak in peaks]),
            Column("Chance", [peak.probability for peak in peaks], percent),
            Column("Chance of a peak at each", [_aliases(peak, scale) for peak in peaks]),
        )
        tables.append(Table("Peaks", columns, tab="Peaks"))
    if fit.lines:
        lines = sorted(fit.lines, key=lambda line: -line.variance)
        variances = np.array([line.variance for line in lines])
        seasonal = (
            Column("Period", [scale.period(line.frequency) for line in lines]),
            Column(f"Cycles per {scale.unit}", [line.frequency * scale.steps for line in lines]),
            Column(f"Variance{squared_unit(fit.record)}", variances),
            Column("Share of the pattern", variances / variances.sum(), percent),
        )
        tables.append(Table("Seasonal lines", seasonal, tab="Peaks"))
    none = [("No peak is likelier than not.",)]
    return tables or [Table.of_rows("Peaks", ("Finding",), none, tab="Peaks", in_report=False)]


def _aliases(peak: Peak, scale: FrequencyScale) -> str:
    shown = peak.aliases[:_NAMED_ALIASES]
    text = "; ".join(f"{scale.period(f)}: {percent(chance)}" for f, chance in shown)
    return text + "; …" * (len(peak.aliases) > len(shown))


def share_tables(fit: Fit) -> list[Table]:
    shares = fit.shares
    parts = {"Trend": shares.trend, "Season": shares.season}
    return [
        _weights("Parts of the model", "Part", parts),
        _weights("Transforms", "Transform", {n.capitalize(): p for n, p in shares.transforms}),
        _weights("Families of spectra", "Family", dict(shares.families)),
    ]


def _weights(title: str, name: str, weights: dict[str, float]) -> Table:
    columns = Column(name, list(weights)), Column("Weight", list(weights.values()), percent)
    return Table(title, columns, tab="Weights")


def check_notes(fit: Fit, found: tuple[Finding, ...] | None) -> list[str]:
    """`found` is None while the checks are still running."""
    if found is None:
        return ["Checking the fit…"]
    if found or len(fit.rows) < FEWEST_ERRORS:
        return [finding.text for finding in found]
    return ["The checks find no outlier, no break between sources and no pattern left unexplained."]


def dots_hint(fit: Fit, *, adjusted: bool) -> str:
    slow = any(source.kind == "point" and source.interval > 2 for source in fit.record.active)
    transformed = isinstance(fit.posterior, tuple) and fit.shares.transforms[0][0] != "linear"
    hints = {
        "Curve and dots leave out the effects of shocks and outside causes.": adjusted,
        "The swings depend on the level, and the curve is for the latest.": transformed,
        "Slow readings’ dots share their power evenly among the aliases, so they lie below the "
        "curve where one alias has most of it.": slow,
    }
    return " ".join(hint for hint, holds in hints.items() if holds)


def method(fit: Fit) -> str:
    if fit.settings.method == "linear-bayes":
        how = (
            "The spectrum is the linear Bayes estimate of Nason, Powell, Elliott and Smith (2017): "
            "a cosine series for its logarithm, adjusted by each source's log-periodogram, which "
            "sees the spectrum filtered and folded at that source's rate."
        )
    else:
        how = (
            "The spectrum is the posterior mean of its logarithm, averaged by evidence over "
            "families of spectra and transforms, with and without trend and season. Each value "
            "counts as it was observed, a bound as a bound, and nothing is interpolated. Shocks, "
            "level shifts, holidays and indicators are set aside, and under a transform the "
            "spectrum is converted to the data's units at the series' latest level."
        )
    return (
        f"{how} Power is scaled so that white noise has a flat spectrum at its variance. A fixed "
        "seasonal pattern has no density, and is drawn as lines at the variance of each harmonic."
    )
