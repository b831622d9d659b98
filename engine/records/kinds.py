"""Tell readings, totals and means apart by how slower values compare with faster ones."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Bools, Floats
from engine.records.filters import rolling_mean
from engine.records.grid import Grid
from engine.records.placing import file_values, own_width, stamps_for
from engine.records.source import Kind, Source
from engine.records.zones import YEAR


def compared(sources: Sequence[Source], grid: Grid) -> list[Source]:
    """The sources with guessed kinds put right by how the slower ones compare with the fastest."""
    sources = list(sources)
    lengths = [_length(source, grid) for source in sources]
    fastest = int(np.argmin(lengths))
    slower = [i for i in np.argsort(lengths).tolist() if lengths[i] > 1.8 * lengths[fastest]]
    for index in slower:
        slow, fast, ratio = sources[index], sources[fastest], lengths[index] / lengths[fastest]
        if not slow.reason:
            continue
        kind, reason, place = _overlap(slow, fast, ratio, grid) or _levels(slow, fast, ratio, grid)
        if kind == "filter" and fast.reason:
            own = own_width(fast, grid)
            fast = rolling_mean(fast, round(ratio) * own, centred=True, own=own)
            sources[fastest] = replace(fast, reason=reason)
        elif kind and kind != "filter":
            stamps = stamps_for(slow, grid)
            stamps = stamps if place is None else replace(stamps, moments=place)
            sources[index] = replace(slow, kind=kind, reason=reason, stamps=stamps)
            if fast.reason and fast.kind != "filter" and (kind != "mean" or fast.kind == "sum"):
                said = "The slower values show it." if kind != fast.kind else fast.reason
                sources[fastest] = replace(fast, kind=kind, reason=said)
    return sources


Verdict = tuple[Kind | None, str, Floats | None]


def _length(source: Source, grid: Grid) -> float:
    stamps = stamps_for(source, grid)
    return float(np.median(np.abs(stamps.ends[:999] - stamps.starts[:999])))


def summaries(
    at: Floats, parts: Floats, starts: Floats, ends: Floats, ratio: float
) -> tuple[Bools, dict[str, Floats]]:
    """Which periods hold nearly all `ratio` of their parts, and each way of summing those up."""
    first, after = np.searchsorted(at, starts), np.searchsorted(at, ends)
    full = after - first >= max(2, 0.9 * ratio)
    first, after, running = first[full], after[full], np.r_[0, np.cumsum(parts)]
    totals = running[after] - running[first]
    return full, {
        "sum": totals,
        "mean": totals / (after - first),
        "first": parts[first],
        "last": parts[after - 1],
        "middle": parts[(first + after - 1) // 2],
    }


def _overlap(slow: Source, fast: Source, ratio: float, grid: Grid) -> Verdict | None:
    """What slow values are, where the fast values in their periods are known too."""
    wide = stamps_for(slow, grid)
    at = grid.steps_of(stamps_for(fast, grid).starts) + 1e-6
    edges = grid.steps_of(wide.starts), grid.steps_of(wide.ends)
    full, rivals = summaries(at, file_values(fast), *edges, ratio)
    if full.sum() < 2:
        return None
    wholes = file_values(slow)[full]
    errors = {name: float(np.abs(wholes - rival).mean()) for name, rival in rivals.items()}
    best = min(errors, key=errors.__getitem__)
    exact = errors[best] < 0.1 * errors["mean"] and full.sum() >= 4
    if best == "middle" and exact and round(ratio) % 2 and wide.periods:
        return "filter", f"Each slower value equals the middle one of its {round(ratio)}.", None
    if best in ("first", "last") and exact:
        place = wide.moments.copy()
        if best == "last" and wide.periods:
            place = grid.stamps(grid.steps_of(wide.ends) - own_width(fast, grid))
        return "point", f"Each value equals the {best} of the faster ones in its period.", place
    if errors["sum"] < 0.3 * errors["mean"]:
        return "sum", "The faster values add up to these.", None
    if errors["mean"] < 0.3 * errors["sum"] and (best == "mean" or slow.kind == "sum"):
        return "mean", "These are the means of the faster values.", None
    return None


def _levels(slow: Source, fast: Source, ratio: float, grid: Grid) -> Verdict:
    """Totals of k steps stand about k times as high as single steps nearby; means stand level."""
    stamps = stamps_for(slow, grid), stamps_for(fast, grid)
    times = [-each.moments if grid.backwards else each.moments for each in stamps]
    reach = min(max(YEAR if grid.dated else 0, 8 * _length(slow, grid)), *map(np.ptp, times))
    meeting = np.clip(times[1][0], times[0][0], times[0][-1])
    means, variance = [], 0.0
    for source, at in zip((slow, fast), times, strict=True):
        distance = np.abs(at - meeting)
        near = file_values(source)[distance <= distance.min() + 0.99 * reach]
        if near.min() < 0 or near.max() == 0:
            return None, "", None
        means.append(float(near.mean()))
        variance += float(near.var()) / len(near) / means[-1] ** 2
    share = math.log(means[0] / means[1]) / math.log(ratio)
    plausible = stamps[0].periods or slow.kind == "sum"
    if variance**0.5 > 0.3 * math.log(ratio) or not (plausible or ratio > 2.5):
        return None, "", None
    if abs(share - 1) < (0.45 if plausible else 0.15):
        return "sum", f"These stand about {ratio:.0f} times as high as the faster values.", None
    if abs(share) < 0.35 and slow.kind == "sum":
        return "mean", "These stand level with the faster values.", None
    return None, "", None
