"""What the fitted spectrum says, in sentences and tables."""

import numpy as np

from engine.arrays import Floats
from engine.band import Band
from engine.inference.findings import Finding
from engine.inference.peaks import Peak
from engine.inference.posterior import Fit
from gui.analysis.answer import Column, Table
from gui.formats import listed, number, percent
from gui.plots.frequencies import FrequencyScale, squared_unit

_EVEN_ODDS = 1.5
_LONG_ODDS = 50  # beyond this the draws are too few to count
_NAMED_ALIASES = 3


def lead(fit: Fit, peaks: tuple[Peak, ...], frequencies: Floats, band: Band) -> str:
    scale = FrequencyScale.of(fit.record)
    if seasons := _seasons_seen(fit):
        every = listed([scale.period(1 / season) for season in seasons])
        pattern = f"A seasonal pattern repeats every {every}"
        others = [peak for peak in peaks if not _seasonal(peak, seasons)]
        trend = ", on top of a trend" if fit.shares.trend >= 0.5 else ""
        if not others:
            return f"{pattern}{trend}; no other cycle stands out."
        return f"{pattern}{trend}, and there is a cycle of about {_either(others[0], scale)}."
    if peaks:
        return _peak_sentence(peaks[0], scale)
    if fit.shares.trend >= 0.5:
        return "No cycle stands out: the series is mostly a trend that wanders."
    if band.lower.max() <= band.upper.min():
        return "No cycle stands out: the spectrum may be flat, like that of pure noise."
    pace = "slow" if frequencies[band.centre.argmax()] < 0.25 else "quick"
    return f"No cycle stands out: most of the variation is in {pace} changes."


def _seasons_seen(fit: Fit) -> list[float]:
    """Each line is a harmonic of the shortest season that it fits."""
    seen = {
        next((s for s in sorted(fit.seasons) if _harmonic(line.frequency, s, 1e-6)), None)
        for line in fit.lines
    }
    return sorted(filter(None, seen)) or sorted(fit.seasons) * (fit.shares.season >= 0.5)


def _harmonic(frequency: float, season: float, slack: float) -> bool:
    turns = frequency * season
    return round(turns) >= 1 and abs(turns - round(turns)) <= slack


def _seasonal(peak: Peak, seasons: list[float]) -> bool:
    return any(_harmonic(peak.frequency, season, 0.08) for season in seasons)


def _either(peak: Peak, scale: FrequencyScale) -> str:
    best = peak.aliases[0][1]
    likely = [f for f, chance in peak.aliases if chance * _EVEN_ODDS >= best]
    return " or ".join(map(scale.period, sorted(likely[:_NAMED_ALIASES])))


def _peak_sentence(peak: Peak, scale: FrequencyScale) -> str:
    (first, best), *rest = peak.aliases
    cycle = scale.period(first)
    if rest and rest[0][1] * _EVEN_ODDS >= best:
        tied = sum(chance * _EVEN_ODDS >= best for _, chance in peak.aliases)
        more = " or another of their aliases" * (tied > _NAMED_ALIASES)
        return (
            f"There is a cycle of {_either(peak, scale)}{more}, "
            "and it would take faster values to tell which."
        )
    if rest and rest[0][1] * _LONG_ODDS >= best:
        return (
            f"A cycle of {cycle} is {number(best / rest[0][1], 2)} times likelier than its alias "
            f"at {scale.period(rest[0][0])}."
        )
    sentence = f"The strongest cycle lasts {cycle} (90% interval: {_interval(peak, scale)})"
    if rest and first > (slowest := min(f for f, _ in rest)):
        return f"{sentence}; the slow values alone would take it for {scale.period(slowest)}."
    return sentence + "."


def _interval(peak: Peak, scale: FrequencyScale) -> str:
    shortest, longest = scale.period(peak.upper), scale.period(peak.lower)
    return f"{shortest.removesuffix(' ' + longest.partition(' ')[2])} to {longest}"


def peak_tables(fit: Fit, peaks: tuple[Peak, ...]) -> list[Table]:
    scale, tables = FrequencyScale.of(fit.record), []
    if peaks:
        columns = (
            Column("Period", [scale.period(peak.frequency) for peak in peaks]),
            Column("90% interval", [_interval(peak, scale) for peak in peaks]),
            Column(f"Cycles per {scale.unit}", [peak.frequency * scale.steps for peak in peaks]),
            Column("Chance, with aliases", [peak.probability for peak in peaks], percent),
            Column("Chance at each alias", [_aliases(peak, scale) for peak in peaks]),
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
    parts = {"Trend": shares.trend, "Season": shares.season, "Log scale": shares.log_scale}
    return [
        Table(title, (Column(name, list(weights)), Column("Weight", [*weights.values()], percent)),
              tab="Models")
        for title, name, weights in (
            ("Parts of the model", "Part", parts),
            ("Families of spectra", "Family", dict(shares.families)),
        )
    ]  # fmt: skip


def findings_table(found: tuple[Finding, ...] | None) -> Table:
    """None while the checks are still running."""
    rows = [(finding.topic, finding.text) for finding in found or ()]
    quiet = "No outliers, no break where the rate changes and no pattern left in the errors."
    rows = rows or [("All", "Checking…" if found is None else quiet)]
    return Table.of_rows("Checks", ("Check", "Finding"), rows, tab="Checks", in_report=not found)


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
            "families of spectra, with and without trend and season, under the Gaussian "
            "likelihood of the values as they were observed. Nothing is interpolated."
        )
    return (
        f"{how} Power is scaled so that white noise has a flat spectrum at its variance. A fixed "
        "seasonal pattern has no density, and is drawn as lines at the variance of each harmonic."
    )
