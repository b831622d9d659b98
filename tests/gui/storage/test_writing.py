"""Exports never overwrite a source, and text stays text in a spreadsheet."""

import csv
import io
import sys

import numpy as np
import pytest

from engine.errors import MultirateError
from engine.work import finish
from gui.analysis.answer import Column, Table
from gui.storage.tables import table_csv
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
