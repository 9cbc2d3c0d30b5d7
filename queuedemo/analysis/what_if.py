"""The same scenario with the session's close or the coordinator switched, really run."""

from collections.abc import Iterator

from queuedemo.analysis.run import Run
from queuedemo.scenario.compiler import compile_scenario
from queuedemo.scenario.mistakes import BadInput
from queuedemo.scenario.overrides import Overrides, apply_overrides
from queuedemo.scenario.program import Program

_MAX_STEPS = 50_000  # an aside must not keep the user waiting


def alternatives(program: Program, seed: int) -> Iterator[tuple[str, Run]]:
    """Each option, and the run (not yet made) that adding it to the command would give."""
    scenario = program.scenario
    switches = []
    if len(program.threads) > 1 and (scenario.queues or scenario.variables):
        switches.append(Overrides(close_session=not scenario.close_session))
    if scenario.runners:
        switches.append(Overrides(coordinator=not scenario.coordinator))
    for switch in switches:
        changed, _ = apply_overrides(scenario, switch)
        try:
            yield changed.changes[-1], Run(compile_scenario(changed), None, seed, _MAX_STEPS)
        except BadInput:
            continue  # the closers would take it past the limit on threads
