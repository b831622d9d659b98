import numpy as np
import pytest

from engine.records.combining import combine
from engine.records.errors import RecordError
from engine.records.record import Record

SIDES = [0, -1, -1, -1, 0, -1, 1, 0]
VALUES = [0.3, 0.05, 0.05, 0.05, 5.0, 0.05, 9.0, 0.2]


def bounded():
    return Record.from_arrays(range(8), VALUES, censored=SIDES)


def sides(record):
    return record.to_frame()["censored"].tolist()


def test_bounds_follow_their_values_through_sorting_and_gaps():
    record = Record.from_arrays([3, 0, 1, 2], [4, 1, np.nan, 3], censored=[1, -1, -1, 0])
    assert record.sources[0].censored.tolist() == sides(record) == [-1, 0, 1]


def test_a_source_with_no_bound_has_none():
    assert Record.from_arrays([0, 1], [1, 2], censored=[0, 0]).sources[0].censored is None
    assert bounded().between(7, 7).sources[0].censored is None
    assert sides(Record.from_arrays([0, 1], [1, 2])) == [0, 0]


@pytest.mark.parametrize("censored", [[0], [0, 2], [True, False], ["<", ""]])
def test_other_marks_are_refused(censored):
    with pytest.raises(RecordError, match="censored"):
        Record.from_arrays([0, 1], [1, 2], censored=censored)


def test_bounds_outlast_subsets_and_a_coarser_step():
    assert sides(bounded().without([(0, 1)]).between(0, 6)) == [0, -1, -1, 0, -1, 1]
    values = np.repeat(VALUES, 2)
    pairs = Record.from_arrays(np.arange(16) // 2 * 10 + np.arange(16) % 2, values)
    assert pairs.regrid(10).sources[0].censored is None
    times = [0, 1, 10, 11, 20, 21, 30, 31]
    coarse = Record.from_arrays(times, VALUES, censored=SIDES).regrid(10)
    assert coarse.sources[0].censored.tolist() == [-1, -1, 0, 1]
    assert sides(coarse) == coarse.regrid(0.1).sources[0].censored.tolist() == SIDES
    assert sides(coarse.between(1, 3)) == SIDES[2:]


def test_bounds_outlast_combining():
    joined = combine([bounded().between(3, 7), bounded().between(0, 4)])
    assert len(joined.sources) == 1 and sides(joined) == SIDES
