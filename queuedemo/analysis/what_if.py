"""The same scenario with the session's close or the coordinator switched, really run.

Each run keeps the original's order for as long as it can. With a fresh order, a race that
happened to go the other way would look like a cure.
"""

from collections.abc import Iterator
from itertools import takewhile

from queuedemo.analysis.run import Run
from queuedemo.scenario.compiler import compile_scenario
from queuedemo.scenario.mistakes import BadInput
from queuedemo.scenario.overrides import Overrides, apply_overrides
from queuedemo.scenario.program import MAIN, Program
from queuedemo.scenario.schedule import CLOCK, Schedule

_MAX_STEPS = 50_000  # an aside must not keep the user waiting


def alternatives(run: Run) -> Iterator[tuple[str, Run]]:
    """Each option, with a run of it that has yet to be made."""
    scenario = run.program.scenario
    switches = []
    if len(run.program.threads) > 1 and (scenario.queues or scenario.variables):
        switches.append(Overrides(close_session=not scenario.close_session))
    if scenario.runners:
        switches.append(Overrides(coordinator=not scenario.coordinator))
    for switch in () if run.stopped else switches:  # half a run compares with nothing
        changed, _ = apply_overrides(scenario, switch)
        try:
            program = compile_scenario(changed)
        except BadInput:
            continue  # the closers would take it past the limit on threads
        other = Run(program, _same_order(run, program), run.seed, _MAX_STEPS)
        other.may_leave_script = True
        yield changed.changes[-1], other


def _same_order(run: Run, program: Program) -> Schedule:
    moves = run.moves[:_MAX_STEPS]
    if not run.state.is_alive(MAIN) and MAIN in moves:
        # Both options add steps to the end of main, which the rest of this order would put off.
        del moves[len(moves) - moves[::-1].index(MAIN) :]
    numbers = {thread.name: at for at, thread in enumerate(program.threads)} | {"clock": CLOCK}
    names = takewhile(numbers.__contains__, map(run.move_name, moves))
    return Schedule([numbers[name] for name in names], run.draws)
