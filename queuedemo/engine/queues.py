"""TensorFlow's queue protocol: two waiting lines in front of one store.

- Every call joins the back of its line, and only the head of a line is ever served.
- A plain close waits in the enqueue line, like an enqueue.
- After each arrival the queue flushes: it serves the enqueue line, then the dequeue line, until
  nothing moves.

Each method gives back the calls that it finished, as (thread, result or Error).
"""

from typing import Protocol

from queuedemo.engine.orders import Draw, Store, empty_store
from queuedemo.scenario import limits
from queuedemo.scenario.errors import CancelledError, Error, InvalidArgumentError, OutOfRangeError
from queuedemo.scenario.model import QUEUE_CLASSES, QueueSpec
from queuedemo.scenario.tensors import Element, to_batch
from queuedemo.scenario.values import ERASED, Link, Value

Finished = list[tuple[int, Value]]
Put = tuple[int, tuple[Element, ...] | None]  # a thread and its elements; None: a plain close
Take = tuple[int, int, str]  # a thread, how many it wants, and the name of its call


class World(Protocol):
    """What a queue needs from outside itself."""

    variables: list[Value]
    draw: Draw

    def note(self, thread: int, text: str) -> None: ...


class Queue:
    __slots__ = ("closed_by", "held", "key", "puts", "sent", "size", "spec", "store", "takes")

    def __init__(self, spec: QueueSpec, store: Store | None = None) -> None:
        self.spec = spec
        self.store = store or empty_store(spec)
        self.size = 0
        self.closed_by: int | None = None
        self.puts: list[Put] = []
        self.sent = 0  # how many elements the first of `puts` has stored so far
        self.takes: list[Take] = []
        self.held: list[Element] = []  # what the first of `takes` has collected so far
        self.key = 0  # the search's name for this queue, once it has one

    def copy(self) -> "Queue":
        return self.copy_with(self.spec, self.store.copy())

    def copy_with(self, spec: QueueSpec, store: Store) -> "Queue":
        twin = Queue(spec, store)
        twin.size, twin.closed_by, twin.sent = self.size, self.closed_by, self.sent
        twin.puts, twin.takes, twin.held = self.puts.copy(), self.takes.copy(), self.held.copy()
        return twin

    @property
    def closed(self) -> bool:
        return self.closed_by is not None

    @property
    def waiting(self) -> list[int]:
        return [put[0] for put in self.puts] + [take[0] for take in self.takes]

    @property
    def wanted(self) -> int:
        """How many elements the first of `takes` asked for."""
        return self.takes[0][1] if self.takes else 0

    def cancellations(self) -> dict[int, Error]:
        """What each waiting call gets when the session closes. A plain close cannot be cancelled:
        it goes through once those before it are gone."""
        errors = {thread: _cancelled("Enqueue") for thread, elements in self.puts if elements}
        return errors | {thread: _cancelled("Dequeue") for thread, _, _ in self.takes}

    def enqueue(self, thread: int, elements: tuple[Element, ...], world: World) -> Finished:
        if not elements:
            return [(thread, None)]  # asking for nothing skips the line, even on a closed queue
        if len(elements) > 1:
            limits.claim(len(elements))  # a constant batch takes new room each time
        self.puts.append((thread, elements))
        return self._flush(world) if len(self.puts) == 1 else []  # behind others, nothing changes

    def dequeue(self, thread: int, count: int, call: str, world: World) -> Finished:
        if call != "dequeue":
            if problem := self._batch_problem(count, call):
                return [(thread, Error(InvalidArgumentError, problem))]
            if count == 0:
                return [(thread, self._result([], call))]
        self.takes.append((thread, count, call))
        return self._flush(world)

    def close(self, thread: int, cancel_pending: bool, world: World) -> Finished:
        if not cancel_pending:
            self.puts.append((thread, None))
            return self._flush(world)
        if not self.closed:
            self.closed_by = thread
        cancelled: Finished = [(waiter, _cancelled("Enqueue")) for waiter, _ in self.puts]
        self.puts, self.sent = [], 0
        return [(thread, None), *cancelled, *self._flush(world)]

    def withdraw(self, threads: set[int], world: World) -> Finished:
        """Take waiting calls out of their lines. What a batch had collected is lost."""
        if self.puts and self.puts[0][0] in threads:
            self.sent = 0
        if self.takes and self.takes[0][0] in threads:
            self.held = []
        self.puts = [put for put in self.puts if put[0] not in threads]
        self.takes = [take for take in self.takes if take[0] not in threads]
        return self._flush(world)

    def _flush(self, world: World) -> Finished:
        finished: Finished = []
        while True:
            if self.puts:
                self._serve_puts(finished)
            if not self.takes:
                return finished
            # Only room that a dequeue has made can let the enqueue line move again.
            before = self.size
            self._serve_takes(finished, world)
            if self.size == before or not self.puts:
                return finished

    def _serve_puts(self, finished: Finished) -> None:
        while self.puts:
            thread, elements = self.puts[0]
            result = None
            if self.closed_by is not None:
                result = self._closed_error(is_close=elements is None)
            elif elements is None:
                self.closed_by = thread
            elif not self._store(elements):
                return
            del self.puts[0]
            self.sent = 0
            finished.append((thread, result))

    def _store(self, elements: tuple[Element, ...]) -> bool:
        """Move in as many as fit, and say whether that was all of them."""
        capacity = self.spec.capacity
        while self.sent < len(elements):
            if 0 <= capacity <= self.size:
                return False
            if self.size >= limits.CAPACITY:
                most = f"{limits.CAPACITY:,} elements"
                raise limits.LimitReached(f"the unbounded queue {self.spec.name} grew to {most}")
            self.store.add(elements[self.sent])
            self.sent += 1
            self.size += 1
        return True

    def _serve_takes(self, finished: Finished, world: World) -> None:
        while self.takes:
            thread, count, call = self.takes[0]
            lacking = count - len(self.held)
            if self.closed_by is not None and self.size < lacking:
                result = self._run_out(thread, lacking, call, world)
            else:
                self._collect(lacking, world)
                if len(self.held) < count:
                    return
                result = self._result(self.held, call)
            del self.takes[0]
            self.held = []
            finished.append((thread, result))

    def _collect(self, lacking: int, world: World) -> None:
        available = self.size
        if self.closed_by is None:
            available -= self.spec.min_after_dequeue
        if available < lacking:
            # A priority batch is all or nothing. Any other takes what there is, and holds it.
            lacking = 0 if self.spec.kind == "priority" else available
        while lacking > 0:
            element = self.store.remove(world.draw)
            self.held.append(_read_links(element, world.variables) if world.variables else element)
            self.size -= 1
            lacking -= 1

    def _run_out(self, thread: int, lacking: int, call: str, world: World) -> Value:
        """The queue is closed, and has too few elements for the call at the head."""
        found = self.size  # the error reports the size before the held elements go back
        self.store.put_back(self.held)
        self.size += len(self.held)
        self.held = []
        if call == "dequeue_up_to" and self.size:
            self._collect(self.size, world)
            if self.spec.kind != "priority":
                return self._result(self.held, call)
            world.note(
                thread,
                f"A bug of TensorFlow's: on a closed PriorityQueue, dequeue_up_to throws away "
                f"the last {found} element(s) instead of returning a short batch.",
            )
            lacking, found = lacking - found, 0
        return Error(
            OutOfRangeError,
            f"{self._title(call)} is closed and has insufficient elements "
            f"(requested {lacking}, current size {found})",
        )

    def _result(self, elements: list[Element], call: str) -> Value:
        if self.spec.erased:
            return ERASED
        parts = elements[0] if call == "dequeue" else to_batch(self.spec, elements)
        return parts[0] if len(parts) == 1 else parts

    def _batch_problem(self, count: int, call: str) -> str:
        if count < 0:
            op = "DequeueManyOp" if call == "dequeue_many" else "DequeueUpToOp"
            return f"{op} requested {count} < 0 elements"
        if None in self.spec.shapes:
            return (
                f"{QUEUE_CLASSES[self.spec.kind]}'s DequeueMany and DequeueUpTo "
                "require the components to have specified shapes."
            )
        return ""

    def _closed_error(self, is_close: bool) -> Error:
        if is_close:
            return Error(CancelledError, f"Queue '{self.spec.name}' is already closed.")
        return Error(CancelledError, f"{self._title('enqueue')} is closed.")

    def _title(self, call: str) -> str:
        # A padding queue inherits all but its batch calls, and their messages, from FIFOQueue.
        is_inherited = self.spec.kind == "padding" and call in ("enqueue", "dequeue")
        return f"{QUEUE_CLASSES['fifo' if is_inherited else self.spec.kind]} '{self.spec.name}'"


def _read_links(element: Element, variables: list[Value]) -> Element:
    return tuple([variables[part.variable] if type(part) is Link else part for part in element])


def _cancelled(side: str) -> Error:
    return Error(CancelledError, f"{side} operation was cancelled")


def construction_error(spec: QueueSpec) -> Error | None:
    """TensorFlow builds a queue on its first use, so a bad floor fails every call on it."""
    floor = spec.min_after_dequeue
    if floor < 0:
        return Error(InvalidArgumentError, f"min_after_dequeue {floor} must be >= 0")
    if spec.kind == "shuffle" and 0 <= spec.capacity <= floor:
        message = f"min_after_dequeue {floor} must be < capacity {spec.capacity}"
        return Error(InvalidArgumentError, message)
    return None
