"""A column of controls bound to the document's settings."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from engine.errors import MultirateError
from gui.analysis.answer import Answer
from gui.analysis.controls import Button, Control, Group
from gui.analysis.fields import get_field, with_field
from gui.analysis.study import Study
from gui.document import Document
from gui.widgets.editors import Editor, editor_for
from gui.widgets.labels import button_text, fold_button, push_button


class Form(QWidget):
    """A folded group's widgets are made when it is first opened, so pages open quickly."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.answer: Answer | None = None
        self._document = document
        self._folds: list[tuple[Group, QPushButton, QWidget]] = []
        self._rows: list[tuple[Group, Control | Button, QWidget]] = []
        self._noticed: list[Group] = []  # unfolded once, since a choice in it is in force
        document.changed.connect(self.refresh)

    def add_groups(self, groups: Sequence[Group]) -> None:
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 8, 12, 8)
        layout.setSpacing(2)
        for index, group in enumerate(groups):
            heading, body = fold_button(group.title), QWidget()
            heading.toggled.connect(partial(self._unfold, index))
            rows = QVBoxLayout(body)
            rows.setContentsMargins(0, 2, 0, 10)
            rows.setSpacing(6)
            layout.addWidget(heading)
            layout.addWidget(body)
            body.hide()
            self._folds.append((group, heading, body))
        layout.addStretch()
        self._unfold_in_turn([heading for group, heading, _ in self._folds if not group.expert])

    def editor(self, field: str) -> Any:
        """The widget that edits a field, with its group unfolded."""
        for group, heading, _ in self._folds:
            if any(getattr(control, "field", None) == field for control in group.controls):
                heading.setChecked(True)
        self.refresh(always=True)
        editors = ((c, w) for _, c, w in self._rows if isinstance(w, Editor))
        return next(w.field for c, w in editors if isinstance(c, Control) and c.field == field)

    def refresh(self, *, always: bool = False) -> None:
        if not (always or self.isVisible()):
            return
        study = self._document.study
        for group, control, widget in self._rows:
            widget.setVisible(_applies(control, study))
            if isinstance(widget, Editor) and isinstance(control, Control):
                with suppress(MultirateError):  # such as a range with no values; the page says so
                    value = get_field(study.settings(group.settings), control.field)
                    widget.show_value(value, study)
        for group, heading, body in self._folds:
            used = any(_applies(control, study) for control in group.controls)
            if used and group not in self._noticed and _changed(group, study):
                self._noticed.append(group)
                heading.setChecked(True)
            heading.setVisible(used)
            body.setVisible(used and heading.isChecked())

    def showEvent(self, event: Any) -> None:
        self.refresh(always=True)

    def _unfold_in_turn(self, headings: list[QPushButton]) -> None:
        """One group to each turn of the event loop, since many at once would hold up the window."""

        def unfold() -> None:
            headings[0].setChecked(True)
            self._unfold_in_turn(headings[1:])

        if headings:
            QTimer.singleShot(0, self, unfold)

    def _unfold(self, index: int, opened: bool) -> None:
        group, heading, body = self._folds[index]
        layout = body.layout()
        assert layout is not None
        if opened and not layout.count():
            previous: QWidget = heading
            for control in group.controls:
                widget: QWidget
                if isinstance(control, Button):
                    widget = button = push_button(button_text(control.label), tip=control.tip)
                    button.clicked.connect(partial(self._press, control))
                else:
                    widget = editor = editor_for(control)
                    editor.entered.connect(partial(self._enter, group, control, editor))
                layout.addWidget(widget)
                self._rows.append((group, control, widget))
                field = getattr(widget, "field", widget)
                QWidget.setTabOrder(previous, field)
                previous = field
        self.refresh()

    def _press(self, button: Button, *_: object) -> None:
        if (settings := button.press(self._document.study, self.answer)) is not None:
            self._document.set(settings, button.label)

    def _enter(self, group: Group, control: Control, editor: Editor, entered: list[Any]) -> None:
        study = self._document.study
        try:
            control.check(entered[0], study)
            settings = with_field(study.settings(group.settings), control.field, entered[0])
            if group.check:
                group.check(settings)
        except MultirateError as error:
            editor.refuse(str(error))
            self.refresh()
        else:
            editor.refuse("")
            self._document.set(settings, f"Change “{control.label}”", gesture=editor.live)


def _changed(group: Group, study: Study) -> bool:
    settings: object = study.settings(group.settings)
    fields = (control.field for control in group.controls if isinstance(control, Control))
    usual = group.settings()
    return any(get_field(settings, field) != get_field(usual, field) for field in fields)


def _applies(control: Control | Button, study: Study) -> bool:
    try:
        return control.when is None or bool(control.when(study))
    except MultirateError:
        return True
