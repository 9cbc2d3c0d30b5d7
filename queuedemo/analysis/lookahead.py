"""Looking ahead from one moment of a run: has it settled into a cycle, and can that ever end?

"No thread can move" would miss the tutorials' hang, whose adders never block. A run has *settled*
when every state that it can reach leads back to this one.
"""

from functools import cached_property
from typing import NamedTuple

from queuedemo.analysis.components import REST, Walk
from queuedemo.analysis.erasure import Erasure
from queuedemo.analysis.futures import Futures
from queuedemo.analysis.space import CutShort, Node, Reductions, Space
from queuedemo.engine.state import State
from queuedemo.scenario.limits import LimitReached
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import Program

_CELLS_PER_STEP = 50  # queued elements that cost as much to copy and compare as a step does


class Outlook(NamedTuple):
    lasting_waits: int = 0  # if the run has settled: the timed waits that only the clock can end
    outcome: str = ""  # hang or unfinished, if proved
    moving: frozenset[int] = frozenset()  # then, the calls that are made for ever
    is_sure: bool = True  # False if the budget ran out before `lasting_waits` was known


class _Moving(Exception):
    """Something happens that no cycle can undo."""


class Lookahead:
    def __init__(self, program: Program) -> None:
        self.program = program
        # A runner that is started again and again comes back, even from its end.
        self.may_restart = any(
            call.op.touch is Touch.START and call.in_while for call in program.calls()
        )

    @cached_property
    def erasure(self) -> Erasure:
        return Erasure(self.program)

    def look(
        self, state: State, budget: int, for_clock: bool = False, past_prints: bool = False
    ) -> Outlook:
        """`for_clock` asks only whether the clock is due. `budget` counts steps."""
        if self.progresses(state, not for_clock):
            return Outlook()
        if sum(state.queues[at].size for at in self.erasure.queues) > budget * _CELLS_PER_STEP:
            return Outlook(is_sure=False)
        # Leaving out orders could leave out the way back to this very state.
        space = Space(self.erasure, Reductions(order=False))

        def check(node: Node) -> None:
            if (
                space.steps + space.keys.cells // _CELLS_PER_STEP > budget
                or space.chance.is_incomplete
            ):
                raise CutShort
            if self.progresses(node.state, not for_clock) or (
                node.printed and not (for_clock or past_prints)
            ):
                raise _Moving

        root = space.root(state)
        space.on_progress = lambda: check(root)
        try:
            for ending in Walk(space, check).endings(root):
                is_here = ending.node is root and not space.chance.is_incomplete
                if for_clock:
                    return Outlook(ending.fewest_deadlines if is_here else 0)
                if ending.outcome != REST:
                    return Outlook(0, ending.outcome, ending.moving) if is_here else Outlook()
        except _Moving:
            return Outlook()
        except (CutShort, LimitReached):
            pass
        return Outlook(is_sure=False)

    def is_stranded(self, state: State) -> bool:
        """A hang that the code alone shows, for runs that never repeat a state: a thread that
        holds the process up waits on a queue that nobody can touch, and nobody can print."""
        waiting = {who for queue in state.queues for who in queue.waiting}
        holding_up = waiting.intersection(state.holding_up())
        return any(self._futures.strands(state, who) for who in holding_up)

    @cached_property
    def _futures(self) -> Futures:
        return Futures(self.erasure, slow=True)

    def progresses(self, state: State, count_sleepers: bool) -> bool:
        """A thread outside every `while` can never come back to where it is now."""
        code, threads = self.program.code, state.threads
        movers = (*state.ready, *state.deadlines) if count_sleepers else state.ready
        return state.over or not (
            self.may_restart or all(code[threads[who].pc].in_while for who in movers)
        )
