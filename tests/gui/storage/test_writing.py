"""Exports never overwrite a source, and text stays text in a spreadsheet."""

import csv
import io
import sys
from datetime import datetime

import numpy as np
import pytest
from openpyxl import load_workbook

from engine.errors import MultirateError
from engine.records.grid import Grid
from engine.work import finish
from gui.analysis.answer import Column, Table, time_column
from gui.storage.tables import table_csv, table_file
from gui.storage.writing import write_whole

posix = pytest.mark.skipif(sys.platform == "win32", reason="Links and modes differ on Windows.")


@posix
@pytest.mark.parametrize("name", ["data.csv", "soft.csv", "hard.csv", "inner/../data.csv"])
def test_a_source_is_safe_under_any_name(tmp_path, name):
    (source := tmp_path / "data.csv").write_text("1")
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    (tmp_path / "inner").mkdir()
    with pytest.raises(MultirateError, match="is a source"):
        write_whole(tmp_path / name, b"2", [source])
    assert source.read_text() == "1"


@posix
def test_a_replaced_file_stays_private_and_linked(tmp_path):
    (target := tmp_path / "report.html").touch(0o600)
    (link := tmp_path / "link.html").symlink_to(target)
    write_whole(link, b"new")
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(MultirateError, match="There is no folder"):
        write_whole(tmp_path / "gone" / "a.csv", b"")


def test_csv_keeps_full_numbers_and_makes_no_formula():
    names = Column("=cmd()", ["@SUM(A1)", " +1", 'a,"b"'])
    table = Table("T", (names, Column("°C", np.array([-1 / 3, np.nan, 1e-20]))))
    assert list(csv.reader(io.StringIO(finish(table_csv(table)).decode("utf-8-sig")))) == [
        ["'=cmd()", "°C"],
        ["'@SUM(A1)", repr(-1 / 3)],
        ["' +1", ""],
        ['a,"b"', "1e-20"],
    ]


def test_a_long_table_loses_no_row():
    text = finish(table_csv(Table("T", (Column("n", np.arange(2501)),)))).decode("utf-8-sig")
    assert text.split() == ["n", *map(str, range(2501))]


def test_a_workbook_keeps_text_as_text_and_has_no_error_cells():
    words = ["=1+1", "{=SUM(A1)}", "https://example.org", "007", "2020-01-01"]
    numbers = np.array([-1 / 3, np.nan, np.inf, 1e-20, 2])
    table = Table("a/b: [c]?", (Column("=cmd()", words), Column("x", numbers)))
    sheet = load_workbook(io.BytesIO(finish(table_file("xlsx", table)))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ["=cmd()", *words]
    ]
    assert [cell.value for cell in sheet["B"]][1:] == [pytest.approx(-1 / 3), None, "inf", 1e-20, 2]
    assert not any(cell.hyperlink for cell in sheet["A"])


@pytest.mark.parametrize(("years", "first"), [(-100, "1870-01-01"), (30, datetime(2000, 1, 1))])
def test_dates_are_dates_where_excel_has_them(years, first):
    table = Table("T", (time_column(Grid("month", 12.0, 12.0 * years), np.arange(300)),))
    _, *rows = load_workbook(io.BytesIO(finish(table_file("xlsx", table)))).active.values
    assert (rows[0][0], type(rows[-1][0]), len(rows)) == (first, type(first), 300)


def test_a_table_too_long_for_a_sheet_is_refused():
    with pytest.raises(MultirateError, match="Save it as CSV"):
        finish(table_file("xlsx", Table("T", (Column("n", np.arange(2**20)),))))


@posix
def test_a_killed_writers_draft_is_cleared_and_a_live_ones_is_not(tmp_path):
    import fcntl

    dead, live = (tmp_path / f".multirate-{digit * 32}.part" for digit in "01")
    theirs = tmp_path / ".multirate-notes.part"
    for path in (dead, live, theirs):
        path.write_text("half")
    with live.open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        write_whole(target := tmp_path / "a.csv", b"1")
    assert set(tmp_path.iterdir()) == {live, theirs, target}
