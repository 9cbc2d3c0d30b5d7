"""The graph of a program's states: for each state, the moves worth trying and where they lead."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple, Protocol

from queuedemo.analysis.chance import telling_draws
from queuedemo.analysis.erasure import Erasure
from queuedemo.analysis.independence import Independence, Safety
from queuedemo.analysis.keys import Keys
from queuedemo.engine.state import PRINTED, SLEEPING, State
from queuedemo.engine.step import step
from queuedemo.scenario import limits
from queuedemo.scenario.program import Program
from queuedemo.scenario.schedule import CLOCK, Schedule

RANDOM_DECIDES = (
    "random() decides more than a comparison with a constant, so its draws cannot all be tried"
)
_SAMPLE_DRAWS = [0.25, 0.75]


class CutShort(Exception):
    """The search stopped before it was complete. The message says why."""


class Reductions(NamedTuple):
    erase: bool = True
    merge: bool = True
    order: bool = True


class Reader(Protocol):
    """Follows the output. Its position is part of the state."""

    start: Hashable

    def advance(self, position: Hashable, line: str) -> Hashable: ...


class Node:
    """A state, and the way to it."""

    __slots__ = (
        *("state", "key", "position", "parent", "move", "draws", "printed"),
        *("children", "index", "low", "leaks", "prints", "clocked"),
    )

    # What the walk in components.py keeps on a node.
    children: Iterator["Node"]
    index: int
    low: int
    leaks: bool
    prints: bool
    clocked: bool

    def __init__(
        self, state: State, parent: "Node | None", move: int, draws: tuple[float, ...]
    ) -> None:
        self.state = state
        self.parent = parent
        self.move = move
        self.draws = draws
        self.printed = False  # by the move that led here
        self.position: Hashable = parent and parent.position
        self.key: tuple[Hashable, ...] = ()

    def path(self) -> list["Node"]:
        """From the first node to this one."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes[::-1]

    def schedule(self) -> Schedule:
        nodes = self.path()[1:]
        return Schedule(
            [node.move for node in nodes], [draw for node in nodes for draw in node.draws]
        )


class Space:
    def __init__(
        self,
        program: Program | Erasure,
        reductions: Reductions = Reductions(),  # noqa: B008
        reader: Reader | None = None,
        slow: bool = False,
    ) -> None:
        """With `slow`, a sleep can end while other threads still have work to do."""
        if not isinstance(program, Erasure):
            program = Erasure(
                program, keep_prints=reader is not None, keep_all=not reductions.erase
            )
        self.erasure = program
        self.keys = Keys(self.erasure, reductions.merge)
        self.independence = Independence(self.erasure, slow) if reductions.order else None
        self.reader = reader
        self.slow = slow
        self.doubt = ""  # why even a finished search of this space proves nothing
        self.steps = 0
        self.on_progress: Callable[[], None] = limits.check_memory
        self._plans: dict[Hashable, dict[int, Safety]] = {}
        self._draws: dict[int, list[float] | None] = {}
        self._script: list[int] = []  # which option each draw of this step takes
        self._asked: list[tuple[float, int]] = []  # each draw made, and how many options it had
        self._pc = 0

    def root(self, state: State, position: Hashable = None) -> Node:
        """The node for a moment of a real run. A `position` already includes its output."""
        node = Node(self.erasure.state(state), None, CLOCK, ())
        node.position = self.reader.start if self.reader and position is None else position
        return self._named(node, read=position is None)

    def children(self, node: Node, is_open: Callable[[Hashable], bool]) -> Iterator[Node]:
        """`is_open` says whether a key may lie on a cycle with this node."""
        state = node.state
        moves = self.moves(state)
        if self.independence and len(moves) > 1:
            for child in self._safe_children(node, moves, self.independence):
                # A thread that only goes round a cycle must not starve all the others.
                if not is_open(child.key):
                    return iter((child,))
        return (child for move in moves for child in self.after(node, move))

    def moves(self, state: State) -> list[int]:
        moves, threads = state.ready, state.threads
        if self.keys.merge_threads and len(moves) > 1:
            twins: dict[int, int] = {}
            for who in moves:
                twins.setdefault(threads[who].key, who)
            moves = list(twins.values())
        if self.slow and any(threads[who].status is SLEEPING for who in state.deadlines):
            return [CLOCK, *moves]
        return moves

    def _safe_children(
        self, node: Node, moves: list[int], independence: Independence
    ) -> Iterator[Node]:
        state, places = node.state, self.keys.places
        situation = (
            tuple([places[name] for name in node.key[0]]),  # type: ignore[attr-defined]
            node.key[1:4],
            tuple([queue.closed_by is None for queue in state.queues]),
            tuple(state.joins.values()),
        )
        if (plan := self._plans.get(situation)) is None:
            plan = self._plans[situation] = independence.safe_steps(state)
        for move in moves:
            safety = _waking(state) if move == CLOCK else plan.get(state.threads[move].pc)
            if safety is not None:
                child = self.follow(node, move)
                is_certain = not self._asked or all(count == 1 for _, count in self._asked)
                if is_certain and independence.hides_nothing(child.state.events, safety):
                    yield child

    def after(self, node: Node, move: int) -> Iterator[Node]:
        """Where a move can lead: one node for each way that its draws can fall."""
        script: list[int] = []
        while True:
            child = self.follow(node, move, script)
            counts = [count for _, count in self._asked]
            yield child
            script += [0] * (len(counts) - len(script))
            while script and script[-1] + 1 == counts[len(script) - 1]:
                script.pop()
            if not script:
                return
            script[-1] += 1

    def follow(self, node: Node, move: int, script: list[int] | None = None) -> Node:
        self.steps += 1
        if not self.steps & 0x3FFF:
            self.on_progress()
        state = node.state.copy()
        self._script, self._asked, self._pc = script or [], [], state.threads[move].pc
        step(state, move, self._draw)
        if state.limit:
            raise CutShort(state.limit)
        draws = tuple([draw for draw, _ in self._asked]) if self._asked else ()
        return self._named(Node(state, node, move, draws))

    def _draw(self, count: int) -> float:
        turn = len(self._asked)
        option = self._script[turn] if turn < len(self._script) else 0
        if count:
            draw = round((option + 0.5) / count, len(str(count)) + 1)
        else:
            draws = self._draws_of_random()
            draw, count = draws[option], len(draws)
        self._asked.append((draw, count))
        return draw

    def _draws_of_random(self) -> list[float]:
        if self._pc not in self._draws:
            self._draws[self._pc] = telling_draws(self.erasure, self._pc)
        if self._draws[self._pc] is None:
            self.doubt = RANDOM_DECIDES
        return self._draws[self._pc] or _SAMPLE_DRAWS

    def _named(self, node: Node, read: bool = True) -> Node:
        for event in node.state.events if read else ():
            if event.kind is PRINTED:
                node.printed = True
                if self.reader:
                    node.position = self.reader.advance(node.position, event.value)
        node.key = self.keys.of(node.state)
        if self.reader:
            node.key += (node.position,)
        return node


def _waking(state: State) -> Safety | None:
    """Where threads may be slow, waking a sleeper at once loses nothing: it can still dawdle."""
    first = min(state.deadlines.values())
    due = [who for who, when in state.deadlines.items() if when == first]
    is_sleep = all(state.threads[who].status is SLEEPING for who in due)
    return Safety(daemons=True, watched=False) if is_sleep else None
