"""What cannot be read gets a sentence that names the file, the line and the cause."""

import gzip
import os

import numpy as np
import pytest

from engine import read
from engine.records.errors import AmbiguousFileError, ReadError, UnusableFileError
from engine.records.files.layout import sheets


def days(row, count=20):
    return "".join(row.format(d=day, v=day * 7 % 11 + 0.5) + "\n" for day in range(1, count + 1))


PLAIN = "date,level\n" + days("2020-01-{d:02},{v}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "It is empty"),
        (b"\n \n", "It is empty"),
        (np.random.default_rng(0).bytes(5000), "neither text nor a workbook"),
        (gzip.compress(PLAIN.encode(), mtime=0), "neither text nor a workbook"),
        (b"PK\x03\x04 and no more", "If it is an archive, unpack it"),
        (b"<!DOCTYPE html><p>Not found", "It is a web page"),
        (b'{"level": [1, 2, 3]}', "JSON"),
    ],
    ids=["empty", "blank", "binary", "gzip", "zip", "html", "json"],
)
def test_a_file_that_is_no_table(first, content, cause):
    with pytest.raises(UnusableFileError, match=f"^data.csv: .*{cause}"):
        first(content)


def test_a_missing_file_or_a_folder(tmp_path):
    with pytest.raises(UnusableFileError, match=r"gone.csv: It cannot be opened"):
        read(tmp_path / "gone.csv")
    with pytest.raises(UnusableFileError, match="It is a folder"):
        read(tmp_path)


def test_a_file_past_the_size_limit_is_refused_unread(saved, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_BYTES", 10**6)
    os.truncate(path := saved(PLAIN), 10**6 + 1)
    with pytest.raises(UnusableFileError, match="the limit is"):
        read(path)


def test_a_file_past_the_row_limit(first, monkeypatch):
    assert sheets.MAX_ROWS >= 10_000_000
    monkeypatch.setattr(sheets, "MAX_ROWS", 20)
    with pytest.raises(UnusableFileError, match="It has 21 rows, and the limit is 20"):
        first(PLAIN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("date,level\n", "no column of values"),
        ("Time (s),level\n0,\n1,\n2,\n", "no column of values"),
        ("date,level\n2020-01-01,3\n", "fewer than two values"),
        ("t,v\n" + days("2020-01-{d:02},1,2{d:02}"), "Line 2 .*“1,201” looks like one number"),
        ("t,v\n" + days("{d}/01/2020,{v}") + days("02/{d}/2020,{v}"), "Line 14 .* but line 34"),
        ("date,v\n" + days("the {d}th night,{v}"), "Line 2 .*no known form.*--time-column none"),
        (
            "t,v\n" + days("2020-01-01 00:00:{d:02},{v}") + "2021-12-01 00:00:21,3\n",
            "Line 22 .* mistyped",
        ),
    ],
    ids=["header", "times", "one value", "split", "two orders", "unknown form", "mistyped year"],
)
def test_a_table_that_cannot_be_read(first, content, cause):
    with pytest.raises(ReadError, match=f"^data.csv: .*{cause}"):
        first(content)


@pytest.mark.parametrize(
    ("content", "option", "outcomes"),
    [
        (
            "t,v\n01/02/2020,1\n01/03/2020,2\n01/04/2020,4\n",
            "date_order",
            {"dmy": ("Feb 2020", 7), "mdy": ("2 Jan 2020", 7)},
        ),
        (
            "t,v\n2020-01-01,1\n2020-01-02,2\n2020-01-02,4\n",
            "duplicates",
            {
                rule: ("1 Jan 2020", total)
                for rule, total in (("first", 3), ("last", 5), ("mean", 4), ("sum", 7))
            },
        ),
        (
            "t\tv\n2020-01-01\t1,500\n2020-01-02\t2,500\n",
            "decimal",
            {"point": ("1 Jan 2020", 4000), "comma": ("1 Jan 2020", 4)},
        ),
        ("3,5\n1,5\n2,5\n", "separator", {"comma": ("step 0", 6), "none": ("step 0", 7.5)}),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isidentifier() else "",
)
def test_an_open_question_names_the_option_that_settles_it(first, content, option, outcomes):
    flag = "--" + option.replace("_", "-")
    with pytest.raises(AmbiguousFileError, match=f"^data.csv: Lines? \\d.*{flag}") as caught:
        first(content)
    assert (caught.value.option, caught.value.choices) == (option, tuple(outcomes))
    for choice, outcome in outcomes.items():
        record = first(content, **{option: choice})
        assert (record.grid.label(0), record.to_frame().value.sum()) == outcome


def test_every_row_that_is_left_out_is_counted(first):
    rows = days("2021-02-{d:02},{v}", 30).splitlines()
    rows[2], rows[4], rows[6] = "2021-02-03,", "2021-02-05,broken", "2021-02-07,-9999"
    record = first("\n".join(["A title", "date,level", *rows, rows[0], "The end"]))
    assert len(record.to_frame()) == 25
    assert set(record.notes) == {
        "Not read as data: 1 line above and 1 line below the table.",
        "Left out: 1 row with no value (line 5).",
        "Left out: 1 row whose value is no number (line 7: “broken”).",
        "Left out: 1 row with -9999, taken to mean no value (line 9).",
        "Left out: 2 rows whose time cannot be read (the first on line 31: “2021-02-29”).",
        "Left out: 1 row with the time and value of another (line 33).",
    }


@pytest.mark.parametrize("year", [2002, 2200])
def test_a_far_time_out_of_order_is_left_out(first, year):
    record = first(PLAIN.replace("2020-01-09", f"{year}-01-09"))
    assert record.notes == ("Left out: 1 row whose time must be mistyped (line 10).",)
    assert record.length == 20


def test_a_far_time_in_order_is_kept_and_pointed_out(first):
    record = first(PLAIN.replace("2020-01-01", "2019-09-01"))
    assert record.notes == ("Line 2 has a time far from all the others. Is it mistyped?",)
    assert len(record.to_frame()) == 20


@pytest.mark.parametrize(
    "values",
    [
        [95, 97, 99, 98, 99, 96, 94, 99, 93, 92, 91, 90],
        [-120, -99, 40, 210, -80, 15, -99, 170, 60, -30, 5, 88],
        [3, -1, 0, 1, 2, -1, 5, 7, -1, 4, 6, 8, 9, 1],
    ],
)
def test_ordinary_values_are_not_taken_for_codes(first, values):
    record = first("level\n" + "\n".join(map(str, values)))
    assert record.to_frame().value.tolist() == values


def test_codes_for_no_value_can_be_stated_or_denied(first):
    text = PLAIN.replace(",0.5", ",-9999")
    assert [len(first(text, missing=m).to_frame()) for m in ("", "none", "7.5")] == [19, 20, 17]


@pytest.mark.parametrize(
    "data",
    [
        PLAIN.encode().replace(b"2020-01-09", bytes(900) + b"2020-01-09"),
        PLAIN.replace(".", ",", 4).replace(",", ";").replace(";5\n", ",5\n").encode(),
        PLAIN.replace("2020-01-09,8.5", "２０２０-01-09,８.5").encode(),
        PLAIN.replace("\n2020-01-09", "\nDATE,LEVEL\n2020-01-09").encode(),
        "\n".join(np.random.default_rng(0).permutation(PLAIN.split()[1:])).encode(),
    ],
    ids=["power cut", "both decimal marks", "wide digits", "header again", "shuffled"],
)
def test_damage_that_leaves_no_doubt_changes_nothing(first, data):
    columns = ["start", "value"]
    assert first(data).to_frame()[columns].equals(first(PLAIN).to_frame()[columns])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_survive_each_encoding(first, encoding):
    assert first(PLAIN.replace("level", "Höhe °C €").encode(encoding)).name == "Höhe °C €"
