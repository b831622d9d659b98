"""The country whose holidays count, and the user's own event dates."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.errors import MultirateError
from engine.inference.model.days import countries, country_named, proposed_country, regions
from engine.work import Work
from gui.analysis.causes import CauseSettings
from gui.analysis.controls import Choice, Options
from gui.analysis.panel import EVENTS, HOLIDAYS
from gui.analysis.study import Study
from gui.document import Document
from gui.jobs import Jobs
from gui.widgets.editors import ChoiceEditor, EntryEditor
from gui.widgets.labels import button_text, fold_button, push_button

_CHANNEL = "holidays"
_NONE = ("", "None")
_REGION = "Some holidays are kept only in parts of a country."


@dataclass(frozen=True)
class _Places:
    countries: Options = (_NONE,)
    regions: Options = ()
    country: str = ""
    region: str = ""  # the whole code, "AU-VIC"
    proposed: tuple[str, str] = ("", "")  # code and name


class CalendarView(QWidget):
    """The lists take a while to load, so a job makes them, and only once they are wanted."""

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._jobs = document, jobs
        self._places = _Places()
        self._asked: tuple[str, str] | None = None
        self.heading, self._body = fold_button("Holidays and events"), QWidget()
        self.proposal = push_button("", "link", "A guess from the file's time zone.")
        self.country = ChoiceEditor(
            Choice("holidays", "Holidays in", HOLIDAYS.tip, lambda _: self._places.countries)
        )
        self.region = ChoiceEditor(
            Choice("holidays", "Region", _REGION, lambda _: self._places.regions)
        )
        self.events = EntryEditor(EVENTS)
        inner, outer = QVBoxLayout(self._body), QVBoxLayout(self)
        for widget in (self.country, self.region, self.events):
            inner.addWidget(widget)
        for part in (self.heading, self.proposal, self._body):
            outer.addWidget(part)
        for layout in (inner, outer):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(4)
        self.proposal.setMinimumWidth(1)
        self._body.hide()
        self.heading.toggled.connect(self._unfold)
        self.proposal.clicked.connect(lambda: self._set_holidays([self._places.proposed[0]]))
        self.country.entered.connect(self._set_holidays)
        self.region.entered.connect(self._set_holidays)
        self.events.entered.connect(self._set_events)

    def show_study(self, study: Study) -> None:
        settings, grid = study.settings(CauseSettings), study.whole.grid
        asked = settings.holidays, grid.zone
        if asked != self._asked and grid.dated and (any(asked) or self.heading.isChecked()):
            self._asked = asked
            self._jobs.start(_CHANNEL, _places(*asked), self._arrive, quiet=True)
            if settings.holidays:
                self.heading.setChecked(True)
        places = self._places
        self.country.setVisible(grid.dated)
        self.country.show_value(places.country if settings.holidays else "", study)
        self.region.setVisible(bool(settings.holidays and places.regions))
        self.region.show_value(places.region, study)
        self.events.show_value(settings.events, study)
        code, name = places.proposed
        self.proposal.setText(button_text(f"Use holidays of {name}?"))
        self.proposal.setVisible(bool(code and asked == self._asked and not settings.holidays))

    def _unfold(self, opened: bool) -> None:
        self._body.setVisible(opened)
        self.show_study(self._document.study)

    def _arrive(self, places: _Places) -> None:
        self._places = places
        self.show_study(self._document.study)

    def _set_holidays(self, code: list[str]) -> None:
        settings = self._document.study.settings(CauseSettings)
        self._document.set(replace(settings, holidays=code[0]), "Change the holidays")

    def _set_events(self, dates: list[Any]) -> None:
        study = self._document.study
        try:
            EVENTS.check(dates[0], study)
        except MultirateError as error:
            self.events.refuse(str(error))
        else:
            settings = replace(study.settings(CauseSettings), events=dates[0])
            self._document.set(settings, "Change the events")


def _places(holidays: str, zone: str) -> Work[_Places]:
    yield from ()
    names, proposed = countries(), proposed_country(zone) if zone else ""
    places = _Places(
        (_NONE, *sorted(names.items(), key=lambda country: country[1])),
        proposed=(proposed, names.get(proposed.partition("-")[0], "")),
    )
    if not holidays:
        return places
    chosen = country_named(holidays)
    code, region = chosen.code, f"-{chosen.region}" if chosen.region else ""
    parts = [(f"{code}-{part}", name) for part, name in regions(code).items()]
    listed = [(code, "Whole country"), *sorted(parts, key=lambda part: part[1])] if parts else []
    return replace(places, regions=listed, country=code, region=code + region)
