"""Taking independent steps in one order only.

A thread's next step is *safe* if nothing that the other threads can do, for as long as it stands
still, touches the same thing. Then every run that takes the step later can be reordered to take
it now, and the search need try nothing else from this state.

What the others can do is read off their code, leaving out what cannot happen yet: a closer
cannot get past `wait_for_stop` if only the thread that stands still can ask for a stop.
"""

from collections.abc import Hashable
from typing import NamedTuple

from queuedemo.analysis.erasure import Erasure
from queuedemo.engine.queues import construction_error
from queuedemo.engine.state import ENDED, SLEEPING, STARTED, WAITS, Event, State
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, NOWHERE, Call
from queuedemo.scenario.trees import Const

Place = tuple[int, str, bool]  # a live thread's pc, status and daemon flag
Use = tuple[Touch, int]  # what is done, and to which queue, variable or runner op

_QUEUE_USES = (Touch.PUT, Touch.TAKE, Touch.SIZE, Touch.IS_CLOSED, Touch.CLOSE)
_CLASHES = {
    # An enqueue and a dequeue commute: whichever comes first, the same elements pass.
    Touch.PUT: (Touch.PUT, Touch.SIZE, Touch.CLOSE),
    Touch.TAKE: (Touch.TAKE, Touch.SIZE, Touch.CLOSE),
    Touch.SIZE: (Touch.PUT, Touch.TAKE, Touch.CLOSE),
    Touch.IS_CLOSED: (Touch.CLOSE,),
    Touch.CLOSE: _QUEUE_USES,
    Touch.READ: (Touch.WRITE,),
    Touch.WRITE: (Touch.READ, Touch.WRITE),
    Touch.EPOCH: (Touch.EPOCH,),
    Touch.START: (Touch.START, Touch.JOIN, Touch.JOIN_ALL, Touch.WHO_IS_LEFT),
    Touch.JOIN: (Touch.START,),
    Touch.JOIN_ALL: (Touch.START, Touch.JOIN_ALL),
    Touch.SEE_STOP: (Touch.ASK_STOP,),
    Touch.ASK_STOP: (Touch.ASK_STOP, Touch.SEE_STOP),
}
_JOINED: Use = (Touch.JOIN_ALL, 1)  # not only arriving at coord.join(), but getting through it


class Facts(NamedTuple):
    """Flags that never go back once they are set."""

    stopped: bool
    session_open: bool
    closed: tuple[bool, ...]


class Safety(NamedTuple):
    """A safe step still must not hide an ending from those who could have seen it."""

    daemons: bool  # the process could exit under a thread
    watched: bool  # someone will ask who is left


class Independence:
    def __init__(self, erasure: Erasure, slow: bool) -> None:
        self.erasure = erasure
        self.program = erasure.program
        self.slow = slow
        self.links: dict[int, set[int]] = {}  # the variables that using a queue may read
        for call in erasure.original.calls():
            if call.links and call.subject in erasure.queues:
                self.links.setdefault(call.subject, set()).update(call.links)
        self.futures: dict[Hashable, set[Use]] = {}

    def safe_steps(self, state: State) -> dict[int, Safety]:
        """By pc. It depends on only the threads' places, their joins, and the Facts."""
        facts = Facts(
            state.coordinator.stopped_by is not None,
            state.session_open,
            tuple(queue.closed for queue in state.queues),
        )
        places: dict[Place, list[int]] = {}
        for who, thread in enumerate(state.threads):
            if state.is_alive(who):
                places.setdefault((thread.pc, thread.status, thread.daemon), []).append(who)
        safe = {}
        for pc, (who, daemon) in {
            state.threads[who].pc: (who, state.threads[who].daemon) for who in state.ready
        }.items():
            others = frozenset(place for place, there in places.items() if there != [who])
            group = self.program.threads[who].group
            is_awaited = who != MAIN and all(group in groups for groups in state.joins.values())
            future = self._future(others, group if is_awaited else NOWHERE, facts)
            call = self.program.call_at(pc)
            if self._may_go_alone(call, who, daemon) and future.isdisjoint(
                self._clashes(call, facts)
            ):
                may_start = (Touch.START, 0) in future
                daemons = (
                    may_start or call.op.touch is Touch.START or any(place[2] for place in places)
                )
                safe[pc] = Safety(daemons, may_start or (Touch.WHO_IS_LEFT, 0) in future)
        return safe

    def _may_go_alone(self, call: Call, who: int, daemon: bool) -> bool:
        touch = call.op.touch
        if touch is Touch.PRINT:  # the process may exit before a daemon prints
            return not (daemon and self.erasure.keep_prints)
        if touch is Touch.JOIN_ALL:
            return who == MAIN
        is_never_safe = touch in (Touch.CLOSE_SESSION, Touch.WHO_IS_LEFT)
        return not is_never_safe and not (self.slow and _has_timeout(call))

    def _use(self, call: Call) -> Use:
        has_subject = call.op.owner in ("queue", "variable") or call.op.touch is Touch.EPOCH
        return call.op.touch, call.subject if has_subject else 0

    def _clashes(self, call: Call, facts: Facts) -> list[Use]:
        touch, subject = self._use(call)
        if call.needs_session and not facts.session_open:
            return []
        touches = _CLASHES.get(touch, ())
        clashes: list[Use] = [(Touch.CLOSE_SESSION, 0)] if call.needs_session else []
        if call.op.owner == "queue":
            queue = self.program.queues[subject]
            clashes += [(Touch.WRITE, variable) for variable in self.links.get(subject, ())]
            if facts.closed[subject]:  # only dequeues can change it now
                touches = {Touch.TAKE: (Touch.TAKE, Touch.SIZE), Touch.SIZE: (Touch.TAKE,)}.get(
                    touch, ()
                )
            elif queue.kind in ("shuffle", "priority") and not queue.erased:
                touches = _QUEUE_USES  # what leaves depends on what has come in by then
        if touch in (Touch.SEE_STOP, Touch.ASK_STOP) and facts.stopped:
            touches = ()
        if touch is Touch.ASK_STOP:
            clashes.append(_JOINED)
        if touch is Touch.PRINT and self.erasure.keep_prints:
            touches = (Touch.PRINT,)
        return clashes + [(other, subject) for other in touches]

    def _future(self, places: frozenset[Place], awaited: int, facts: Facts) -> set[Use]:
        """All that threads at `places` may do while one of the group `awaited` stands still."""
        key = places, awaited, facts
        if key not in self.futures:
            uses: set[Use] = set()
            starts = [pc for pc, status, _ in places if self.slow or status is not SLEEPING]
            while (found := self._walk(starts, awaited, facts, uses)) != uses:
                uses = found  # each thing found may open the way to more
            self.futures[key] = uses
        return self.futures[key]

    def _walk(self, starts: list[int], awaited: int, facts: Facts, known: set[Use]) -> set[Use]:
        program, uses = self.program, set(known)
        may_stop = facts.stopped or (Touch.ASK_STOP, 0) in known
        pending, seen = list(starts), {NOWHERE}
        while pending:
            if (pc := pending.pop()) in seen:
                continue
            seen.add(pc)
            instruction, ways = program.code[pc], program.after(pc)
            can_raise = self.erasure.can_raise(pc)
            if isinstance(instruction, Call):
                uses |= self._uses(instruction)
                if not self._can_pass(instruction, awaited, may_stop):
                    ways = ()
                elif instruction.op.touch is Touch.JOIN_ALL:
                    uses.add(_JOINED)
                    can_raise = True
                if instruction.op.touch is Touch.START:
                    pending += [routine.pcs.start for routine in program.routines[MAIN + 1 :]]
                can_raise = can_raise or self._can_fail(instruction, facts, known)
            elif program.tests_stop_flag(pc) and facts.stopped == may_stop:
                ways = (instruction.target if may_stop == instruction.when else pc + 1,)
            pending += (*ways, instruction.handler) if can_raise else ways
        return uses

    def _uses(self, call: Call) -> set[Use]:
        links = self.links.get(call.subject, ()) if call.op.owner == "queue" else ()
        return {self._use(call), *((Touch.READ, variable) for variable in links)}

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
            return may_close or (self.slow and _has_timeout(call))
        return call.op.touch in (
            Touch.TAKE,
            Touch.CLOSE,
            Touch.EPOCH,
            Touch.START,
            Touch.JOIN,
            Touch.ASK_STOP,
        )

    def hides_nothing(self, events: list[Event], safety: Safety) -> bool:
        """Check a safe step's events, now that it has been taken."""
        if not (safety.daemons or safety.watched):
            return not any(self._is_timed_wait(event) for event in events if event.kind is WAITS)
        return not any(self._is_delicate(event, safety) for event in events)

    def _is_timed_wait(self, event: Event) -> bool:
        return _has_timeout(self.program.call_at(event.thread.pc))

    def _is_delicate(self, event: Event, safety: Safety) -> bool:
        if event.kind is ENDED:
            return safety.watched or event.value is not None or not event.thread.daemon
        if event.kind is WAITS:
            # A thread that waits early wakes early, and may then end before it otherwise could.
            is_sleep = self.program.call_at(event.thread.pc).op.touch is Touch.SLEEP
            return not is_sleep and self.program.routine_of(event.who).role != "closer"
        return event.kind is STARTED


def _has_timeout(call: Call) -> bool:
    if call.op.touch not in (Touch.PUT, Touch.TAKE):
        return False
    timeout = call.trees[-1]
    return not isinstance(timeout, Const) or timeout.value is not None
