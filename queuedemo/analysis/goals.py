"""A challenge's goal: whether it is reached, and the shortest way to it."""

from collections.abc import Hashable

from queuedemo.analysis.components import exit_outcome
from queuedemo.analysis.lookahead import Lookahead
from queuedemo.analysis.patterns import GAP, Pattern
from queuedemo.analysis.search import Answer, Search, best_first
from queuedemo.analysis.space import Node, Reductions, Space
from queuedemo.engine.state import State
from queuedemo.scenario.model import Expectation
from queuedemo.scenario.program import Program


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
        search = Search(self.space, max_states)
        root = self.space.root(state, self.pattern.read(printed))
        goal = best_first(search, root, self._distance, self._is_goal, lambda _: True)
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
