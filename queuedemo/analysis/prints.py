"""Can the output begin with these lines? A search for one run, or a proof that there is none."""

from queuedemo.analysis.counters import has_passed, printed_counter
from queuedemo.analysis.lookahead import Lookahead
from queuedemo.analysis.patterns import GAP, Pattern, as_number
from queuedemo.analysis.search import Answer, Progress, Search, best_first
from queuedemo.analysis.space import Node, Space
from queuedemo.analysis.witnesses import tidy_schedule
from queuedemo.engine.state import State
from queuedemo.engine.step import begin
from queuedemo.scenario.program import Program

_LOOKAHEAD = 2000


def find_prints(
    program: Program,
    lines: list[str],
    max_states: int,
    progress: Progress | None = None,
    slow: bool = False,
) -> Answer:
    pattern = Pattern([*lines, GAP], by_value=True)
    space = Space(program, reader=pattern, slow=slow)
    search, lookahead = Search(space, max_states, progress), Lookahead(program)
    counter, numbers = printed_counter(program), [as_number(line) for line in lines]

    def distance(node: Node) -> tuple[float, ...] | None:
        matched = pattern.matched(node.position)
        if matched < 0:
            return None
        wanted = [number for number in numbers[matched:] if number is not None]
        if counter is None or not wanted:
            return (-matched,)
        if has_passed(node.state, counter, wanted):
            return None
        return -matched, abs(wanted[0] - float(node.state.variables[counter]))

    def has_settled(state: State) -> bool:
        outlook = lookahead.look(state, _LOOKAHEAD, for_clock=True) if state.ready else None
        if outlook and not outlook.is_sure:
            search.doubt = "it could not tell when the clock moves"
        return outlook is None or outlook.lasting_waits == len(state.deadlines)

    root = space.root(begin(program))
    goal = best_first(
        search, root, distance, lambda node: pattern.accepts(node.position), has_settled
    )
    schedule = tidy_schedule(space, goal) if goal else None
    return Answer(schedule, search.states, search.cut_short, search.interrupted)
