"""Records: from arrays, combined, regridded and changed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import Record, combine
from engine.records.errors import RecordError
from engine.records.filters import rolling_mean, rolling_steps, typed_filter
from engine.records.matching import carry_over
from engine.records.source import resolution_of


def periods(start, count, rate, level, name="x1"):
    stamps = pd.period_range(start, periods=count, freq=rate)
    return f"time,{name}\n" + "".join(f"{t},{level + t.ordinal % 5}\n" for t in stamps)


def test_arrays_become_a_source_for_each_width_and_rate():
    times, widths = np.r_[2:30:3, 30:40], np.r_[[3] * 10, [1] * 10]
    values = np.where(times == 35, np.nan, times)
    record = Record.from_arrays(times, values, widths, "sum", period=12)
    assert [(len(s.values), s.interval) for s in record.sources] == [(10, 3), (9, 1)]
    assert record.to_frame().iloc[0][["start", "end", "value"]].tolist() == [0, 3, 2]
    assert (record.length, record.seasons) == (40, (12,))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0, 1], [1.0]), "one length"),
        (([0, 0], [1, 2]), "Two values end at step 0"),
        (([0, 1.5], [1, 2]), "whole numbers"),
        (([0, 1], [1, np.inf]), "infinite"),
        (([1, 4], [1, 2], 3, "sum"), "before step 0"),
        (([0, 10**9], [1, 2]), "limit"),
    ],
)
def test_impossible_arrays_are_refused(arguments, cause):
    with pytest.raises(RecordError, match=cause):
        Record.from_arrays(*arguments)


@pytest.mark.parametrize(("slow_level", "kind"), [(300, "sum"), (100, "mean")])
def test_parts_in_any_order_share_a_grid_and_levels_show_their_kind(first, slow_level, kind):
    slow = first(periods("2001Q1", 12, "Q", slow_level))
    record = combine([first(periods("2004-01", 24, "M", 100)), slow])
    assert [(s.name, s.kind) for s in record.sources] == [("Quarterly", kind), ("Monthly", kind)]
    assert (record.grid.label(0), record.length) == ("Jan 2001", 60)
    assert record.sources[0].widths.tolist() == [3] * 12


def test_parts_at_one_rate_are_one_source_with_nothing_twice(first):
    record = combine([first(periods(start, 14, "M", 100)) for start in ("2002-01", "2001-01")])
    (source,) = record.sources
    assert source.times.tolist() == list(range(26))
    assert (source.values == first(periods("2001-01", 26, "M", 100)).sources[0].values).all()
    assert record.notes == ("Left out: 2 values that two parts both have.",)


def test_parts_that_disagree_stay_apart(first):
    record = combine([first(periods("2001-01", 14, "M", level)) for level in (100, 101)])
    assert len({source.name for source in record.sources}) == 2
    assert "disagree at 14 times" in record.notes[0]


def test_parts_with_and_without_dates_cannot_be_joined(first):
    with pytest.raises(RecordError, match=r"has dates and .* has none"):
        combine([first(periods("2001-01", 14, "M", 100)), first("1\n4\n2\n")])


def test_a_finer_base_step_keeps_calendar_months_and_can_be_undone(first):
    monthly = first(periods("2020-01", 24, "M", 100, "sales"))
    daily = monthly.regrid("1 day")
    assert daily.sources[0].widths[:3].tolist() == [31, 29, 31]
    assert daily.to_frame().equals(monthly.to_frame())
    assert daily.regrid("1 month").sources[0].times.tolist() == list(range(24))
    with pytest.raises(RecordError, match="longer than the totals"):
        monthly.regrid("1 year")


def test_readings_that_share_a_coarser_step_are_averaged_and_counted():
    record = Record.from_arrays(np.arange(12), np.arange(12.0)).regrid(3)
    assert record.sources[0].merged == 12 - len(record.sources[0].values) > 0
    assert record.regrid(1 / 3).sources[0].values.tolist() == list(range(12))


def test_a_centred_rolling_mean_reaches_either_side(first):
    record = first(periods("2020-01", 24, "M", 100))
    source = rolling_mean(record.sources[0], 12, centred=True)
    assert source.filter == pytest.approx([1 / 24, *[1 / 12] * 11, 1 / 24])
    assert rolling_steps(source) == 12
    changed = record.with_source(0, source)
    assert (changed.grid.label(0), changed.sources[0].times[0]) == ("Jul 2019", 12)


def test_typed_weights():
    source = Record.from_arrays(np.arange(9), np.arange(9.0)).sources[0]
    assert typed_filter(source, "1/4, 1/2 0.25", centred=True).filter == (0.25, 0.5, 0.25)
    with pytest.raises(RecordError, match="not a list of weights"):
        typed_filter(source, "1/0", centred=False)


def test_seasons_are_written_so_that_they_read_back(first):
    record = first(periods("2020-01-01", 800, "D", 100))
    text = ", ".join(map(record.grid.exact_duration, record.seasons))
    assert (text, record.with_seasons(text).seasons) == ("7 days, 1 year", record.seasons)
    with pytest.raises(RecordError, match="A season lasts from 2"):
        record.with_seasons("1 day")


def test_choices_carry_over_to_a_file_that_has_grown(first):
    old = first(periods("2020-01", 24, "M", 100)).regrid("1 day")
    old = old.with_source(0, replace(old.sources[0], kind="sum", noise=2.0))
    new = carry_over(old, first(periods("2020-01", 25, "M", 100)))
    source = new.sources[0]
    assert (new.grid.step_text, source.kind, source.noise, len(source.values)) == (
        "1 day",
        "sum",
        2,
        25,
    )


@pytest.mark.parametrize("scale", [1e-6, 1.8, 1e9])
def test_resolution_follows_the_units(scale):
    exact = np.random.default_rng(0).normal(0, 3, 300)
    assert resolution_of(scale * (exact.round(1) + 32)) == pytest.approx(0.1 * scale)
    assert resolution_of(scale * exact) == 0
