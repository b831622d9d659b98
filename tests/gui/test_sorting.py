"""Tables that can be sorted and typed into."""

import math

from PySide6.QtCore import Qt

from gui.analysis.answer import Column, Table
from gui.widgets.table import TableView

TABLE = Table(
    "Sites",
    (
        Column("Site", ["Well 10", "well 9", "Adit"]),
        Column("Cost", [2, math.nan, 11], editable=True),
    ),
    sortable=True,
)


def test_names_sort_by_their_numbers_and_missing_values_last():
    assert TABLE.sorted_by(0).columns[0].values == ["Adit", "well 9", "Well 10"]
    assert TABLE.sorted_by(1, descending=True).columns[0].values == ["Adit", "Well 10", "well 9"]


def test_the_order_outlasts_new_values_and_typing_reaches_the_right_row(application):
    view, typed = TableView(), []
    view.entered_cells.connect(lambda *what: typed.append(what))
    view.show_table(TABLE)
    view.horizontalHeader().setSortIndicator(1, Qt.SortOrder.DescendingOrder)
    view.show_table(TABLE)
    view.model().setData(view.model().index(0, 1), " 5")
    assert typed == [(["Adit"], "Cost", "5")]
