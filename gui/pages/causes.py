"""Words for the outside causes of a fit."""

from engine.inference.model.calendars import EASTER, EVENTS
from engine.inference.model.holiday_effects import HOLIDAYS
from engine.inference.model.indicators import indicator_names
from engine.inference.posterior.fit import Fit
from gui.formats import listed


def cause_words(fit: Fit, name: str) -> str:
    """As within a sentence. An indicator keeps the user's spelling."""
    if name == EASTER or name in indicator_names(fit.causes):
        return name
    return name.lower().removesuffix("s") + "s"


def used_words(fit: Fit) -> str:
    indicators = indicator_names(fit.causes)
    used = [
        f"{name} acting {form}" if name in indicators else cause_words(fit, name)
        for name, form in fit.forms.items()
    ]
    return f"The fit allows for {listed(used)}." if used else ""


def unused_words(fit: Fit) -> str:
    causes = fit.causes
    given = [*indicator_names(causes), *[HOLIDAYS] * bool(causes.holidays)]
    given += [EVENTS] * bool(causes.events)
    unused = [cause_words(fit, name) for name in given if name not in fit.forms]
    if unused and fit.settings.method == "linear-bayes":
        return f"Linear Bayes takes no account of {listed(unused)}."
    return f"The data show no effect of {listed(unused)}, so the fit does without." * bool(unused)
