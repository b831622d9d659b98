"""Where files hold different series: which one is analysed, and which are its indicators."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QListWidget, QListWidgetItem

from engine.records.identity import difference, series_among
from engine.records.record import Record
from gui.widgets.labels import mark, text_label

JOINED = -1
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Casting:
    """The records of each series, and the user's answers. With one series there is no question."""

    groups: tuple[tuple[int, ...], ...] = ()
    labels: tuple[str, ...] = ()
    why: str = ""
    target: int | None = None  # a place in `groups`, or JOINED; None until it is answered
    unused: frozenset[int] = frozenset()
    adding: bool = False  # the first series is open already, and stays the one analysed
    asks: bool = True  # False where every series is an indicator anyway

    def of(self, records: Sequence[Record], files: Sequence[str]) -> Casting:
        """For these records. The answers stand for as long as the groups do."""
        groups = tuple(map(tuple, series_among(records)))
        names = [records[group[0]].name[:_LONGEST_NAME] for group in groups]
        labels = tuple(
            f"{name} ({files[group[0]]})" if names.count(name) > 1 else name
            for name, group in zip(names, groups, strict=True)
        )
        if len(groups) == 1:
            return replace(self, groups=groups, labels=labels, why="", target=0)
        why = next(filter(None, (difference(records[i], records[groups[1][0]]) for i in groups[0])))
        if groups == self.groups:
            return replace(self, labels=labels, why=why)
        target = 0 if self.adding or not self.asks else None
        return Casting(groups, labels, why, target, adding=self.adding, asks=self.asks)

    @property
    def parts(self) -> tuple[int, ...]:
        """The records that make up the series to analyse."""
        if self.target == JOINED:
            return tuple(sorted(index for group in self.groups for index in group))
        return () if self.target is None else self.groups[self.target]

    @property
    def indicators(self) -> list[tuple[int, ...]]:
        if self.target in (None, JOINED):
            return []
        return [g for n, g in enumerate(self.groups) if n != self.target and n not in self.unused]


class CastingView(QFrame):
    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "message")
        self._casting = Casting()
        self.question = text_label()
        self.target = QComboBox(placeholderText="Choose…")
        self.target.setAccessibleName("The series to analyse")
        self.target.setFixedWidth(300)
        self.indicators = QListWidget()
        self.indicators.setAccessibleName("Indicators")
        self.indicators.setFlow(QListWidget.Flow.LeftToRight)
        self.indicators.setWrapping(True)
        self.indicators.setSpacing(4)
        self.indicators.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.indicators.setFixedHeight(self.target.sizeHint().height() + 6)
        self._with = text_label("with the help of")
        grid = QGridLayout(self)
        grid.addWidget(self.question, 0, 0, 1, 4)
        for place, widget in enumerate((text_label("Analyse"), self.target, self._with)):
            grid.addWidget(widget, 1, place)
        self._with.setWordWrap(False)
        grid.addWidget(self.indicators, 1, 3)
        grid.setColumnStretch(3, 1)
        self.target.activated.connect(self._choose)
        self.indicators.itemChanged.connect(self._tick)

    def show_casting(self, casting: Casting) -> None:
        self.setVisible(len(casting.groups) > 1 and casting.asks)
        if casting == self._casting:
            return
        self._casting = casting
        mark(self, "answered", casting.target is not None)
        opening = (
            "This is not the series that is open"
            if casting.adding
            else "These files hold different series"
        )
        asked = " Which one do you want to analyse?" * (not casting.adding)
        self.question.setText(
            f"{opening}: {casting.why}.{asked} "
            "A related series can serve as an indicator, which helps to fill in and forecast it."
        )
        self.target.clear()
        for place, label in enumerate(casting.labels[: 1 if casting.adding else None]):
            self.target.addItem(label, place)
        self.target.addItem("All of them, joined as one series", JOINED)
        self.target.setCurrentIndex(self.target.findData(casting.target))
        self.indicators.clear()
        for place, label in enumerate(() if casting.target in (None, JOINED) else casting.labels):
            if place != casting.target:
                item = QListWidgetItem(label)
                item.setData(Qt.ItemDataRole.UserRole, place)
                used = place not in casting.unused
                item.setCheckState(Qt.CheckState.Checked if used else Qt.CheckState.Unchecked)
                self.indicators.addItem(item)
        for widget in self._with, self.indicators:
            widget.setVisible(self.indicators.count() > 0)

    def _choose(self) -> None:
        self.changed.emit(replace(self._casting, target=self.target.currentData()))

    def _tick(self, item: QListWidgetItem) -> None:
        unused = self._casting.unused ^ {item.data(Qt.ItemDataRole.UserRole)}
        self._casting = replace(self._casting, unused=unused)
        self.changed.emit(self._casting)
