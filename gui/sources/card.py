"""One source: whether it is used, what its values are, and how well they are known."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QFrame, QVBoxLayout

from engine.records.filters import is_centred, rolling_mean, rolling_steps, typed_filter
from engine.records.placing import own_width
from engine.records.record import Record, Source
from gui.analysis.controls import Choice, Entry, Number, Tick
from gui.analysis.study import Study
from gui.formats import counted
from gui.plots.figure import series_colour
from gui.theme import LIGHT
from gui.widgets.editors import ChoiceEditor, Editor, EntryEditor, TickEditor
from gui.widgets.labels import button_text, text_label

_USE = Tick("enabled", "Use this source", "Untick to see what the other sources say alone.")
_KIND = Choice(
    "kind",
    "Values are",
    "A reading is taken at one moment. A total or mean covers its whole period. A rolling mean "
    "covers more than its period, and a filter is any other weighted sum of the base steps.",
    (
        ("point", "Readings"),
        ("sum", "Totals"),
        ("mean", "Means"),
        ("rolling", "Rolling means"),
        ("filter", "Filtered"),
    ),
)
_SPAN = Entry("span", "Over", "The time that each rolling mean covers, such as “3 months”.")
_WEIGHTS = Entry(
    "weights", "Weights", "One for each base step, the oldest first, such as “1/4, 1/2, 1/4”."
)
_CENTRED = Tick(
    "centred", "Centred on its stamp", "If unticked, each value covers the time up to its stamp."
)
_NOISE = Number(
    "noise",
    "Noise",
    "The standard deviation of the measurement error in each value, in the data's units, if you "
    "know it. Rounding is allowed for already.",
    blank="none",
    minimum=0,
)

Change = Callable[[Source, Record], Source]


class SourceCard(QFrame):
    def __init__(
        self, index: int, edit: Callable[[Callable[[Record], Record], str, Editor], None]
    ) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._index, self._edit = index, edit
        self.use, self.kind = TickEditor(_USE), ChoiceEditor(_KIND)
        self.span, self.weights = EntryEditor(_SPAN), EntryEditor(_WEIGHTS)
        self.centred, self.noise = TickEditor(_CENTRED), EntryEditor(_NOISE)
        self.extent, self.remarks = text_label(role="muted"), text_label(role="small")
        editors = (self.kind, self.span, self.weights, self.centred, self.noise)
        self.fields = [editor.field for editor in (self.use, *editors)]
        column = QVBoxLayout(self)
        column.setContentsMargins(9, 8, 9, 8)
        column.setSpacing(4)
        for widget in (self.use, self.extent, *editors, self.remarks):
            column.addWidget(widget)
        self.use.entered.connect(self._set_use)
        self.kind.entered.connect(self._set_kind)
        self.span.entered.connect(lambda text: self._set_span(text[0], self.span))
        self.weights.entered.connect(lambda text: self._set_weights(text[0], self.weights))
        self.centred.entered.connect(self._set_centred)
        self.noise.entered.connect(self._set_noise)
        swatch = QPixmap(10, 10)
        swatch.fill(LIGHT.of(series_colour(index)))
        self.use.box.setIcon(QIcon(swatch))
        self._typed = False  # weights stay on show even while they happen to be equal

    def show_source(self, study: Study) -> None:
        record = study.whole
        source, grid = record.sources[self._index], record.grid
        filtered = source.kind == "filter"
        self._typed &= filtered
        rolling = rolling_steps(source) if filtered and not self._typed else None
        first = grid.label(source.times[0] - source.widths[0] + 1)
        count = counted(len(source.values), "value")
        self.extent.setText(f"{count}, {first} to {grid.label(source.times[-1])}")
        self.use.box.setText(button_text(source.name))
        self.use.box.setAccessibleName(f"Use {source.name}")
        self.use.show_value(source.enabled, study)
        self.kind.show_value("rolling" if rolling else source.kind, study)
        self.span.setVisible(bool(rolling))
        self.weights.setVisible(filtered and not rolling)
        self.centred.setVisible(filtered)
        if rolling:
            self.span.show_value(grid.exact_duration(rolling), study)
        elif filtered:
            self.weights.show_value(", ".join(f"{w:.10g}" for w in source.filter), study)
        self.centred.show_value(is_centred(source), study)
        self.noise.show_value(source.noise or None, study)
        self.remarks.setText(remarks := " ".join(_remarks(source, record)))
        self.remarks.setVisible(bool(remarks))

    def _change(self, change: Change, action: str, editor: Editor) -> None:
        def edit(record: Record) -> Record:
            return record.with_source(self._index, change(record.sources[self._index], record))

        self._edit(edit, action, editor)

    def _set_use(self, used: list[bool]) -> None:
        action = "Use a source" if used[0] else "Switch off a source"
        self._change(lambda source, _: replace(source, enabled=used[0]), action, self.use)

    def _set_noise(self, noise: list[float | None]) -> None:
        sd = noise[0] or 0.0
        self._change(lambda source, _: replace(source, noise=sd), "Change the noise", self.noise)

    def _set_kind(self, kind: list[Any]) -> None:
        def change(source: Source, record: Record) -> Source:
            if kind[0] not in ("rolling", "filter"):
                return replace(source, kind=kind[0], filter=(), ahead=0, reason="")
            if kind[0] == "filter" and source.kind == "filter":
                return source
            own = own_width(source, record.grid)
            return rolling_mean(source, 3 * source.interval, centred=False, own=own)

        self._typed = kind[0] == "filter"
        self._change(change, "Change what the values are", self.kind)

    def _set_span(self, text: str, editor: Editor) -> None:
        centred = self.centred.box.isChecked()

        def change(source: Source, record: Record) -> Source:
            steps, own = record.grid.parse_duration(text), own_width(source, record.grid)
            return rolling_mean(source, steps, centred=centred, own=own)

        self._change(change, "Change the rolling mean", editor)

    def _set_weights(self, text: str, editor: Editor) -> None:
        centred = self.centred.box.isChecked()

        def change(source: Source, record: Record) -> Source:
            return typed_filter(source, text, centred=centred, own=own_width(source, record.grid))

        self._change(change, "Change the filter", editor)

    def _set_centred(self, _: object) -> None:
        if self.span.isHidden():
            self._set_weights(self.weights.line.text(), self.centred)
        else:
            self._set_span(self.span.line.text(), self.centred)


def _remarks(source: Source, record: Record) -> list[str]:
    remarks = [f"Guessed. {source.reason}"] if source.reason else []
    if source.moved:
        remarks.append(
            f"Stamps moved up to {record.grid.duration(source.moved)} to reach the grid."
        )
    if source.merged:
        joined = "added to" if source.kind == "sum" else "averaged with"
        remarks.append(f"{counted(source.merged, 'value')} {joined} another on the same step.")
    return remarks
