"""Lengths of time on a grid: the grid that advice starts from, whole steps, and usual names."""

from functools import lru_cache
from math import isclose

from engine.records.grid import Grid
from engine.records.placing import stamps_for
from engine.records.record import Record
from engine.records.steps import common_grid, natural_step
from engine.records.zones import DAY
from engine.sampling.schedules import USUAL


@lru_cache(maxsize=1)
def own_grid(record: Record) -> Grid:
    """The record's grid, or that of its stamps if it has been refined past what they need."""
    grid = record.grid
    if any(source.interval < 2 or source.kind == "filter" for source in record.sources):
        return grid
    steps = [natural_step(stamps_for(source, grid), grid) for source in record.sources]
    natural = common_grid(steps, grid)
    return natural if steps_per_step(natural, grid) > 1.4 else grid


def steps_per_step(grid: Grid, other: Grid) -> float:
    """How many steps of the other grid make one of this."""
    return grid.seconds / other.seconds if grid.dated else grid.step / other.step


def same_step(grid: Grid, other: Grid) -> bool:
    return grid.clock == other.clock and isclose(grid.step, other.step)


def on_grid(record: Record, grid: Grid) -> Record:
    return record if same_step(record.grid, grid) else record.regrid(grid.step_text)


@lru_cache(maxsize=8)
def usual_lengths(grid: Grid) -> dict[str, float]:
    """The steps in each length of time that people sample at, shortest first."""
    return {name: grid.parse_duration(name) for name in USUAL} if grid.dated else {}


def is_whole(steps: float) -> bool:
    """A month of 30 days passes; a week of a quarter month does not."""
    return abs(round(steps) / steps - 1) <= 0.03


def rounded(grid: Grid, steps: float) -> int:
    """Whole steps. Months all get one length, so that they still line up."""
    month = usual_lengths(grid).get("1 month")
    if month and is_whole(month) and isclose(steps / month, round(steps / month)):
        # 30 whole days, so that monthly samples keep their time of day.
        return round(steps / month) * round(30 * DAY / grid.seconds if month > 31 else month)
    return round(steps)


def calendar_steps(grid: Grid, steps: int) -> float:
    """The inverse of `rounded`: the mean length of the calendar months that the steps stand for."""
    month = usual_lengths(grid).get("1 month")
    if month and is_whole(month) and not steps % rounded(grid, month):
        return steps // rounded(grid, month) * month
    return steps


def name_of(grid: Grid, steps: float) -> str:
    """Steps in words, by their usual name if they have one: "1 month" for 30 days."""
    if grid.clock == "month" and isclose(steps * grid.step, 0.5):
        return "0.5 months"
    if grid.clock != "business day" or steps * grid.step >= 5:
        for name, length in usual_lengths(grid).items():
            near = abs(steps / length - 1) < 0.04
            if near and (isclose(steps, length) or steps == rounded(grid, length)):
                return name
        month, length = usual_lengths(grid).get("1 month"), calendar_steps(grid, round(steps) or 1)
        if month and steps == round(steps) != length:
            return Grid("month").duration(round(length / month))
    return grid.duration(steps)


def typed_name(grid: Grid, steps: float) -> str:
    """The name as it would be typed in a list."""
    return name_of(grid, steps).replace(",", "")
