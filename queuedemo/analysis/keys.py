"""Recognising a state that has been met before.

A key leaves out erased values, the absolute time, what is in a queue that nobody will look into
again, and (if asked to) which of several identical threads is which. Only the key merges
threads: states keep real names, so witnesses do too.
"""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from queuedemo.analysis.erasure import Erasure
from queuedemo.analysis.room import Room
from queuedemo.engine.queues import Queue
from queuedemo.engine.state import ALIVE, CREATED, DONE, FAILED, State, Thread
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.values import frozen


class Crowd(NamedTuple):
    """All the threads of a state, taken together."""

    name: int
    places: int  # the same for crowds that differ only in their values
    looks_at: int  # a bit for each queue that one of them may yet dequeue from or size


class Keys:
    """Numbers each distinct thread and queue, and keeps the number on the object for next time."""

    def __init__(self, erasure: Erasure, merge_threads: bool, room: Room | None) -> None:
        self.erasure = erasure
        self.merge_threads = merge_threads and not erasure.may_show_names
        self.room = room
        self.cells = 0  # how many queued elements have been looked at
        self._erasures = {id(erasure.program): erasure}  # a state's program says which it is in
        self._threads: dict[Hashable, int] = {}
        self._queues: dict[Hashable, int] = {}
        self._crowds: dict[tuple[int, ...], Crowd] = {}
        self._places: dict[Hashable, int] = {}
        self._place_of: list[tuple[int, str, bool] | None] = [None]  # by name; None unless alive

    def of(self, state: State) -> tuple[Crowd, tuple[Hashable, ...]]:
        """This may erase more of `state`, where it finds that more can be."""
        erasure = self._erasures[id(state.program)]
        names = [thread.key or self._name_thread(thread, erasure) for thread in state.threads]
        lineup = tuple(sorted(names) if self.merge_threads else names)
        crowd = self._crowds.get(lineup) or self._name_crowd(lineup)
        looks_at = crowd.looks_at if state.session_open or erasure.keep_all else 0
        if erasure.kept & ~looks_at:
            erasure = erasure.narrowed(self.erasure.kept & ~looks_at)
            self._erasures[id(erasure.program)] = erasure
            return self.of(erasure.adopt(state))
        stopped_by, error, joined = state.coordinator
        key: list[Hashable] = [crowd.name, stopped_by is None, joined, state.session_open]
        for queue in state.queues:
            if looks_at & 1:
                key.append(queue.key or self._name_queue(queue, names))
            else:
                key.append(state.session_open and self._unread(queue, names))
            looks_at >>= 1
        key += state.epochs
        for at in erasure.variables:
            key.append(state.variables[at].tobytes())
        if state.deadlines or state.joins:
            key.append(self._waits(state, names))
        if error or state.deaths:
            key += frozen(error), frozenset(death.kind for _, death in state.deaths)
        return crowd, tuple(key)

    def _name_thread(self, thread: Thread, erasure: Erasure) -> int:
        pc, status = thread.pc, thread.status
        key: Hashable
        if status in ALIVE:
            key = (pc, status, thread.daemon, erasure.unread)
            if not erasure.program.code[pc].is_constant:
                key += (_arguments(thread, erasure),)
            if live := erasure.live_after[pc]:
                key += tuple(
                    [frozen(value) for at, value in enumerate(thread.locals) if live >> at & 1]
                )
        else:
            has_ended = status in (DONE, FAILED)
            routine = self.erasure.program.code[pc].routine
            key = routine, has_ended or status, status is CREATED and thread.daemon
        name = self._threads.get(key)
        if name is None:
            name = self._threads[key] = len(self._place_of)
            self._place_of.append((pc, status, thread.daemon) if status in ALIVE else None)
        thread.key = name
        return name

    def _name_crowd(self, lineup: tuple[int, ...]) -> Crowd:
        places = tuple([self._place_of[name] for name in lineup])
        looks_at = -1 if self.erasure.keep_all else 0
        for place in places:
            looks_at |= self.erasure.looks_at[place[0]] if place else 0
        number = self._places.setdefault(places, len(self._places))
        crowd = self._crowds[lineup] = Crowd(len(self._crowds), number, looks_at)
        return crowd

    def _name_queue(self, queue: Queue, names: list[int]) -> int:
        key: tuple[Hashable, ...] = (queue.size, queue.closed_by is None)
        if queue.puts or queue.takes:
            key += (queue.sent, len(queue.held), *[names[who] for who in queue.waiting])
        if not queue.spec.erased:
            self.cells += queue.size
            # A blocked enqueue may hold a copy of a variable, which its thread does not.
            offered = [elements for _, elements in queue.puts if elements and len(elements) == 1]
            key += (_contents(queue), frozen((*queue.held, *offered)))
        queue.key = self._queues.setdefault(key, len(self._queues) + 1)
        return queue.key

    def _unread(self, queue: Queue, names: list[int]) -> Hashable:
        """All that matters of such a queue is whether the next enqueue gets in."""
        if queue.closed_by is not None:
            return "closed"
        if self.room and self.room.is_ample(queue):
            return "ample"
        return queue.size, queue.sent, *[names[who] for who, _ in queue.puts]

    def _waits(self, state: State, names: list[int]) -> Hashable:
        who_is = names if self.merge_threads else range(len(names))
        deadlines, now = state.deadlines, state.now
        waits = [(who_is[who], when - now, -1) for who, when in deadlines.items()]
        for queue in state.queues if deadlines else ():
            # Twins may stand in one line with different deadlines: say which is which.
            for place, who in enumerate(queue.waiting if queue.puts or queue.takes else ()):
                if who in deadlines:
                    waits.append((who_is[who], deadlines[who] - now, place))
        joins = [(who_is[who], groups) for who, groups in state.joins.items()]
        return *sorted(waits), *sorted(joins)


def _arguments(thread: Thread, erasure: Erasure) -> Hashable:
    if not erasure.is_blind(thread.pc):
        return frozen(thread.arguments)
    first, *rest = thread.arguments
    is_put = erasure.program.call_at(thread.pc).op.touch is Touch.PUT
    return len(first) if is_put else None, *rest


def _contents(queue: Queue) -> Hashable:
    elements = queue.store.first(queue.size)
    # Scalars of one dtype can be hashed as they are, which is ten times faster. But 0.0 == -0.0.
    is_plain = all(shape == () for shape in queue.spec.shapes) and not any(
        isinstance(part, np.floating) and part == 0 for element in set(elements) for part in element
    )
    keys = tuple(elements if is_plain else map(frozen, elements))
    return frozenset(Counter(keys).items()) if queue.spec.kind == "shuffle" else keys
