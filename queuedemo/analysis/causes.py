"""The root cause of a wait that will never end, worked out from the state alone.

Starting from the threads that hold everything up, it follows each to the threads that could have
helped it. Every thread on the way may offer a cause, and the deepest kind wins: a producer that
died explains more than the consumer that it left waiting.
"""

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from queuedemo.analysis.waits import names_of
from queuedemo.analysis.wiring import Wiring
from queuedemo.engine.coordinator import awaited
from queuedemo.engine.state import BLOCKED, CREATED, FAILED, NEW, State
from queuedemo.scenario.errors import Error
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, Call


class Depth(IntEnum):
    DIED = auto()
    NEVER_STARTED = auto()
    IMPOSSIBLE = auto()
    STOP_MISSED = auto()
    NO_STOP = auto()
    STALE_CHECK = auto()
    NOBODY_LEFT = auto()
    DEADLOCK = auto()
    LOOP = auto()


class Cause(NamedTuple):
    text: str
    fix: str
    depth: Depth = Depth.LOOP


def where(state: State, error: Error) -> str:
    instruction = state.program.code[error.pc]
    return f" on line {instruction.place.line}" if instruction.place else ""


class Detective:
    def __init__(self, state: State, moving: frozenset[int] = frozenset()) -> None:
        self.state = state
        self.program = state.program
        self.wiring = Wiring(state.program)
        self.moving = moving
        self.victim: int | None = None  # a death that is to be explained, and so explains nothing

    def is_looping(self, who: int) -> bool:
        thread = self.state.threads[who]
        return self.state.is_alive(who) and (
            thread.status is not BLOCKED or thread.pc in self.moving
        )

    def calls_of(self, who: int) -> list[Call]:
        """The call that a thread is stuck in, or those that it repeats."""
        pcs = [pc for pc in self.program.routine_of(who).pcs if pc in self.moving]
        if not pcs or not self.is_looping(who):
            pcs = [self.state.threads[who].pc]
        return [self.program.call_at(pc) for pc in pcs]

    def root_cause(self, stuck: list[int]) -> Cause:
        causes, pending, seen = list[Cause](), list(stuck), set[tuple[int, int]]()
        for who in pending:  # it grows as helpers are found
            place = self.program.threads[who].routine, self.state.threads[who].pc
            if place not in seen:
                seen.add(place)
                for each in self.calls_of(who):
                    helpers = self._helpers(who, each)
                    causes += self._causes(who, each, helpers)
                    pending += [helper for helper in helpers if self.state.is_alive(helper)]
        return min(causes, key=lambda cause: cause.depth)

    def _helpers(self, who: int, call: Call) -> list[int]:
        """The threads that could have let this call finish."""
        touch = call.op.touch
        if who in self.state.joins:
            return list(awaited(self.state, who))
        if touch in (Touch.PUT, Touch.CLOSE):
            helpers = self.wiring.users(Touch.TAKE, call.subject)
        elif touch in (Touch.TAKE, Touch.SIZE):
            helpers = self.wiring.users(Touch.PUT, call.subject)
        elif touch in (Touch.SEE_STOP, Touch.AWAIT_STOP):
            helpers = [
                other
                for other in self.wiring.users(Touch.ASK_STOP)
                if not self._runs_for_runner(other)
            ]
        else:
            helpers = self.wiring.users(Touch.WRITE, call.subject) if touch is Touch.READ else []
        return [helper for helper in helpers if helper != who]

    def _may_yet(self, who: int, touch: Touch, queue: int) -> bool:
        pc = self.state.threads[who].pc
        return self.state.is_alive(who) and self.wiring.may_yet(pc, touch, queue)

    def _runs_for_runner(self, who: int) -> bool:
        return self.program.routine_of(who).role in ("worker", "closer")

    def _causes(self, who: int, call: Call, helpers: list[int]) -> Iterator[Cause]:
        touch, name = call.op.touch, self.state.name(who)
        for helper in helpers:
            if self.state.threads[helper].status is FAILED and helper != self.victim:
                yield self._died(helper, call)
            elif self.state.threads[helper].status in (NEW, CREATED):
                yield self._never_started(helper)
        if touch in (Touch.TAKE, Touch.SIZE):
            yield from self._starved(who, call, helpers)
        if touch in (Touch.PUT, Touch.CLOSE):
            yield from self._choked(who, call, helpers)
        if self._is_waiting_for_a_stop(who):
            yield self._no_stop(who)
        if self.is_looping(who):
            yield Cause(
                f"{name} is in a loop that nothing ends.",
                "Loop on `not coord.should_stop()`, and request a stop.",
            )
        else:
            others = names_of(self.state, helpers) or "itself"
            fix = "Make one of them go first, or give the queue more room or a first element."
            yield Cause(
                f"A deadlock: {name} waits for {others}, and they are all waiting.",
                fix,
                Depth.DEADLOCK,
            )

    def _died(self, dead: int, call: Call) -> Cause:
        error = next(error for who, error in reversed(self.state.deaths) if who == dead)
        text = f"{self.state.name(dead)} died of {error.name}{where(self.state, error)}"
        if call.op.touch not in (Touch.TAKE, Touch.SIZE):
            fix = "Stop the other threads in a `finally`, so that an error stops them too."
            return Cause(f"{text}, and the others were never told.", fix, Depth.DIED)
        queue = self.program.queues[call.subject].name
        fix = f"Close {queue} in a `finally`, so that its consumer hears of it."
        if self._runs_for_runner(dead):
            fix = "Hand the runner `coord` (coordinator: true): it closes the queue and reports the error."
        return Cause(f"{text} and left {queue} open, so its consumer waits on.", fix, Depth.DIED)

    def _never_started(self, who: int) -> Cause:
        group = self.program.groups[self.program.threads[who].group]
        text, fix = (
            f"{group.name} was never started.",
            f"Call {group.name}.start() before waiting for it.",
        )
        if self.state.threads[who].status is CREATED:
            text = f"The threads of {group.name} were created with start=False, and never started."
        elif group.runner:
            text = (
                f"The runner {group.name} was never started: declaring a runner starts no thread."
            )
            fix = f"Call start_queue_runners() or {group.name}.create_threads() before the first dequeue."
            is_asked = any(call.op.name == "start_queue_runners" for call in self.program.calls())
            if not group.runner.registered:
                fix = f"Register it (registered: true, TensorFlow's add_queue_runner), or call {group.name}.create_threads()."
                text = (
                    f"The runner {group.name} is not registered, so start_queue_runners() never started it."
                    if is_asked
                    else text
                )
        return Cause(text, fix, Depth.NEVER_STARTED)

    def _starved(self, who: int, call: Call, producers: list[int]) -> Iterator[Cause]:
        queue, name = self.state.queues[call.subject], self.state.name(who)
        spec = queue.spec
        if spec.kind == "priority" and queue.takes and 0 <= spec.capacity < queue.takes[0][1]:
            text = f"A priority queue's batch is all or nothing, and {queue.takes[0][1]} never fit in {spec.name}."
            yield Cause(text, "Ask for fewer, or raise the capacity.", Depth.IMPOSSIBLE)
        if any(self._may_yet(other, Touch.PUT, call.subject) for other in producers):
            return
        close = f"Call {spec.name}.close() after the last enqueue, and catch OutOfRangeError."
        if spec.min_after_dequeue and queue.size and not queue.closed:
            text = f"{spec.name} keeps {spec.min_after_dequeue} back (min_after_dequeue) until it is closed, and nobody closes it."
            yield Cause(text, close, Depth.IMPOSSIBLE)
        rivals = [other for other in self.wiring.users(Touch.TAKE, call.subject) if other != who]
        if (
            rivals
            and call.op.touch is Touch.TAKE
            and self.wiring.does(who, Touch.SIZE, call.subject)
        ):
            text = f"{name} checked {spec.name}.size(), but another thread took the element before it could."
            yield Cause(text, f"Do not look first. {close}", Depth.STALE_CHECK)
        if producers:
            text = f"{names_of(self.state, producers)} finished without closing {spec.name}, so {name} cannot tell that nothing more will come."
            if queue.closed:
                text, close = (
                    f"{spec.name} is closed, but {name} goes on asking.",
                    "Leave the loop on OutOfRangeError.",
                )
            yield Cause(text, close, Depth.NOBODY_LEFT)
        else:
            fix = f"Enqueue first, or add a thread that fills {spec.name}."
            yield Cause(
                f"{name} waits for an element, and no other thread ever enqueues to {spec.name}.",
                fix,
                Depth.NOBODY_LEFT,
            )

    def _choked(self, who: int, call: Call, consumers: list[int]) -> Iterator[Cause]:
        spec, name = self.program.queues[call.subject], self.state.name(who)
        cancel = f"{spec.name}.close(cancel_pending_enqueues=True)"
        if spec.capacity == 0:
            yield Cause(
                f"{spec.name} has capacity 0, so nothing ever fits.",
                "Give it room for one at least.",
                Depth.IMPOSSIBLE,
            )
        if self.is_looping(who):
            return
        if self.state.coordinator.stopped_by is not None and self.wiring.does(who, Touch.SEE_STOP):
            text = f"A stop request only sets a flag, and {name}, blocked on the full {spec.name}, never reads it."
            yield Cause(text, f"After request_stop(), call {cancel}.", Depth.STOP_MISSED)
        if call.op.touch is Touch.CLOSE:
            yield Cause(
                f"A plain close waits behind the enqueues that are blocked on {spec.name}.",
                f"Call {cancel}.",
                Depth.STOP_MISSED,
            )
        if not consumers:
            text = f"{name} puts more into {spec.name} than it holds, and no other thread ever dequeues."
            yield Cause(
                text, "Raise the capacity, or dequeue in another thread.", Depth.NOBODY_LEFT
            )
        elif not any(self._may_yet(other, Touch.TAKE, call.subject) for other in consumers):
            text = f"{names_of(self.state, consumers)} has stopped dequeuing, and nobody closes {spec.name} to free {name}."
            yield Cause(text, f"Call {cancel} when the consumer is done.", Depth.NOBODY_LEFT)

    def _is_waiting_for_a_stop(self, who: int) -> bool:
        """Whether this is a background thread that main has finished with, and never stopped."""
        is_finished_with = not self.state.is_alive(MAIN) or MAIN in self.state.joins
        if self._runs_for_runner(who) and not self.program.scenario.coordinator:
            return is_finished_with
        listens = self.wiring.does(who, Touch.SEE_STOP) or self.wiring.does(who, Touch.AWAIT_STOP)
        return (
            listens
            and self.state.coordinator.stopped_by is None
            and (is_finished_with or who == MAIN)
        )

    def _no_stop(self, who: int) -> Cause:
        group = self.program.groups[self.program.threads[who].group].name
        if self._runs_for_runner(who) and not self.program.scenario.coordinator:
            text = f"{group} was never handed `coord`, so nothing can stop its threads."
            fix = "Hand it `coord` (coordinator: true), then request_stop() and join()."
        elif MAIN in self.state.joins:
            text = f"join() only waits: nobody calls coord.request_stop(), so {self.state.name(who)} never ends."
            fix = "Call coord.request_stop() before join()."
        else:
            text = f"Nobody calls coord.request_stop(), so {self.state.name(who)} never ends."
            fix = "End main with coord.request_stop() and coord.join()."
        return Cause(text, fix, Depth.NO_STOP)
