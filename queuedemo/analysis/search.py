"""Walking a space within limits: whole, or best first towards one goal."""

import heapq
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from queuedemo.analysis.components import REST, Ending, Walk
from queuedemo.analysis.space import CutShort, Node, Space
from queuedemo.engine.state import State
from queuedemo.engine.step import begin
from queuedemo.scenario import limits
from queuedemo.scenario.schedule import CLOCK, Schedule

_RANDOM_DECIDES = "random() sets a length of time or a value, and not every draw can be tried"
_STATES_IN_DOUBT = 10_000  # more would prove no more
_STEPS_PER_STATE = 10
_CELLS_PER_STATE = 200

Progress = Callable[[int], None]  # is told the number of states so far


class Search:
    """A walk with limits. After `endings` is used up, `cut_short` says why it proves nothing."""

    def __init__(self, space: Space, max_states: int, progress: Progress | None = None) -> None:
        self.space = space
        self.max_states = max_states
        self.progress = progress
        self.states = 0
        self._steps_before, space.keys.cells = space.steps, 0  # a space may be searched again
        self.doubt = ""  # why even finishing would prove nothing
        self.cut_short = ""
        self.interrupted = False

    def count(self, node: Node | None = None) -> None:
        if self.space.chance.is_incomplete:
            self.doubt = _RANDOM_DECIDES
        if self.states >= self.max_states:
            raise CutShort(f"it reached the limit of {self.max_states:,} states")
        if self.doubt and self.states >= _STATES_IN_DOUBT:
            raise CutShort(self.doubt)
        if self.space.keys.cells > self.max_states * _CELLS_PER_STATE:
            raise CutShort("its queues hold too many values that matter")
        self.states += 1

    def _now_and_then(self) -> None:
        if self.space.steps - self._steps_before > self.max_states * _STEPS_PER_STATE:
            raise CutShort("there are too many moves and draws to try")
        if self.space.steps > 50_000:  # a short search need not pay for importing psutil
            limits.check_memory()
        if self.progress:
            self.progress(self.states)

    def guarded(self, findings: Iterator[Ending]) -> Iterator[Ending]:
        self.space.on_progress = self._now_and_then
        try:
            yield from findings
            self.cut_short = _RANDOM_DECIDES if self.space.chance.is_incomplete else self.doubt
        except (CutShort, limits.LimitReached) as reason:
            self.cut_short = str(reason)
        except KeyboardInterrupt:
            self.cut_short, self.interrupted = "it was interrupted", True

    def endings(self) -> Iterator[Ending]:
        root = self.space.root(begin(self.space.erasure.original))
        endings = self.guarded(Walk(self.space, self.count).endings(root))
        return (ending for ending in endings if ending.outcome != REST)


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


def best_first(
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
