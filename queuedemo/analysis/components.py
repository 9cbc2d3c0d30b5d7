"""A depth-first walk that finds how runs can end: in an exit, or in a cycle with no way out.

A scheduler that is fair leaves every cycle that it can leave. So what a run can do for ever is a
strongly connected component with no edge out, found here by Tarjan's algorithm. If threads in such
a component are waiting for a deadline, it is only a rest: the clock moves, and the walk goes on.
"""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from queuedemo.analysis.space import CutShort, Node, Space
from queuedemo.engine.state import State
from queuedemo.scenario.schedule import CLOCK

REST = "rest"
_CLOSED = -1


class Ending(NamedTuple):
    outcome: str  # clean, error, hang, unfinished, or REST
    node: Node  # the first one met
    members: list[Node]

    @property
    def fewest_deadlines(self) -> int:
        """Any more than this belong to waits that end by themselves within the cycle."""
        return min(len(member.state.deadlines) for member in self.members)

    @property
    def moving(self) -> frozenset[int]:
        """The calls that are made again and again, by pc."""
        states = (member.state for member in self.members)
        return frozenset(state.threads[who].pc for state in states for who in state.ready)


def exit_outcome(state: State) -> str:
    return "error" if state.deaths else "clean"


class Walk:
    def __init__(self, space: Space, check: Callable[[Node], None]) -> None:
        """`check` sees each new node, and may raise CutShort."""
        self.space = space
        self.check = check
        self.seen: dict[Hashable, int] = {}  # a node's place in `open`, or _CLOSED
        self.open: list[Node] = []  # nodes whose component is not complete

    def _is_open(self, key: Hashable) -> bool:
        return self.seen.get(key, _CLOSED) != _CLOSED

    def endings(self, root: Node) -> Iterator[Ending]:
        if root.state.limit:
            raise CutShort(root.state.limit)
        seen, path = self.seen, [self._enter(root)]
        while path:
            node = path[-1]
            for child in node.children:
                if child.printed:
                    node.prints = True
                index = seen.get(child.key)
                if index is None:
                    path.append(self._enter(child))
                    break
                if index == _CLOSED:
                    node.leaks = True
                elif index < node.low:
                    node.low = index
            else:
                if node.low == node.index and not node.leaks:
                    ending = self._ending(node)
                    yield ending
                    if ending.outcome == REST:
                        self._move_clock(ending)
                        continue
                self._leave(path.pop(), path[-1] if path else None)

    def _enter(self, node: Node) -> Node:
        self.check(node)
        self.seen[node.key] = node.index = node.low = len(self.open)
        self.open.append(node)
        node.leaks = node.prints = node.clocked = False
        node.children = iter(()) if node.state.over else self.space.children(node, self._is_open)
        return node

    def _ending(self, node: Node) -> Ending:
        if node.state.over:
            return Ending(exit_outcome(node.state), node, [node])
        ending = Ending(REST, node, self.open[node.index :])
        if ending.fewest_deadlines and not node.clocked:
            return ending
        return ending._replace(outcome="unfinished" if node.prints else "hang")

    def _move_clock(self, rest: Ending) -> None:
        # One member will do: the threads can still go round to any other afterwards.
        member = min(rest.members, key=lambda member: len(member.state.deadlines))
        rest.node.children = self.space.after(member, CLOCK)
        rest.node.clocked = True

    def _leave(self, node: Node, parent: Node | None) -> None:
        del node.children
        if node.low == node.index:
            for member in self.open[node.index :]:
                self.seen[member.key] = _CLOSED
            del self.open[node.index :]
            if parent:
                parent.leaks = True
        elif parent:
            parent.low = min(parent.low, node.low)
            parent.leaks |= node.leaks
            parent.prints |= node.prints
            parent.clocked |= node.clocked
