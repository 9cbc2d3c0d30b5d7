import json

import click

from queuedemo.analysis.sweep import sweep
from queuedemo.cli import options
from queuedemo.scenario.mistakes import Mistake
from queuedemo.scenario.overrides import Overrides, Setting
from queuedemo.view.output import Output
from queuedemo.view.sweep_table import sweep_lines

_MOST_CELLS = 400


@click.command("sweep")
@options.scenario_argument
@click.option(
    "--threads",
    type=options.Settings(*options.THREADS, several=True),
    help="The thread counts to try.  [default: 1,2,4]",
)
@click.option(
    "--capacity",
    type=options.Settings(*options.CAPACITY, several=True),
    help="The capacities to try.  [default: its own]",
)
@options.switch_options
@options.json_option
def command(
    scenario: str,
    threads: list[Setting] | None,
    capacity: list[Setting] | None,
    coordinator: bool | None,
    close_session: bool | None,
    as_json: bool,
) -> None:
    """Measure throughput over thread counts and capacities."""
    threads, capacity = threads or [], capacity or []
    if len(threads) * len(capacity) > _MOST_CELLS:
        raise Mistake(f"a sweep may have at most {_MOST_CELLS} cells", "List fewer values.")
    # The first cell's settings are loaded too, so that one with nothing to apply to says so.
    first = Overrides(tuple(capacity[:1]), tuple(threads[:1]), coordinator, close_session)
    program = options.choose(scenario, first).program
    if not program.scenario.runners:
        threads = [setting for setting in threads if setting.name]
    elif not threads:
        threads = [Setting(count) for count in (1, 2, 4)]
    grid = sweep(program, threads, capacity)
    if as_json:
        click.echo(json.dumps({"cells": [cell._asdict() for row in grid for cell in row]}))
    else:
        Output().write(sweep_lines(scenario, grid))
