"""Taking independent steps in one order only.

A thread's next step is *safe* if nothing that the other threads can do, for as long as it stands
still, touches the same thing. Then every run that takes the step later can be reordered to take
it now, and the search need try nothing else from this state.

What the others can do is read off their code, leaving out what cannot happen yet: a closer
cannot get past `wait_for_stop` if only the thread that stands still can ask for a stop.
"""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from queuedemo.analysis.erasure import Erasure, Keep
from queuedemo.engine.queues import construction_error
from queuedemo.engine.state import ALIVE, ENDED, FINISHED, SLEEPING, WAITS, Event, State
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, NOWHERE, Branch, Call, End
from queuedemo.scenario.schedule import CLOCK
from queuedemo.scenario.trees import Const, Local

Use = tuple[Touch, int]  # what is done, and to which queue, variable or runner op

_QUEUE_USES = (Touch.PUT, Touch.TAKE, Touch.SIZE, Touch.IS_CLOSED, Touch.CLOSE)
_CHANGES = (Touch.PUT, Touch.TAKE, Touch.CLOSE)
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
_JOINED: Use = (Touch.JOIN_ALL, 1)  # not only arriving at coord.join(), but getting through it


class Facts(NamedTuple):
    """Flags that never go back once they are set."""

    stopped: bool
    session_open: bool
    closed: tuple[bool, ...]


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
        self.links: dict[int, set[int]] = {}  # the variables that using a queue may read
        for call in erasure.original.calls():
            if call.links and call.subject in erasure.queues:
                self.links.setdefault(call.subject, set()).update(
                    link.variable for link in call.links
                )
        self.timed = {call.subject for call in self.program.calls() if slow and _has_timeout(call)}
        self.futures: dict[Hashable, set[Use]] = {}
        self.last_calls: dict[int, bool] = {}
        self.known: dict[Hashable, dict[int, Safety | None]] = {}  # by situation, then by pc

    def safe_moves(
        self, state: State, places: int, moves: list[int]
    ) -> Iterator[tuple[int, Safety]]:
        """`places` is a number that is equal for states whose threads stand at the same places."""
        facts = _facts(state)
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
        awake = frozenset(other.pc for other in others if self.slow or other.status is not SLEEPING)
        future = self._future(awake, self._awaited(state, who), facts)
        if not future.isdisjoint(self._clashes(call, facts)):
            return None
        if (Touch.START, 0) in future:
            return Safety(True, frozenset(range(len(self.program.groups))))
        daemons = any(thread.daemon for thread in (me, *others)) and not self._all_are_joined(state)
        return Safety(
            daemons, frozenset(runner for touch, runner in future if touch is Touch.WHO_IS_LEFT)
        )

    def strands(self, state: State, who: int) -> bool:
        """Whether a thread that waits on a queue is left there, in silence, whatever others do."""
        number = self.program.call_at(state.threads[who].pc).subject
        stuck = state.queues[number].waiting
        others = (other for other in range(len(state.threads)) if other not in stuck)
        pcs = frozenset(state.threads[other].pc for other in others if state.is_alive(other))
        future = self._future(pcs, self._awaited(state, who), Facts(*_facts(state)))
        hopes = [(Touch.PRINT, 0), (Touch.CLOSE_SESSION, 0), *((use, number) for use in _CHANGES)]
        return state.deadlines.keys().isdisjoint(stuck) and future.isdisjoint(hopes)

    def _awaited(self, state: State, who: int) -> int:
        """The thread's group, if no join for it can finish while the thread stands still."""
        group = self.program.threads[who].group
        is_awaited = who != MAIN and all(group in groups for groups in state.joins.values())
        return group if is_awaited else NOWHERE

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

    def _use(self, call: Call) -> Use:
        has_subject = call.op.owner in ("queue", "variable") or call.op.internal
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
            elif subject in self.timed:
                touches = _QUEUE_USES  # a slow thread's call may come too late for another's
            elif queue.kind in ("shuffle", "priority") and not queue.erased:
                touches = _QUEUE_USES  # what leaves depends on what has come in by then
        if touch in (Touch.SEE_STOP, Touch.ASK_STOP) and facts.stopped:
            touches = ()
        if touch is Touch.ASK_STOP:
            clashes.append(_JOINED)
        if touch is Touch.PRINT and self.sees_prints:
            touches = (Touch.PRINT,)
        return clashes + [(other, subject) for other in touches]

    def _future(self, pcs: frozenset[int], awaited: int, facts: Facts) -> set[Use]:
        """All that threads at `pcs` may do while one of the group `awaited` stands still."""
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
                    uses.add(_JOINED)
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
            if call.op.touch is Touch.SLEEP or _has_timeout(call):
                return _has_timeout(call)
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


def _facts(state: State) -> tuple[bool, bool, tuple[bool, ...]]:
    closed = tuple([queue.closed_by is not None for queue in state.queues])
    return state.coordinator.stopped_by is not None, state.session_open, closed


def _waking(state: State) -> Safety | None:
    """Where threads may be slow, waking a sleeper at once loses nothing: it can still dawdle."""
    first = min(state.deadlines.values())
    due = [who for who, when in state.deadlines.items() if when == first]
    is_sleep = all(state.threads[who].status is SLEEPING for who in due)
    return Safety(daemons=True) if is_sleep else None


def _has_timeout(call: Call) -> bool:
    if call.op.touch not in (Touch.PUT, Touch.TAKE):
        return False
    timeout = call.trees[-1]
    return not isinstance(timeout, Const) or timeout.value is not None
