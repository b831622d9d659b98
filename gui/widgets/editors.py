"""The widget for each kind of control. It shows a value and says when the user enters another."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QSlider, QWidget

from engine.errors import MultirateError
from gui.analysis.controls import Choice, Control, Entry, Listed, Numbers, Slider, Tick
from gui.analysis.study import Study
from gui.widgets.labels import button_text, mark, text_label, tip_text

_FIELD_WIDTH = 124
_SLIDER_STOPS = 100
_KEYS = QKeySequence.StandardKey


def _resolved(value: Any | Callable[[Study], Any], study: Study) -> Any:
    return value(study) if callable(value) else value


class Editor(QWidget):
    entered = Signal(object)  # holds the value in a list, which Qt passes on unconverted
    live = False

    def __init__(self, control: Control, field: QWidget) -> None:
        super().__init__()
        self.field = field
        self.label = text_label(control.label)
        self.error = text_label(role="error")
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setVerticalSpacing(2)
        self.grid.setColumnStretch(0, 1)
        self.grid.addWidget(self.error, 2, 0, 1, 2)
        self.error.hide()
        self.setToolTip(tip_text(control.tip))
        field.setAccessibleName(control.label)
        field.setAccessibleDescription(control.tip)
        field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        field.installEventFilter(self)

    def show_value(self, value: Any, study: Study) -> None:
        raise NotImplementedError

    def refuse(self, reason: str) -> None:
        self.error.setText(reason)
        self.error.setVisible(bool(reason))
        mark(self.field, "failed", bool(reason))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the column of controls must not change those that pass under the pointer."""
        if event.type() == QEvent.Type.Wheel and not self.field.hasFocus():
            event.ignore()
            return True
        return False


class EntryEditor(Editor):
    def __init__(self, control: Entry) -> None:
        self.line = QLineEdit()
        super().__init__(control, self.line)
        self._control = control
        self._shown: str | None = None
        self.line.editingFinished.connect(self._finish)
        self.grid.addWidget(self.label, 0, 0)
        if isinstance(control, Listed | Numbers):  # a list needs the whole width
            self.grid.addWidget(self.line, 1, 0, 1, 2)
        else:
            self.line.setFixedWidth(_FIELD_WIDTH)
            self.grid.addWidget(self.line, 0, 1)

    def show_value(self, value: Any, study: Study) -> None:
        unit, text = _resolved(self._control.unit, study), self._control.text(value)
        self.label.setText(self._control.label + (f" ({unit})" if unit else ""))
        self.line.setPlaceholderText(_resolved(self._control.blank, study))
        if text != self._shown:  # otherwise what is being typed stays
            self._shown = text
            self.line.setText(text)
            self.line.setCursorPosition(0)
            self.refuse("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """While nothing is being typed, Undo and Redo are the document's. Esc drops the typing."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            if self.line.text() == self._shown:
                return any(map(event.matches, (_KEYS.Undo, _KEYS.Redo)))
            if event.matches(_KEYS.Cancel):
                self.line.setText(self._shown or "")
                self.refuse("")
                event.accept()
                return True
        return super().eventFilter(watched, event)

    def _finish(self) -> None:
        self.refuse("")
        if self.line.text() != self._shown:
            try:
                value = self._control.parse(self.line.text().strip())
            except MultirateError as error:
                self.refuse(str(error))
            else:
                self.entered.emit([value])


class ChoiceEditor(Editor):
    def __init__(self, control: Choice) -> None:
        self.box = QComboBox()
        super().__init__(control, self.box)
        self._control = control
        self._options: list[tuple[Any, str]] = []
        self.box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.box.activated.connect(self._choose)
        # At once, since a widget that has no parent would outlive its window.
        self.grid.addWidget(self.label, 0, 0)
        self.grid.addWidget(self.box, 0, 1)

    def show_value(self, value: Any, study: Study) -> None:
        options = list(self._control.options_for(study))
        if options != self._options:
            self._options = options
            self.box.clear()
            self.box.addItems([label for _, label in options])
            widest = max((self.fontMetrics().horizontalAdvance(t) for _, t in options), default=0)
            beside = widest + 34 <= _FIELD_WIDTH
            self.box.setMinimumWidth(_FIELD_WIDTH)
            self.box.view().setMinimumWidth(min(widest + 34, 480))
            for widget in (self.label, self.box):
                self.grid.removeWidget(widget)
            self.grid.addWidget(self.label, 0, 0, 1, 1 if beside else 2)
            self.grid.addWidget(self.box, *((0, 1, 1, 1) if beside else (1, 0, 1, 2)))
        self.box.setCurrentIndex(next((i for i, o in enumerate(options) if o[0] == value), -1))

    def _choose(self, index: int) -> None:
        self.entered.emit([self._options[index][0]])


class TickEditor(Editor):
    def __init__(self, control: Tick) -> None:
        self.box = QCheckBox(button_text(control.label))
        super().__init__(control, self.box)
        self.label.deleteLater()  # the box has its own
        self._member = control.member
        self._value: Any = None
        self.box.setMinimumWidth(60)
        self.box.clicked.connect(self._toggle)
        self.grid.addWidget(self.box, 0, 0, 1, 2)

    def show_value(self, value: Any, study: Study) -> None:
        self._value = value
        self.box.setChecked(bool(value) if self._member is None else self._member in value)

    def _toggle(self, ticked: bool) -> None:
        if self._member is None:
            self.entered.emit([ticked])
        else:
            rest = tuple(item for item in self._value if item != self._member)
            self.entered.emit([(*rest, self._member) if ticked else rest])


class SliderEditor(Editor):
    live = True

    def __init__(self, control: Slider) -> None:
        self.slider = QSlider(Qt.Orientation.Horizontal)
        super().__init__(control, self.slider)
        self._control = control
        self._maximum = control.minimum
        self._reading = text_label(role="muted")
        self._reading.setWordWrap(False)
        self.slider.valueChanged.connect(self._move)
        self.grid.addWidget(self.label, 0, 0)
        self.grid.addWidget(self._reading, 0, 1)
        self.grid.addWidget(self.slider, 1, 0, 1, 2)

    def show_value(self, value: Any, study: Study) -> None:
        control = self._control
        self._maximum = max(_resolved(control.maximum, study), control.minimum)
        value = self._maximum if value is None else min(max(value, control.minimum), self._maximum)
        counts = control.whole and not control.log
        stops = round(self._maximum - control.minimum) if counts else _SLIDER_STOPS
        low, high, here = map(self._scaled, (control.minimum, self._maximum, value))
        self.slider.blockSignals(True)
        self.slider.setMaximum(stops)
        self.slider.setPageStep(max(1, stops // 10))
        if self._value_at(self.slider.value()) != value:
            self.slider.setValue(round(stops * (here - low) / (high - low or 1)))
        self.slider.blockSignals(False)
        self._reading.setText(control.show(value))

    def _scaled(self, value: float) -> float:
        return math.log(value) if self._control.log else value

    def _value_at(self, stop: int) -> float:
        control = self._control
        low, high = self._scaled(control.minimum), self._scaled(self._maximum)
        place = low + (high - low) * stop / max(self.slider.maximum(), 1)
        value = math.exp(place) if control.log else place
        if control.whole:
            return round(value)
        return min(max(float(f"{value:.4g}"), control.minimum), self._maximum)

    def _move(self, stop: int) -> None:
        self.entered.emit([self._value_at(stop)])


def editor_for(control: Control) -> Editor:
    match control:
        case Entry():
            return EntryEditor(control)
        case Choice():
            return ChoiceEditor(control)
        case Tick():
            return TickEditor(control)
        case Slider():
            return SliderEditor(control)
    raise TypeError(f"No widget shows a {type(control).__name__}.")
