"""Each guess about a file, with the means to change it."""

import re
from dataclasses import fields, replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from engine.records.options import ReadOptions
from gui.dialogs.importing.preview import Part
from gui.widgets.labels import tip_text

LABELS = {
    "series": "Series",
    "kind": "Values are",
    "base_step": "Base step",
    "time_column": "Time column",
    "time_kind": "Numbers count",
    "date_order": "Date order",
    "zone": "Time zone",
    "stamped": "Stamped at",
    "sheet": "Sheet",
    "separator": "Separator",
    "header_line": "Header line",
    "decimal": "Decimal mark",
    "missing": "No-value codes",
    "duplicates": "Repeated times",
    "stray_times": "Mistyped year",
}
CHOICES = {
    "kind": {"reading": "Readings", "total": "Totals", "mean": "Means"},
    "time_kind": {
        "number": "Plain time",
        "age": "Age, backwards",
        "year": "Years",
        "epoch": "Seconds from 1970",
        "excel": "Spreadsheet days",
        "hh:mm": "Hours and minutes",
        "mm:ss": "Minutes and seconds",
    },
    "date_order": {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"},
    "stamped": {"start": "Period’s start", "end": "Period’s end"},
    "separator": {
        "comma": "Comma",
        "semicolon": "Semicolon",
        "tab": "Tab",
        "space": "Spaces",
        "bar": "Bar",
        "none": "One column",
    },
    "decimal": {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"},
    "stray_times": {"correct": "Correct the year", "drop": "Leave it out", "keep": "It is right"},
    "duplicates": {
        "first": "Keep the first",
        "last": "Keep the last",
        "mean": "Take the mean",
        "sum": "Add them up",
    },
}
_KINDS = {"point": "readings", "sum": "totals", "mean": "means", "filter": "rolling means"}
_LISTS = ("series", "time_column", "sheet")
_MOST_ITEMS = 5000
_DEFAULTS = ReadOptions()


def in_dialog_words(message: str) -> str:
    """A message that names command-line options, with the dialog's names for them."""

    def label(option: re.Match[str]) -> str:
        name = option[1].replace("-", "_")
        return f"“{LABELS[name]}”" if name in LABELS else option[0]

    return re.sub(r"(?<= )--([a-z-]+)", label, message)


class Choices(QWidget):
    changed = Signal(str, object)  # the option, and its value in a list

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, Any] = {}
        self._options = _DEFAULTS
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(5)
        tips = {field.name: field.metadata["help"] for field in fields(ReadOptions)}
        for name, label in LABELS.items():
            field: QComboBox | QLineEdit
            if name in CHOICES or name in _LISTS:
                field = box = QComboBox(maxVisibleItems=18)
                box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
                box.activated.connect(lambda _, n=name, b=box: self._enter(n, b.currentData()))
            else:
                field = line = QLineEdit()
                line.editingFinished.connect(lambda n=name, f=line: self._type(n, f.text()))
            field.setFixedWidth(196)
            field.setToolTip(tip_text(tips[name]))
            field.setAccessibleName(label)
            self._form.addRow(label, field)
            self.fields[name] = field

    def show_part(self, part: Part, kinds: list[str]) -> None:
        """`kinds` are those in force for its values."""
        self._options = options = part.options
        contents = part.contents
        series = contents.series[part.index] if contents else None
        guessed = part.reading.guessed if part.reading else series.guessed if series else _DEFAULTS
        lists = {
            "series": {
                str(n): name for n, name in enumerate(contents.names if contents else (), 1)
            },
            "sheet": {name: name for name in part.sheets},
            "time_column": {"none": "None: count the rows", **part.time_columns},
        }
        for name, field in self.fields.items():
            value, guess, default = (getattr(o, name) for o in (options, guessed, _DEFAULTS))
            if isinstance(field, QLineEdit):
                field.setText("" if value == default else str(value))
                nothing = "None (auto)" if part.reading else "Auto"
                field.setPlaceholderText(nothing if guess in (default, 0) else f"{guess} (auto)")
                continue
            items = CHOICES.get(name) or lists[name]
            if name == "series":
                value = str(part.index + 1)
            else:
                auto = "Ask" if default == "ask" else "Auto"
                found = auto if guess == default else f"{items.get(guess, guess)} (auto)"
                if name == "kind" and kinds and value == default:
                    found = f"{', '.join(_KINDS[kind] for kind in kinds).capitalize()} (auto)"
                items = {default: found, **items}
            _fill(field, items, value)
        mended = part.reading and any("mistyped" in note for note in part.reading.record.notes)
        unused = {
            "sheet": len(part.sheets) < 2,
            "separator": bool(part.sheets),
            "series": not contents,
            "stray_times": options.stray_times == "ask" and not mended,
            "time_kind": series is not None and not series.numeric_time,
            "date_order": series is not None and guessed.date_order == options.date_order == "auto",
            "zone": series is not None and not series.timing.grid.dated and not options.zone,
        }
        for name, hidden in unused.items():
            self._form.setRowVisible(self.fields[name], not hidden)

    def _type(self, name: str, text: str) -> None:
        text = text.strip()
        if name != "header_line":
            self._enter(name, text)
        elif text.isdecimal() or not text:
            self._enter(name, int(text) if text else None)
        else:
            self.fields[name].clear()

    def _enter(self, name: str, value: Any) -> None:
        if value != getattr(self._options, name):
            self._options = replace(self._options, **{name: value})
            self.changed.emit(name, [value])


def _fill(box: QComboBox, items: dict[str, str], value: str) -> None:
    keys = list(dict.fromkeys([*list(items)[:_MOST_ITEMS], value]))
    texts = [items.get(key, key)[:150] for key in keys]
    if box.property("texts") != texts:
        box.setProperty("texts", texts)
        box.clear()
        for key, text in zip(keys, texts, strict=True):
            box.addItem(text, key)
        widest = box.fontMetrics().horizontalAdvance(max(texts, key=len))
        box.view().setMinimumWidth(min(widest + 40, 640))
        box.view().setTextElideMode(Qt.TextElideMode.ElideMiddle)
    box.setCurrentIndex(keys.index(value))
