"""Find what separates the columns of a text, and split it into cells."""

import csv
import re
from bisect import bisect
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from engine.records.errors import AmbiguousFileError, UnusableFileError
from engine.records.files.cells.shapes import Cells
from engine.records.files.cells.sorts import DATE_LIKE, Sort, is_prose, sort_of
from engine.records.files.layout.sheets import Sheet, check_size, columns_of, stacked, tidied
from engine.work import Progress, Work

# In the order that settles a tie.
_MARKS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "none": "\0", "space": " "}
_BLOCK = 1 << 20
_EDGE = 1 << 13  # titles and footers lie in small blocks of their own, so the rest is regular
_QUOTED_LINES = 40  # a quote that is not closed within these is an ordinary character
_PADDING = " \t\ufeff\u200b\x1a\0"
_NO_TABLE = re.compile(r'\s*(<(!doctype|html|\?xml|table)|%PDF-|\[?\s*\{\s*")', re.IGNORECASE)
_RUN_TOGETHER = re.compile(r"(?<!\S)-?[\d.]+(-\d+\.\d+)+(?!\S)")


def split_text(text: str, separator: str) -> Work[Sheet]:
    if not text or text.isspace():
        raise UnusableFileError("It is empty.")
    if _NO_TABLE.match(text):
        raise UnusableFileError(
            "It is a web page, XML, JSON or PDF. Save the table as CSV or .xlsx."
        )
    newline = line_end(text)
    edges, sample = _block_edges(text, newline), _sample(text, newline)
    check_size(sum(text.count(newline, *edge) for edge in edges), 1)
    separator = _separator(sample) if separator == "auto" else separator
    mark = _MARKS[separator]
    gutters = _gutters(sample) if mark == " " else None
    blocks, numbers, line = [], [], 1
    for start, end in edges:
        block = text[start:end].replace("\r", "\n" if newline == "\r" else "").removesuffix("\n")
        block, count = tidied(block), block.count("\n") + 1
        if columns := _regular_block(block, mark, count):
            offsets = np.arange(count)
        else:
            cells, starts = _rows(block.split("\n"), mark, gutters)
            columns, offsets = columns_of(cells), np.array(starts)
        blocks.append([pc.utf8_trim(column, _PADDING) for column in columns])
        numbers.append(line + offsets)
        line += count
        yield Progress(end / len(text), "Reading the file")
    return Sheet((yield from stacked(blocks)), np.concatenate(numbers), "", separator)


def line_end(text: str) -> str:
    return "\n" if "\n" in text[:_BLOCK] or "\r" not in text[:_BLOCK] else "\r"


def _block_edges(text: str, newline: str) -> list[tuple[int, int]]:
    edges, start = [], 0
    while start < len(text):
        wanted = max(start, min(start + _BLOCK, len(text) - _EDGE)) if start else _EDGE
        end = len(text) if start >= len(text) - _EDGE else text.find(newline, wanted) + 1
        end = end or len(text)
        if text.count('"', start, end) % 2:  # inside a quoted cell, perhaps: run on to its end
            closing = text.find('"', end, end + _EDGE)
            end = end if closing < 0 else text.find(newline, closing) + 1 or len(text)
        edges.append((start, end))
        start = end
    return edges


def _sample(text: str, newline: str) -> list[str]:
    """Whole lines from the start, the middle and the end."""
    size = max(_EDGE, 4 * text.find(newline, len(text) // 2) - 2 * len(text))
    if len(text) <= 6 * size:
        lines = text.split(newline)
    else:
        starts = np.linspace(size, len(text) - size, 4).astype(int)
        lines = text[:size].split(newline)[:-1]
        lines += [line for at in starts for line in text[at : at + size].split(newline)[1:-1]]
    lines = [tidied(line[:2000].rstrip()) for line in lines if line.strip()]
    dated = [line for line in lines if re.search(DATE_LIKE, line[:40])]  # rare among events
    return lines[:20] + lines[20 :: max(1, len(lines) // 80)] + dated[-20:]


def _separator(lines: list[str]) -> str:
    """The mark under which the most text falls into cells that are numbers or times."""
    data = [line for line in lines if not line.startswith("#")] or lines
    scores, ruled = {}, []
    for name, mark in _MARKS.items():
        rows = [_rows([line], mark)[0][0] for line in data]
        if name == "none" or any(len(row) > 1 for row in rows):
            scores[name] = sum(_score(row, name) for row in rows)
            if scores[name] and name in ("comma", "semicolon") and _is_ruled(rows):
                ruled.append(name)
    best = max(scores, key=lambda name: scores[name])
    if best == "space" and ruled and len(data[0].split()) != len(data[-1].split()):
        return ruled[0]  # the spaces are inside cells, such as times in no known form
    if best == "comma" and scores["none"] >= 0.9 * scores["comma"] > 0:
        return _comma_or_none(data)
    return best


def _is_ruled(rows: list[list[str]]) -> bool:
    """Whether the first row is of names and not a sentence, and all rows have as many cells."""
    named = all(sort_of(cell) == Sort.TEXT and cell == cell.strip() for cell in rows[0])
    return named and len({*map(len, rows)}) == 1


def _score(row: list[str], separator: str) -> float:
    sorts = [sort_of(cell.strip()) for cell in row]
    figures = [cell for cell, sort in zip(row, sorts, strict=True) if sort > Sort.TEXT]
    digits = sum(sum(map(str.isdigit, cell)) for cell in figures)
    if separator == "none":  # a lone column holds values: 12:00:00,12 is no time with a fraction
        return digits * (sorts == [Sort.NUMBER])
    if separator == "space":  # prose has spaces round its numbers too
        return (
            digits * (len(row) > 1) * (0.02 if is_prose(sorts) or Sort.NUMBER not in sorts else 0.8)
        )
    return digits * (len(row) > 1)


def _comma_or_none(lines: list[str]) -> str:
    """Lines such as 12,5 are two whole numbers, or one number with a decimal comma."""
    first = next((i for i, line in enumerate(lines) if sort_of(line.strip()) == Sort.NUMBER), 0)
    if first:
        return "comma" if len(_rows([lines[first - 1]], ",")[0][0]) > 1 else "none"
    lefts = [int(left[0]) for line in lines if (left := re.match(r"-?\d+(?=,)", line))]
    steps = np.diff(lefts)
    if len(lefts) == len(lines) and ((steps > 0).all() or (steps < 0).all()):
        return "comma"
    raise AmbiguousFileError(
        f"Line 1 has “{lines[0]}”, which may be two columns or one number.",
        "separator",
        ("comma", "none"),
    )


def _regular_block(block: str, mark: str, count: int) -> list[Cells] | None:
    """The columns of a block whose lines all have as many cells, by Arrow's fast reader."""
    if count < 200:
        return None
    if mark == " ":
        if '"' in block:
            return None
        lines = pc.split_pattern(pa.array([block], pa.large_string()), "\n").flatten()
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        cells, width = rows.flatten(), len(rows[0])
        if (np.diff(rows.offsets) != width).any():
            return None
        return [cells.take(np.arange(index, len(cells), width)) for index in range(width)]
    if ' "' in block[:_EDGE] and mark + ' "' in block[:_EDGE]:
        return None
    names = [str(index) for index in range(len(_rows([block[: block.find("\n")]], mark)[0][0]))]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(block.encode()),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=8 * _BLOCK),
            arrow_csv.ParseOptions(delimiter=mark.replace("\0", "\x01"), ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    return [column.combine_chunks() for column in table.columns] if len(table) == count else None


def _rows(
    lines: list[str], mark: str, gutters: list[int] | None = None
) -> tuple[list[list[str]], list[int]]:
    """The cells of each row, and the index of the line on which the row starts."""
    rows, starts, at = [], [], 0
    while at < len(lines):
        line, used = lines[at], 1
        if mark == " ":
            row = _spaced(line, gutters)
        elif '"' not in line:
            row = line.split(mark)
        else:
            ahead = lines[at : at + _QUOTED_LINES] if line.count('"') % 2 else [line]
            reader = csv.reader(
                (f"{text} " if len(ahead) > 1 else text for text in ahead),
                delimiter=mark,
                skipinitialspace=True,
            )
            try:
                row, used = next(reader), reader.line_num
            except csv.Error:
                row = line.split(mark)
            if used > 1 and used == len(ahead) and '"' not in ahead[-1]:
                row, used = line.replace('"', "").split(mark), 1
        rows.append(row)
        starts.append(at)
        at += used
    return rows, starts


def _spaced(line: str, gutters: list[int] | None) -> list[str]:
    if '"' in line:
        return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', line)] or [""]
    # Negative numbers that fill their columns run into the one before.
    cells = _RUN_TOGETHER.sub(lambda run: run[0].replace("-", " -"), line).split() or [""]
    if gutters and len(wide := re.split(r"\s{2,}", line.strip())) == len(gutters) - 1:
        return wide  # names of several words
    # A short row of a table in fixed columns keeps its empty cells in their places.
    if gutters and len(cells) < len(gutters) - 1:
        middles = [(word.start() + word.end() - 1) / 2 for word in re.finditer(r"\S+", line)]
        placed = dict(zip((bisect(gutters, at) - 1 for at in middles), cells, strict=False))
        if len(placed) == len(cells) == len(middles):
            return [placed.get(column, "") for column in range(len(gutters) - 1)]
    return cells


def _gutters(lines: list[str]) -> list[int] | None:
    """Where the columns start, if the full rows line up."""
    rows = [line for line in lines if any(sort_of(cell) > Sort.TEXT for cell in line.split()[:2])]
    rows = [line for line in rows if not is_prose([*map(sort_of, line.split())])] or rows
    counts = Counter(len(line.split()) for line in rows)
    width = max((size for size, count in counts.items() if count >= 0.2 * len(rows)), default=0)
    full = [line for line in rows if len(line.split()) == width]
    inked = "".join(
        "x" if any(line[at : at + 1].strip() for line in full) else " "
        for at in range(max(map(len, full), default=0))
    )
    ends = [run.end() for run in re.finditer("x+", inked)]
    padded = any("  " in line or "\t" in line for line in full)
    return [0, *ends[:-1], 1 << 30] if padded and len(ends) == width > 1 else None
