"""The figures of advice by prices."""

import numpy as np

from engine.decisions.advice import Advice
from engine.decisions.outlook import Outlook
from engine.decisions.price_map import TRIAL, PriceMap
from gui.pages.decision.case import Case
from gui.pages.decision.money import trial_name
from gui.plots.figure import (
    Axis,
    Bars,
    Colour,
    Curve,
    Figure,
    HeatMap,
    Layer,
    Points,
    Rule,
    Segments,
    series_colour,
)

MAP_TITLE = "Best action at any prices"
_RATE_COLOURS: tuple[Colour, ...] = ("blue", "sky", "green", "purple", "yellow", "red")


def cost_figure(case: Case, outlook: Outlook, advice: Advice) -> Figure:
    x = np.arange(len(outlook.intervals), dtype=float)
    left, right = x - 0.3, x + 0.3
    totals = np.array([option.cost for option in advice.options[: len(x)]])
    running = advice.sampling_costs + advice.error_costs
    layers: list[Layer] = [
        Bars(left, right, advice.sampling_costs, "Samples", "orange"),
        Bars(left, right, running, "Errors", "blue", bottom=advice.sampling_costs),
    ]
    if case.costs.switch_cost:
        layers.append(Bars(left, right, totals, "Switching", "grey", bottom=running))
    if advice.action == "trial":
        layers.append(
            Rule(advice.expected_cost, "", "green", vertical=False, name="With the trial")
        )
    best = np.array([outlook.intervals.index(advice.interval)])
    layers.append(Points(x[best], totals[best], "Best rate", "ink", symbol="diamond", size=11))
    names = [case.length(i) + " (now)" * (i == outlook.current) for i in outlook.intervals]
    return Figure(
        "Expected total cost",
        Axis(
            "Time between samples",
            limits=(-0.6, len(x) - 0.4),
            ticks=tuple(enumerate(names)),
            readout=lambda at: names[int(np.clip(round(at), 0, len(names) - 1))],
        ),
        Axis(f"Cost over {case.horizon}{_in(case)}", limits=(0, 1.25 * totals.max() or 1)),
        tuple(layers),
        tab="Cost",
        caption="What each rate is expected to cost in samples, in errors and in switching to it.",
    )


def trial_figure(case: Case, advice: Advice) -> Figure:
    layers: list[Layer] = [Rule(0, vertical=False, dash="solid")]
    for index, curve in enumerate(advice.curves):
        x, colour = curve.periods.astype(float), series_colour(index)
        name = trial_name(case, curve.design).capitalize()
        low, high = curve.net - 2 * curve.error, curve.net + 2 * curve.error
        layers += [
            Curve(x, curve.net, name, colour),
            Segments(x, low, x, high, name, colour, opacity=0.5),
        ]
    perfect = advice.perfect_information
    layers.append(Rule(perfect, f"Perfect information: {case.money(perfect)}", vertical=False))
    depth = perfect / 2
    if best := advice.trial:
        at, net = np.array([float(best.periods)]), np.array([best.net])
        label = "Best length" if best.net > 0 else "Least loss"
        design = best.curve
        colour = series_colour(advice.curves.index(design))
        layers += [
            Curve(
                design.periods.astype(float), design.value, "Before its cost", colour, dash="dotted"
            ),
            Points(at, net, label, symbol="diamond", size=11),
        ]
        depth = max(depth, -3 * best.net)
    lengths = advice.curves[0].periods.tolist()
    return Figure(
        "Net value of a trial",
        Axis(
            "Length of the trial",
            log=True,
            ticks=tuple((count, case.periods(count)) for count in lengths[::2] + lengths[1::2]),
            readout=case.periods,
        ),
        Axis(
            f"Saving less the trial's cost{_in(case)}",
            limits=(-depth or -1, max(1.25 * perfect, depth / 4) or 1),
        ),
        tuple(layers),
        tab="Trial",
        caption="A trial pays above zero. Bars span two Monte Carlo standard errors each way.",
    )


def map_figure(case: Case, outlook: Outlook, prices: PriceMap, error_size: float) -> Figure:
    """The vertical axis is the cost of an error of `error_size`."""
    shown, classes = np.unique(prices.actions, return_inverse=True)

    def legend(action: int) -> tuple[str, Colour]:
        if action == TRIAL:
            return "Run a trial", "orange"
        if action == outlook.now:
            return f"Keep to {case.every(outlook.current)}", "grey"
        colour = _RATE_COLOURS[(action - (action > outlook.now)) % len(_RATE_COLOURS)]
        return case.every(outlook.intervals[action]).capitalize(), colour

    x, y = prices.sample_costs, prices.error_costs * error_size**2
    z = classes.reshape(prices.actions.shape).astype(float)
    layers: list[Layer] = [HeatMap(x, y, z, "Best action", classes=tuple(map(legend, shown)))]
    if case.entered.sample and case.entered.error:
        point = np.array([[case.entered.sample], [case.entered.error]])
        layers.append(Points(point[0], point[1], "Your prices", symbol="diamond", size=13))
    return Figure(
        MAP_TITLE,
        Axis(f"Cost of a sample{_in(case)}", log=True, limits=(x[0], x[-1])),
        Axis(
            f"Cost of an error of {case.amount(error_size)}{_in(case)}",
            log=True,
            limits=(y[0], y[-1]),
        ),
        tuple(layers),
        tab="Prices",
        caption="Far from a border, rough prices are enough to decide.",
    )


def _in(case: Case) -> str:
    return f" ({case.entered.currency})" if case.entered.currency else ""
