"""The file's own lines, tinted by what became of each."""

from PySide6.QtGui import QColor, QFontDatabase, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from engine.records.files.series.excerpts import Line
from gui.theme import MONO, colours


class FileText(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName("The file’s text")
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setUndoRedoEnabled(False)
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setFamilies([MONO, font.family()])
        font.setPointSizeF(9)
        self.setFont(font)
        self._lines: tuple[Line, ...] = ()

    @property
    def has_left_out(self) -> bool:
        return any(line.fate == "left out" for line in self._lines)

    def show_lines(self, lines: tuple[Line, ...]) -> None:
        if lines == self._lines:
            return
        self._lines, theme = lines, colours()
        self.clear()
        muted, plain = QTextCharFormat(), QTextCharFormat()
        muted.setForeground(QColor(theme.data["grey"]))
        blocks = {fate: QTextBlockFormat() for fate in ("names", "left out", "read", "unused")}
        blocks["names"].setBackground(QColor(theme.tint))
        blocks["left out"].setBackground(QColor(theme.error_tint))
        width, cursor = len(str(lines[-1].number)) if lines else 0, self.textCursor()
        cursor.beginEditBlock()
        for index, line in enumerate(lines):
            if index:
                cursor.insertBlock()
            cursor.setBlockFormat(blocks[line.fate])
            cursor.insertText(f"{line.number or '':>{width}} ", muted)
            text = line.text.replace("\t", " → ")
            cursor.insertText(text, muted if line.fate == "unused" else plain)
        cursor.endEditBlock()
        fates = [line.fate for line in lines]
        first = next((fates.index(f) for f in ("names", "read", "left out") if f in fates), 0)
        self._go(0 if first < 12 else first - 4)

    def show_next_left_out(self) -> None:
        rows = [index for index, line in enumerate(self._lines) if line.fate == "left out"]
        here = self.textCursor().blockNumber()
        if rows:
            self._go(next((row for row in rows if row > here), rows[0]), above=4)

    def _go(self, row: int, above: int = 0) -> None:
        self.setTextCursor(QTextCursor(self.document().findBlockByNumber(row)))
        self.verticalScrollBar().setValue(row - above)
