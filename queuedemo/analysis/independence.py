"""Taking independent steps in one order only.

A thread's next step is *safe* if nothing that the other threads can do, for as long as it stands
still, touches the same thing. Then every run that takes the step later can be reordered to take
it now, and the search need try nothing else from this state.
"""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from queuedemo.analysis.erasure import Erasure, Keep
from queuedemo.analysis.futures import JOINED, Facts, Futures, Use, facts_of, has_timeout, use_of
from queuedemo.engine.state import ALIVE, ENDED, FINISHED, SLEEPING, WAITS, Event, State
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, NOWHERE, Call, End
from queuedemo.scenario.schedule import CLOCK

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
    Touch.JOIN: (Touch.START,),
    Touch.JOIN_ALL: (Touch.START, Touch.JOIN_ALL),
    Touch.SEE_STOP: (Touch.ASK_STOP,),
    Touch.ASK_STOP: (Touch.ASK_STOP, Touch.SEE_STOP),
}


class Safety(NamedTuple):
    """A safe step still must not hide an ending from those who could have seen it."""

    daemons: bool  # the process could exit under a thread
    watched: frozenset[int] = frozenset()  # the runners of which someone may ask who is left


class Independence:
    def __init__(self, erasure: Erasure, slow: bool) -> None:
        self.erasure = erasure
        self.program = erasure.program
        self.slow = slow
        self.sees_prints = erasure.keep > Keep.NOTHING
        self.timed = {call.subject for call in self.program.calls() if slow and has_timeout(call)}
        self.futures = Futures(erasure, slow)
        self.last_calls: dict[int, bool] = {}
        self.known: dict[Hashable, dict[int, Safety | None]] = {}  # by situation, then by pc

    def safe_moves(
        self, state: State, places: int, moves: list[int]
    ) -> Iterator[tuple[int, Safety]]:
        """`places` is a number that is equal for states whose threads stand at the same places."""
        facts = facts_of(state)
        known = self.known.setdefault((places, facts, *state.joins.values()), {})
        for move in moves:
            if move == CLOCK:
                safety = _waking(state)
            elif (pc := state.threads[move].pc) in known:
                safety = known[pc]
            else:
                safety = known[pc] = self._safety(state, move, Facts(*facts))
            if safety is not None:
                yield move, safety

    def _safety(self, state: State, who: int, facts: Facts) -> Safety | None:
        me = state.threads[who]
        call = self.program.call_at(me.pc)
        if not self._may_go_alone(call, who, me.daemon):
            return None
        others = [thread for thread in state.threads if thread.status in ALIVE and thread is not me]
        future = self.futures.of(state, others, who)
        if not future.isdisjoint(self._clashes(call, facts)):
            return None
        if (Touch.START, 0) in future:
            return Safety(True, frozenset(range(len(self.program.groups))))
        daemons = any(thread.daemon for thread in (me, *others)) and not self._all_are_joined(state)
        return Safety(
            daemons, frozenset(runner for touch, runner in future if touch is Touch.WHO_IS_LEFT)
        )

    def _all_are_joined(self, state: State) -> bool:
        """Main is at coord.join(), so the process cannot exit before every thread has ended."""
        if self.slow or not state.is_alive(MAIN):
            return False
        if self.program.call_at(state.threads[MAIN].pc).op.touch is not Touch.JOIN_ALL:
            return False
        alive = {info.group for who, info in enumerate(self.program.threads) if state.is_alive(who)}
        return MAIN not in state.joins or alive <= {MAIN, *state.joins[MAIN]}

    def _may_go_alone(self, call: Call, who: int, daemon: bool) -> bool:
        touch = call.op.touch
        if touch is Touch.PRINT:  # the process may exit before a daemon prints
            return not (daemon and self.sees_prints)
        if touch is Touch.JOIN_ALL:
            return who == MAIN
        is_never_safe = touch in (Touch.CLOSE_SESSION, Touch.WHO_IS_LEFT, Touch.START)
        return not is_never_safe

    def _clashes(self, call: Call, facts: Facts) -> list[Use]:
        touch, subject = use_of(call)
        if call.needs_session and not facts.session_open:
            return []
        touches = _CLASHES.get(touch, ())
        clashes: list[Use] = [(Touch.CLOSE_SESSION, 0)] if call.needs_session else []
        if call.op.owner == "queue":
            queue = self.program.queues[subject]
            clashes += [(Touch.WRITE, variable) for variable in self.futures.links.get(subject, ())]
            if facts.closed[subject]:  # only dequeues can change it now
                touches = {Touch.TAKE: (Touch.TAKE, Touch.SIZE), Touch.SIZE: (Touch.TAKE,)}.get(
                    touch, ()
                )
            elif subject in self.timed:
                touches = _QUEUE_USES  # a slow thread's call may come too late for another's
            elif queue.kind in ("shuffle", "priority") and not queue.erased:
                touches = _QUEUE_USES  # what leaves depends on what has come in by then
        if touch in (Touch.SEE_STOP, Touch.ASK_STOP) and facts.stopped:
            touches = ()
        if touch is Touch.ASK_STOP:
            clashes.append(JOINED)
        if touch is Touch.PRINT and self.sees_prints:
            touches = (Touch.PRINT,)
        return clashes + [(other, subject) for other in touches]

    def hides_nothing(self, state: State, safety: Safety) -> bool:
        """Check a safe step's events, now that it has been taken."""
        for event in state.events:
            if event.kind is not FINISHED and self._is_delicate(event, safety):
                return False
        return True

    def _is_delicate(self, event: Event, safety: Safety) -> bool:
        role = self.program.routine_of(event.who).role
        is_watched = role == "worker" and self.program.threads[event.who].group in safety.watched
        if event.kind is ENDED:
            is_seen_at_exit = event.value is not None or not event.thread.daemon
            return is_watched or (safety.daemons and is_seen_at_exit)
        if event.kind is WAITS:
            call = self.program.call_at(event.thread.pc)
            if call.op.touch is Touch.SLEEP or has_timeout(call):
                return has_timeout(call)
            # A thread that waits early wakes early, and may then end before it otherwise could.
            is_join = call.op.touch in (Touch.JOIN, Touch.JOIN_ALL)
            return (safety.daemons or is_watched) and (
                is_join or self._may_end_after(event.thread.pc)
            )
        return False

    def _may_end_after(self, pc: int) -> bool:
        """Whether a thread can get from this call to its end without another step."""
        if pc not in self.last_calls:
            pending, seen, ends = [pc + 1], set[int](), False
            while pending and not ends:
                ends = (at := pending.pop()) == NOWHERE or isinstance(self.program.code[at], End)
                if not ends and at not in seen:
                    seen.add(at)
                    instruction = self.program.code[at]
                    pending += () if isinstance(instruction, Call) else self.program.after(at)
                    pending += [instruction.handler] * any(self.erasure.risks[at])
            self.last_calls[pc] = ends
        return self.last_calls[pc]


def _waking(state: State) -> Safety | None:
    """Where threads may be slow, waking a sleeper at once loses nothing: it can still dawdle."""
    first = min(state.deadlines.values())
    due = [who for who, when in state.deadlines.items() if when == first]
    is_sleep = all(state.threads[who].status is SLEEPING for who in due)
    return Safety(daemons=True) if is_sleep else None
