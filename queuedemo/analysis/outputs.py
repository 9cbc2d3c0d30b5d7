"""The different things that a program can print. A race that exits cleanly is still a race."""

from typing import NamedTuple

from queuedemo.analysis.explore import sample_runs
from queuedemo.analysis.patterns import Transcript
from queuedemo.analysis.run import Run
from queuedemo.analysis.search import Search
from queuedemo.analysis.space import Node, Space
from queuedemo.analysis.witnesses import tidy_schedule
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import Program
from queuedemo.scenario.schedule import Schedule

MOST_OUTPUTS = 10
_OUTPUT_STATES = 20_000


class Output(NamedTuple):
    printed: tuple[str, ...]
    schedule: Schedule
    seed: int | None = None  # if a seed alone replays it


class Outputs(NamedTuple):
    found: list[Output]
    more: bool  # more than these were found
    complete: bool


def find_outputs(program: Program, exhaustive: bool = True) -> Outputs:
    """The different things that whole runs print. Both its halves are bounded."""
    if not program.has(Touch.PRINT):
        return Outputs([], more=False, complete=True)
    # A few seeded runs show a wide race at once, even one with no end of values to search.
    found = _sample_outputs(program)
    complete = False
    if exhaustive and len(found) <= MOST_OUTPUTS:
        search = Search(Space(program, reader=Transcript()), _OUTPUT_STATES)
        ends: dict[object, Node] = {}
        for ending in search.endings():
            ends.setdefault(ending.node.position, ending.node)
            if len(ends) > MOST_OUTPUTS:
                break
        if search.interrupted:
            raise KeyboardInterrupt
        complete = not search.cut_short and len(ends) <= MOST_OUTPUTS
        for node in ends.values():
            schedule = tidy_schedule(search.space, node)
            printed = tuple(Run(program, schedule).finish().printed)
            found[printed] = Output(printed, schedule)
    outputs = sorted(found.values(), key=lambda output: (len(output.printed), output.printed))
    return Outputs(outputs[:MOST_OUTPUTS], len(outputs) > MOST_OUTPUTS, complete)


def _sample_outputs(program: Program) -> dict[tuple[str, ...], Output]:
    found: dict[tuple[str, ...], Output] = {}
    for run in sample_runs(program):
        found.setdefault(tuple(run.printed), Output(tuple(run.printed), run.schedule, run.seed))
        is_narrow = run.seed >= 2 and len(found) == 1  # a rare race is the search's job
        if len(found) > MOST_OUTPUTS or is_narrow:
            break
    return found
