"""A prediction taken apart: trend, season, each outside cause, and the shocks by name."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.inference.causes import FittedShock
from engine.inference.model.blocks import Role
from engine.inference.model.indicators import Form
from engine.inference.model.rows import Rows
from engine.inference.model.shocks import Episode
from engine.inference.posterior import kriging
from engine.inference.posterior.ensemble import Member
from engine.work import Work

_ORDER = ("trend", "indicator", "season", "calendar", "shock")
_NOTABLE = 0.12  # of a shock's largest effect: where it is said to begin and to be over


@dataclass(frozen=True)
class Components:
    trend: Floats
    season: Floats
    remainder: Floats
    causes: dict[str, Floats]  # the parts of the remainder that are known by name


def components(members: list[Member], times: Ints, centre: Floats) -> Work[Components]:
    """Level shifts count as trend. Other shocks and outside causes are in the remainder, but for
    the season of an indicator. Under a transform each part scales with those before it."""
    members = kriging.affordable(members, np.tile(times, 2))
    walks, drifts = yield from kriging.random_terms(members, times, ("trend", "season"))
    parts: defaultdict[tuple[Role, str], Floats] = defaultdict(lambda: np.zeros(len(times)))
    for member, walk, drift in zip(members, walks, drifts, strict=True):
        beta, scaling = member.coefficients, member.data.scaling
        terms: dict[tuple[Role, str], Floats] = {("trend", ""): walk, ("season", ""): drift}
        for block, own in beta.design.parts(beta.mean):
            if block.role in _ORDER and own.any():
                effect = block.effect(times, own)
                if isinstance(block, Episode):
                    terms["trend", ""] += (moved := block.shift(times, own))
                    effect -= moved
                elif isinstance(block, Form):
                    terms["season", ""] += (moved := block.season(times, own))
                    effect -= moved
                key = block.role, "" if block.role in ("trend", "season") else block.name
                terms[key] = terms.get(key, 0) + effect
        # Where a bound is often reached, the typical value lies on it, and only the mean moves.
        sd = np.full(len(times), member.stretch * np.sqrt(member.remainder))
        z, before = np.full(len(times), member.shift), np.zeros(len(times))
        for key in sorted(terms, key=lambda key: _ORDER.index(key[0])):
            z = z + terms[key]
            x = scaling.moments(z, sd).mean if scaling.support.reached else scaling.restore(z)
            parts[key] += (x - before) / len(members)
            before = x
    trend, season = parts.pop(("trend", "")), parts.pop(("season", ""))
    causes = {name: part for (_, name), part in parts.items()}
    return Components(trend, season, centre - trend - season, causes)


def effects(members: list[Member], times: Ints) -> Work[dict[str, Floats]]:
    """What each indicator, each part of the calendar and the shocks add to the series."""
    members, found = kriging.affordable(members, times), dict[str, Floats]()
    for member, z in zip(members, (yield from kriging.krige(members, times))[0], strict=True):
        beta, scaling, own = member.coefficients, member.data.scaling, dict[str, Floats]()
        for block, coefficients in beta.design.parts(beta.mean):
            if block.role in ("shock", "calendar", "indicator") and coefficients.any():
                own[block.name] = own.get(block.name, 0) + block.effect(times, coefficients)
        for name, effect in own.items():
            change = scaling.inverse(z) - scaling.inverse(z - effect)
            found[name] = found.get(name, 0) + change / len(members)
    return found


def named_shocks(member: Member) -> tuple[FittedShock, ...]:
    """An episode is temporary, or a level shift, or the one followed by the other."""
    blocks = member.data.design.parts(member.data.design.variances)
    if not any(isinstance(block, Episode) and own.any() for block, own in blocks):
        return ()
    beta, rows, found = member.coefficients, member.data.rows, []
    for block, own in beta.design.parts(beta.mean):
        if not isinstance(block, Episode) or not own.any():
            continue
        first = int(np.searchsorted(rows.ends, block.starts[0]))
        near = rows.take(np.arange(first, np.searchsorted(rows.ends, block.ends[-1], side="right")))
        effect = near.apply(lambda steps: block.effect(steps, own)) / near.masses  # noqa: B023
        if not len(effect):
            near = rows.take(np.array([min(first, len(rows) - 1)]))
            effect = block.effect(block.starts[:1], own)
        peak = int(np.abs(effect).argmax())
        size = _in_units(member, near, peak, effect[peak])
        if block.marked:
            found.append(FittedShock(block.marked.first, block.marked.last, size, marked=True))
            continue
        notable = _NOTABLE * abs(effect[peak])
        begun, lasting = int(np.argmax(np.abs(effect) > notable)), float(own @ block.lasting)
        # A recovery that is still under way must not be named for where it might lead.
        if abs(lasting) > 0.6 * abs(effect[peak]) and effect[-1] / lasting > 0.5:
            size = _in_units(member, near, len(near) - 1, lasting)
            begun = int(np.argmax(np.abs(effect) >= abs(lasting) / 2))
            found.append(FittedShock(int(near.starts[begun]), None, size))
        else:
            away = np.minimum(np.abs(effect - lasting), np.abs(effect)) > notable
            last = max(peak, int(np.flatnonzero(away).max(initial=0)))
            found.append(FittedShock(int(near.starts[begun]), int(near.ends[last]), size))
    return tuple(sorted(found, key=lambda shock: shock.first))


def _in_units(member: Member, rows: Rows, row: int, effect: float) -> float:
    scaling, value = member.data.scaling, rows.per_step[row : row + 1]
    return float((value - scaling.inverse(scaling.forward(value) - effect))[0])
