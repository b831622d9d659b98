import numpy as np
import pandas as pd
import pytest

from engine import read
from engine.records.combining import combine
from engine.records.errors import ReadError, RecordError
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


DATES = pd.date_range("2019-01-15", periods=30, freq="28D").date
LIMITS = [0.05] * 15 + [0.02] * 15
MEASURED = [None if n % 5 < 3 else round(0.06 + n * 7 % 11 / 50, 2) for n in range(30)]


def laboratory(head, measured, bound):
    cells = [
        (bound if value is None else measured).format(
            v=value, limit=limit, half=limit / 2, flow=20 + n * 5 % 13
        )
        for n, (value, limit) in enumerate(zip(MEASURED, LIMITS, strict=True))
    ]
    return "\n".join([f"date,{head}", *map("{},{}".format, DATES, cells, strict=False)])


@pytest.mark.parametrize(
    ("head", "measured", "bound"),
    [
        *(
            ("NH4", "{v}", bound)
            for bound in (
                *("<{limit}", "< {limit}", "≤{limit}", "ND ({limit})", "{limit} U", "{limit}<"),
                *("<{limit} mg/L", "less than {limit}", "<LOD ({limit})", "LT {limit}"),
            )
        ),
        ("NH4", "E {v}", "&lt;{limit}"),
        ("NH4,remark", "{v},less than 1 m of water", "{limit},Result is below the reporting limit"),
        ("NH4,flag", "{v},", '{limit},"u,H"'),
        ("NH4,valueBelowLOQ", "{v},0", "{limit},1"),
        ("NH4,flag,RL", "{v},=,{limit}", "-88,ND,{limit}"),
        ("NH4,flag,LOD", "{v},,{limit}", "{half},<LOD,{limit}"),
        ("remark,NH4", ",{v}", "<,{limit}"),
        ("NH4,flag", "{v},=", "{limit},<"),
        ("NH4,Qualifier", "{v},J", "{limit},U"),
        ("NH4,comment", "{v},rain", "{limit},Below detection limit"),
        ("NH4,censored", "{v},FALSE", "{limit},TRUE"),
        ("NH4,censored", "{v},0", "{limit},-1"),
        ("NH4,detect_flag", "{v},Y", "{limit},N"),
        ("flow,r,NH4", "{flow},,{v}", "{flow},<,{limit}"),
        ("NH4,r,flow", "{v},,{flow}", "{limit},<,{flow}"),
        ("NH4,flow,NH4_flag", "{v},{flow},", "{limit},{flow},<"),
        ("Condition,Lab,NH4,Detection limit", ",x1,{v},", "Not Detected,x1,,{limit}"),
        ("NH4,MDL", "{v},{limit}", "ND,{limit}"),
        ("NH4,LOQ", "{v},{limit}", "<LOQ,{limit}"),
    ],
)
def test_bounds_are_read_however_they_are_marked(saved, head, measured, bound):
    records = read(saved(laboratory(head, measured, bound)))
    named = {record.name: record for record in records}
    (source,) = named.pop("NH4").sources
    assert source.values.tolist() == [v or limit for v, limit in zip(MEASURED, LIMITS, strict=True)]
    assert source.censored.tolist() == [-(value is None) for value in MEASURED]
    assert source.name == "Every 4 weeks" and records[0].name in ("NH4", "flow")
    assert not any(any(sides(other)) for other in named.values())


def test_cadmium_is_no_code(saved):
    zinc, cadmium = read(saved(laboratory("Zn,Cd,flag", "{flow},{v},", "{flow},{limit},<")))
    assert (sum(sides(zinc)), cadmium.name, sum(sides(cadmium))) == (0, "Cd", -18)


def test_a_legend_may_give_a_code_for_a_bound(first):
    legend = "R = rain (in 0.1 mm) (-1 for <0.05 mm)\n"
    frame = first(legend + laboratory("R", "{flow}", "-1")).to_frame()
    assert frame.query("censored == -1").value.tolist() == [0.5] * 18


def test_bounds_above_and_with_decimal_commas(first):
    record = first("Tag;Keime\n01.03.2020;>2.400,5\n02.03.2020;3,5\n03.03.2020;<1,5\n")
    assert (record.to_frame().value.tolist(), sides(record)) == ([2400.5, 3.5, 1.5], [1, 0, -1])
    assert record.notes == ("Kept as bounds: 1 value below a limit and 1 value above a limit.",)


def test_a_bound_with_no_limit_gets_the_lowest_value_and_says_so(first):
    record = first(laboratory("NH4", "{v}", "BDL"))
    assert set(record.to_frame().query("censored == -1").value) == {min(filter(None, MEASURED))}
    assert "no limit (the first on line 2)" in record.notes[0]


def test_marks_with_other_meanings_make_no_bounds(first):
    record = first(laboratory("NH4", "{v}", "ND"))
    assert sides(record) == [0] * 12 and "“ND” was read as no data" in record.notes[0]
    for remark in "U", "sensor below water", "above detection limit":
        assert not any(sides(first(laboratory("flow,flag", "{flow},V", "{flow}," + remark))))


def test_a_bound_and_a_measurement_at_one_time_are_a_question(first):
    text = "date,NH4\n2020-01-01,<0.1\n2020-01-01,0.1\n2020-01-02,0.3\n"
    with pytest.raises(ReadError, match=r"\(<0.1 and 0.1\)"):
        first(text)
    assert [sides(first(text, duplicates=r))[0] for r in ("first", "last", "mean")] == [-1, 0, -1]
