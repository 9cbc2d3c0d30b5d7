"""Throughput over a grid of thread counts and capacities."""

from typing import NamedTuple

import numpy as np

from queuedemo.analysis.meter import Meter
from queuedemo.analysis.run import Run
from queuedemo.scenario.compiler import compile_scenario
from queuedemo.scenario.mistakes import Mistake
from queuedemo.scenario.model import Scenario
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.overrides import Overrides, Setting, apply_overrides
from queuedemo.scenario.program import Program

SEEDS = 5
WORTHWHILE = 1.05  # a smaller gain is not called help

_TAKES_NO_TIME = Mistake(
    "this scenario takes no time, so it has no rate to measure",
    "Add sleep(seconds) where it reads and where it trains, as the slow-disk lesson does.",
)


class Cell(NamedTuple):
    threads: int
    capacity: int
    outcome: str
    items_per_second: float | None = None
    main_waiting: float | None = None
    spread: float | None = None  # the rate's standard deviation over the seeds
    runs: int = 1


def sweep(program: Program, threads: list[Setting], capacities: list[Setting]) -> list[list[Cell]]:
    """A row for each thread count. An empty list leaves the scenario's own value."""
    scenario = program.scenario
    if not program.has(Touch.SLEEP):
        raise _TAKES_NO_TIME
    if not program.main_inputs:
        raise Mistake(
            "main never dequeues, so there is no rate to measure", "Let main take the items."
        )
    return [
        [_cell(scenario, row, column) for column in _each(capacities)] for row in _each(threads)
    ]


def _each(settings: list[Setting]) -> list[tuple[Setting, ...]]:
    return [(setting,) for setting in settings] or [()]


def _cell(scenario: Scenario, threads: tuple[Setting, ...], capacity: tuple[Setting, ...]) -> Cell:
    scenario, _ = apply_overrides(scenario, Overrides(capacity, threads))
    program = compile_scenario(scenario)
    own_threads = [runner.threads_per_op for runner in scenario.runners] + [
        thread.copies for thread in scenario.threads
    ]
    cell = Cell(
        threads[0].value if threads else next(iter(own_threads), 1),
        capacity[0].value if capacity else scenario.queues[0].capacity,
        "clean",
    )
    readings = []
    for seed in range(SEEDS if program.is_random else 1):
        meter = Meter(program)
        run = meter.watch(Run(program, seed=seed)).finish()
        if run.outcome != "clean":
            return cell._replace(outcome=run.outcome)
        if (reading := meter.reading(run.steps)) is None:
            raise _TAKES_NO_TIME
        readings.append((reading.items_per_second, reading.main_waiting))
    rates, waiting = np.transpose(readings)
    spread = float(np.std(rates, ddof=1)) if len(rates) > 1 else None
    return cell._replace(
        items_per_second=float(rates.mean()),
        main_waiting=float(waiting.mean()),
        spread=spread,
        runs=len(rates),
    )


def enough(cells: list[Cell]) -> tuple[Cell, bool] | None:
    """The first cell, of some in rising order, that no later one beats by much, and whether it is
    the last that has a rate. None unless two have."""
    rated = [(cell, cell.items_per_second) for cell in cells if cell.items_per_second is not None]
    if len(rated) < 2:
        return None
    best = max(rate for _, rate in rated)
    first = next(cell for cell, rate in rated if rate * WORTHWHILE >= best)
    return first, first is rated[-1][0]
