"""What threads may yet do while one thread stands still, read off their code.

It leaves out what cannot happen yet: a closer cannot get past `wait_for_stop` if only the thread
that stands still can ask for a stop. Everything else is taken to be possible.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from queuedemo.analysis.erasure import Erasure
from queuedemo.engine.queues import construction_error
from queuedemo.engine.state import SLEEPING, State, Thread
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, NOWHERE, Branch, Call
from queuedemo.scenario.trees import Const, Local

Use = tuple[Touch, int]  # what is done, and to which queue, variable or runner op

_CHANGES = (Touch.PUT, Touch.TAKE, Touch.CLOSE)
JOINED: Use = (Touch.JOIN_ALL, 1)  # not only arriving at coord.join(), but getting through it


class Facts(NamedTuple):
    """Flags that never go back once they are set."""

    stopped: bool
    session_open: bool
    closed: tuple[bool, ...]


def facts_of(state: State) -> tuple[bool, bool, tuple[bool, ...]]:
    """The fields of Facts, as a plain tuple, which is quicker to make."""
    closed = tuple([queue.closed_by is not None for queue in state.queues])
    return state.coordinator.stopped_by is not None, state.session_open, closed


def use_of(call: Call) -> Use:
    has_subject = call.op.owner in ("queue", "variable") or call.op.internal
    return call.op.touch, call.subject if has_subject else 0


def has_timeout(call: Call) -> bool:
    if call.op.touch not in (Touch.PUT, Touch.TAKE):
        return False
    timeout = call.trees[-1]
    return not isinstance(timeout, Const) or timeout.value is not None


class Futures:
    def __init__(self, erasure: Erasure, slow: bool) -> None:
        """With `slow`, time can pass while the one thread stands still."""
        self.erasure = erasure
        self.program = erasure.program
        self.slow = slow
        self.links: dict[int, set[int]] = {}  # the variables that using a queue may read
        for call in erasure.original.calls():
            if call.links and call.subject in erasure.queues:
                self.links.setdefault(call.subject, set()).update(
                    link.variable for link in call.links
                )
        self.futures: dict[Hashable, set[Use]] = {}

    def of(self, state: State, others: Iterable[Thread], who: int) -> set[Use]:
        """All that `others` may do while `who` stands still."""
        awake = frozenset(other.pc for other in others if self.slow or other.status is not SLEEPING)
        return self._future(awake, self._awaited(state, who), Facts(*facts_of(state)))

    def strands(self, state: State, who: int) -> bool:
        """Whether a thread that waits on a queue is left there, in silence, whatever others do."""
        number = self.program.call_at(state.threads[who].pc).subject
        stuck = state.queues[number].waiting
        alive = filter(state.is_alive, range(len(state.threads)))
        future = self.of(
            state, (state.threads[other] for other in alive if other not in stuck), who
        )
        hopes = [(Touch.PRINT, 0), (Touch.CLOSE_SESSION, 0), *((use, number) for use in _CHANGES)]
        return state.deadlines.keys().isdisjoint(stuck) and future.isdisjoint(hopes)

    def _awaited(self, state: State, who: int) -> int:
        """The thread's group, if no join for it can finish while the thread stands still."""
        group = self.program.threads[who].group
        is_awaited = who != MAIN and all(group in groups for groups in state.joins.values())
        return group if is_awaited else NOWHERE

    def _future(self, pcs: frozenset[int], awaited: int, facts: Facts) -> set[Use]:
        key = pcs, awaited, facts
        if key not in self.futures:
            uses: set[Use] = set()
            while (found := self._walk(pcs, awaited, facts, uses)) != uses:
                uses = found  # each thing found may open the way to more
            self.futures[key] = uses
        return self.futures[key]

    def _walk(
        self, starts: frozenset[int], awaited: int, facts: Facts, known: set[Use]
    ) -> set[Use]:
        program, uses = self.program, set(known)
        may_stop = facts.stopped or (Touch.ASK_STOP, 0) in known
        pending, seen = list(starts), {NOWHERE}
        while pending:
            if (pc := pending.pop()) in seen:
                continue
            seen.add(pc)
            instruction, ways = program.code[pc], program.after(pc)
            can_raise = any(self.erasure.risks[pc])
            if isinstance(instruction, Call):
                uses |= self._uses(instruction)
                if not self._can_pass(instruction, awaited, may_stop):
                    ways = ()
                elif instruction.op.touch is Touch.JOIN_ALL:
                    uses.add(JOINED)
                    can_raise = True
                if instruction.op.touch is Touch.START:
                    pending += [routine.pcs.start for routine in program.routines[MAIN + 1 :]]
                can_raise = can_raise or self._can_fail(instruction, facts, known)
            elif self._tests_stop_flag(pc) and facts.stopped == may_stop:
                ways = (instruction.target if may_stop == instruction.when else pc + 1,)
            pending += (*ways, instruction.handler) if can_raise else ways
        return uses

    def _tests_stop_flag(self, pc: int) -> bool:
        """Whether `pc` branches on what `coord.should_stop()` has just returned."""
        call, branch = self.program.code[pc - 1], self.program.code[pc]
        if not (isinstance(call, Call) and isinstance(branch, Branch)):
            return False
        condition = branch.trees[0]
        is_result = isinstance(condition, Local) and condition.slot == call.slot
        return is_result and call.op.touch is Touch.SEE_STOP

    def _uses(self, call: Call) -> set[Use]:
        links = self.links.get(call.subject, ()) if call.op.owner == "queue" else ()
        return {use_of(call), *((Touch.READ, variable) for variable in links)}

    def _can_pass(self, call: Call, awaited: int, may_stop: bool) -> bool:
        touch = call.op.touch
        if touch is Touch.SLEEP:  # the clock waits for the thread that stands still
            duration = call.trees[0]
            return self.slow or not (isinstance(duration, Const) and duration.value)
        if touch is Touch.AWAIT_STOP:
            return may_stop
        if touch is Touch.JOIN_ALL:
            return self.slow or awaited == NOWHERE
        return touch is not Touch.JOIN or awaited != call.subject

    def _can_fail(self, call: Call, facts: Facts, known: set[Use]) -> bool:
        if call.needs_session and (not facts.session_open or (Touch.CLOSE_SESSION, 0) in known):
            return True
        if call.op.owner == "queue" and construction_error(self.program.queues[call.subject]):
            return True
        if call.op.touch is Touch.PUT or call.op.name == "dequeue":
            may_close = facts.closed[call.subject] or (Touch.CLOSE, call.subject) in known
            return may_close or (self.slow and has_timeout(call))
        return call.op.touch in (
            Touch.TAKE,
            Touch.CLOSE,
            Touch.EPOCH,
            Touch.START,
            Touch.JOIN,
            Touch.ASK_STOP,
        )
