"""The graph of a program's states: for each state, the moves worth trying and where they lead."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple, Protocol

from queuedemo.analysis.chance import Chance
from queuedemo.analysis.erasure import Erasure, Keep
from queuedemo.analysis.independence import Independence
from queuedemo.analysis.keys import Crowd, Keys
from queuedemo.analysis.room import Room
from queuedemo.engine.state import PRINTED, SLEEPING, Event, State
from queuedemo.engine.step import step
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import Program
from queuedemo.scenario.schedule import CLOCK, Schedule

_REPORT_GAP = 4096
_DRAW_COST = 5  # one batch from a shuffle queue can fall in countless ways, all to one state


class CutShort(Exception):
    """The search stopped before it was complete. The message says why."""


class Reductions(NamedTuple):
    erase: bool = True  # values that decide nothing: see erasure.py
    merge: bool = True  # identical threads: see keys.py
    order: bool = True  # independent steps in one order: see independence.py
    room: bool = False  # in queues that only fill: see room.py. Its paths may not be real.


class Reader(Protocol):
    """Follows the output. Its position is part of the state."""

    start: Hashable
    needs: Keep

    def advance(self, position: Hashable, line: str) -> Hashable: ...


class Node:
    """A state, and the way to it."""

    __slots__ = (
        *("state", "crowd", "key", "position", "parent", "move", "draws", "printed", "is_real"),
        *("children", "index", "low", "leaks", "prints", "clocked"),
    )

    crowd: Crowd
    key: tuple[Hashable, ...]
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
        self.is_real: bool = parent is None or parent.is_real  # no room was blurred on the way
        self.position: Hashable = parent and parent.position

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
            keep = reader.needs if reader else Keep.NOTHING
            program = Erasure(program, keep if reductions.erase else Keep.ALL)
        self.erasure = program
        self.room = Room(program.program) if reductions.room else None
        self.keys = Keys(program, reductions.merge, self.room)
        self.independence = Independence(program, slow) if reductions.order else None
        self.chance = Chance(program)
        self.reader = reader
        self.slow = slow
        self.steps = 0  # a measure of the work done
        self._report_at = _REPORT_GAP
        self.on_progress: Callable[[], None] | None = None  # called now and then

    def root(self, state: State, position: Hashable = None) -> Node:
        """The node for a moment of a real run, whose output has led the reader to `position`."""
        node = Node(self.erasure.adopt(state.copy()), None, CLOCK, ())
        node.position = self.reader.start if self.reader and position is None else position
        return self._named(node)

    def children(self, node: Node, is_open: Callable[[Hashable], bool]) -> Iterator[Node]:
        """`is_open` says whether a key may lie on a cycle with this node."""
        moves = self._moves(node.state)
        if self.independence and len(moves) > 1:
            for move, safety in self.independence.safe_moves(node.state, node.crowd.places, moves):
                child = self.follow(node, move)
                # A thread that only goes round a cycle must not starve all the others.
                if not (
                    self.chance.had_a_choice or is_open(child.key)
                ) and self.independence.hides_nothing(child.state, safety):
                    return iter((child,))
        return self.after(node, *moves)

    def _moves(self, state: State) -> list[int]:
        moves, threads = state.ready, state.threads
        if self.keys.merge_threads and len(moves) > 1:
            twins: dict[int, int] = {}
            for who in moves:
                twins.setdefault(threads[who].key, who)
            moves = list(twins.values())
        if self.slow and any(threads[who].status is SLEEPING for who in state.deadlines):
            return [CLOCK, *moves]
        return moves

    def after(self, node: Node, *moves: int) -> Iterator[Node]:
        """Where moves can lead: one node for each way that their draws can fall."""
        for move in moves:
            script: list[int] | None = []
            while script is not None:
                child = self.follow(node, move, script)
                script = self.chance.next_script() if self.chance.had_a_choice else None
                yield child

    def follow(self, node: Node, move: int, script: list[int] | None = None) -> Node:
        if self.steps >= self._report_at and self.on_progress:
            self._report_at = self.steps + _REPORT_GAP
            self.on_progress()
        state, chance = node.state.copy(), self.chance
        pc = state.threads[move].pc
        chance.begin(pc, script or [])
        is_blurred = False
        if self.room and move != CLOCK:
            call = state.program.call_at(pc)
            if not node.crowd.looks_at >> call.subject & 1 and call.op.touch is Touch.PUT:
                is_blurred = self.room.blur(state, call, chance.choose)
        events = step(state, move, chance.draw)
        self.steps += 1 + _DRAW_COST * len(chance.draws)
        if state.limit:
            raise CutShort(state.limit)
        child = Node(state, node, move, chance.draws)
        child.is_real &= not is_blurred
        self._read(child, events)
        return self._named(child)

    def replay(self, node: Node, pick: Callable[[State], int | None]) -> Node | None:
        """Make the moves that `pick` gives, naming only the last state. None if one draws."""
        end = Node(node.state.copy(), node, CLOCK, ())
        while (move := pick(end.state)) is not None:
            self.steps += 1
            self.chance.begin(end.state.threads[move].pc, [])
            self._read(end, step(end.state, move, self.chance.draw))
            if self.chance.draws or end.state.limit:
                return None
        return self._named(end)

    def _read(self, node: Node, events: list[Event]) -> None:
        for event in events:
            if event.kind is PRINTED:
                node.printed = True
                if self.reader:
                    node.position = self.reader.advance(node.position, event.value)

    def _named(self, node: Node) -> Node:
        node.crowd, node.key = self.keys.of(node.state)
        if self.reader:
            node.key += (node.position,)
        return node
