"""Searching for one thing: a run whose output begins so, or the way to a challenge's goal."""

import heapq
from collections.abc import Callable, Hashable, Iterator
from itertools import count
from typing import NamedTuple

from queuedemo.analysis.components import Ending, exit_outcome
from queuedemo.analysis.counters import has_passed, printed_counter
from queuedemo.analysis.explore import Progress, Search
from queuedemo.analysis.lookahead import Lookahead
from queuedemo.analysis.patterns import GAP, Pattern, as_number
from queuedemo.analysis.space import Node, Reductions, Space
from queuedemo.analysis.witnesses import tidy_schedule
from queuedemo.engine.state import State
from queuedemo.engine.step import begin
from queuedemo.scenario.model import Expectation
from queuedemo.scenario.program import Program
from queuedemo.scenario.schedule import CLOCK, Schedule

_LOOKAHEAD = 2000


class Answer(NamedTuple):
    schedule: Schedule | None
    states: int
    cut_short: str = ""
    interrupted: bool = False

    @property
    def possible(self) -> bool | None:
        if self.schedule is not None:
            return True
        return None if self.cut_short else False


def _best_first(
    search: Search,
    root: Node,
    distance: Callable[[Node], tuple[float, ...] | None],
    is_goal: Callable[[Node], bool],
    clock_may_move: Callable[[State], bool],
) -> Node | None:
    """Nearest first, and among equals shortest first. A distance of None drops a node."""
    space, seen, order = search.space, {root.key}, count()

    def goals() -> Iterator[Ending]:
        frontier: list[tuple[tuple[float, ...], int, int, Node]] = [((), 0, 0, root)]
        search.count()
        if is_goal(root):
            yield Ending("", root, [])
        while frontier:
            _, depth, _, node = heapq.heappop(frontier)
            if node.state.over:
                continue
            children = [space.children(node, seen.__contains__)]
            if node.state.deadlines and clock_may_move(node.state):
                children.append(space.after(node, CLOCK))
            for child in (child for some in children for child in some):
                if child.key not in seen:
                    search.count()
                    seen.add(child.key)
                    if is_goal(child):
                        yield Ending("", child, [])
                    if (away := distance(child)) is not None:
                        heapq.heappush(frontier, (away, depth + 1, next(order), child))

    return next((ending.node for ending in search.guarded(goals())), None)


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
    goal = _best_first(
        search, root, distance, lambda node: pattern.accepts(node.position), has_settled
    )
    schedule = tidy_schedule(space, goal) if goal else None
    return Answer(schedule, search.states, search.cut_short, search.interrupted)


class Goal:
    """A challenge's goal. The student may move any thread, and the clock at any time."""

    def __init__(self, program: Program, target: Expectation) -> None:
        self.target = target
        self.pattern = Pattern((GAP,) if target.printed is None else target.printed)
        self.lookahead = Lookahead(program)
        # Every order counts here: the shortest way is the par.
        reader = None if target.printed is None else self.pattern
        self.space = Space(program, Reductions(order=False), reader)

    def is_reached(self, outcome: str, printed: list[str]) -> bool:
        is_outcome = not self.target.outcomes or outcome in self.target.outcomes
        return is_outcome and self.pattern.accepts(self.pattern.read(printed))

    def shortest_way(self, state: State, printed: list[str], max_states: int) -> Answer:
        self.space.steps = self.space.keys.cells = 0
        search = Search(self.space, max_states)
        root = self.space.root(state, self.pattern.read(printed))
        goal = _best_first(search, root, self._distance, self._is_goal, lambda _: True)
        if search.interrupted:
            raise KeyboardInterrupt
        return Answer(goal.schedule() if goal else None, search.states, search.cut_short)

    def _distance(self, node: Node) -> tuple[float, ...] | None:
        position: Hashable = node.position
        return () if position else None

    def _is_goal(self, node: Node) -> bool:
        if not self.pattern.accepts(node.position):
            return False
        if not (outcomes := self.target.outcomes):
            return True
        if node.state.over:
            return exit_outcome(node.state) in outcomes
        return "hang" in outcomes and self.lookahead.look(node.state, 200).outcome == "hang"
