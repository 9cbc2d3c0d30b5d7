"""Recognising a state that has been met before.

A key leaves out erased values, the absolute time, and (if asked to) which of several identical
threads is which. Only the key merges threads: states keep real names, so witnesses do too.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

from queuedemo.analysis.erasure import Erasure
from queuedemo.engine.queues import Queue
from queuedemo.engine.state import ALIVE, CREATED, State, Thread
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.tensors import Element
from queuedemo.scenario.values import frozen

_FORGOTTEN = -1  # the name of every closed queue that nobody will look into again


class Keys:
    """Gives each distinct thread and queue a number, and keeps it on the object for next time."""

    def __init__(self, erasure: Erasure, merge_threads: bool = True) -> None:
        self.erasure = erasure
        self.merge_threads = merge_threads
        self.variables = sorted(erasure.variables)
        self.thread_names: dict[Hashable, int] = {}
        self.queue_names: dict[Hashable, int] = {}
        self.looks_at = [0]  # by thread name
        self.places: list[tuple[int, str, bool] | None] = [None]  # by thread name, if it is alive
        self.live_slots: dict[int, list[int]] = {}
        self.cells = 0  # how many queued elements have been looked at

    def of(self, state: State) -> tuple[Hashable, ...]:
        """The key. Its first part is the threads' names."""
        names = [thread.key or self._name_thread(thread) for thread in state.threads]
        queues = [
            _FORGOTTEN
            if (queue.closed_by is not None or not state.session_open)
            and self._is_forgotten(state, queue, names)
            else queue.key or self._name_queue(queue, names)
            for queue in state.queues
        ]
        stopped_by, error, joined = state.coordinator
        key: tuple[Hashable, ...] = (
            tuple(sorted(names) if self.merge_threads else names),
            stopped_by is None,
            joined,
            state.session_open,
            state.epochs,
            *queues,
        )
        if self.variables:
            key += tuple([state.variables[at].tobytes() for at in self.variables])
        if state.deadlines or state.joins:
            key += (self._waits(state, names),)
        if error or state.deaths:
            key += (frozen(error), frozenset(death.kind for _, death in state.deaths))
        return key

    def _name_thread(self, thread: Thread) -> int:
        pc, status = thread.pc, thread.status
        key: Hashable
        if status not in ALIVE:
            is_waiting_to_start = not thread.locals
            routine = self.erasure.program.code[pc].routine
            key = routine, is_waiting_to_start and status, status is CREATED and thread.daemon
        else:
            if (slots := self.live_slots.get(pc)) is None:
                live = self.erasure.live_after[pc]
                slots = self.live_slots[pc] = [
                    at for at in range(len(thread.locals)) if live >> at & 1
                ]
            values = [frozen(thread.locals[at]) for at in slots] if slots else ()
            key = pc, status, thread.daemon, self._arguments(thread), *values
        name = self.thread_names.get(key)
        if name is None:
            name = self.thread_names[key] = len(self.looks_at)
            self.looks_at.append(self.erasure.looks_at[pc] if status in ALIVE else 0)
            self.places.append((pc, status, thread.daemon) if status in ALIVE else None)
        thread.key = name
        return name

    def _arguments(self, thread: Thread) -> Hashable:
        if self.erasure.program.code[thread.pc].is_constant:
            return None
        if not self.erasure.is_blind(thread.pc):
            return frozen(thread.arguments)
        first, *rest = thread.arguments
        is_put = self.erasure.program.call_at(thread.pc).op.touch is Touch.PUT
        return len(first) if is_put else None, *rest

    def _is_forgotten(self, state: State, queue: Queue, names: list[int]) -> bool:
        if not state.session_open:
            return True
        bit, looks_at = 1 << state.queues.index(queue), self.looks_at
        return not any(looks_at[name] & bit for name in names)

    def _name_queue(self, queue: Queue, names: list[int]) -> int:
        key: tuple[Hashable, ...] = (queue.size, queue.closed_by is None)
        if queue.puts or queue.takes:
            waiting = tuple([names[who] for who in queue.waiting])
            key += (waiting, queue.sent, len(queue.held))
        if not queue.spec.erased:
            self.cells += queue.size
            stored = _elements(queue, queue.store.first(queue.size))
            is_bag = queue.spec.kind == "shuffle"
            key += (
                frozenset(Counter(stored).items()) if is_bag else stored,
                frozen(tuple(queue.held)),
            )
        queue.key = self.queue_names.setdefault(key, len(self.queue_names) + 1)
        return queue.key

    def _waits(self, state: State, names: list[int]) -> Hashable:
        waits = [(names[who], when - state.now, -1) for who, when in state.deadlines.items()]
        if state.deadlines:
            for queue in state.queues:
                # Twins may stand in one line with different deadlines: say which is which.
                for place, who in enumerate(queue.waiting):
                    if who in state.deadlines:
                        waits.append((names[who], state.deadlines[who] - state.now, place))
        if not self.merge_threads:
            return frozenset(
                (who, when - state.now) for who, when in state.deadlines.items()
            ), frozenset(state.joins.items())
        joins = sorted([(names[who], groups) for who, groups in state.joins.items()])
        return tuple(sorted(waits)), tuple(joins)


def _elements(queue: Queue, elements: Sequence[Element]) -> tuple[Hashable, ...]:
    # Scalars of one dtype can be hashed as they are, which is ten times faster.
    is_scalar = all(shape == () for shape in queue.spec.shapes)
    return tuple(elements if is_scalar else map(frozen, elements))
