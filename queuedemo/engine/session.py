"""The calls that go through the Session, on queues and variables, and what closing it does."""

import numpy as np

from queuedemo.engine import threads
from queuedemo.engine.queues import Finished
from queuedemo.engine.state import WARNED, State, Thread
from queuedemo.scenario.errors import CancelledError, Error
from queuedemo.scenario.program import Call
from queuedemo.scenario.values import ERASED, Link, Value


def enqueue(state: State, who: int, thread: Thread, call: Call) -> None:
    elements, timeout = thread.arguments
    queue = state.queue_to_change(call.subject)
    if call.links:
        elements = (tuple([_linked(state, part) for part in elements[0]]),)
    _deliver(state, who, queue.enqueue(who, elements, state), timeout)


def _linked(state: State, part: Value) -> Value:
    """A TensorFlow 1 variable is queued as itself, and read only when it is dequeued."""
    if type(part) is not Link:
        return part
    value = state.variables[part.variable]
    return value if part.is_copy else Link(part.variable, value)


def dequeue(state: State, who: int, thread: Thread, call: Call) -> None:
    count = 1 if call.op.name == "dequeue" else thread.arguments[0]
    finished = state.queue_to_change(call.subject).dequeue(who, count, call.op.name, state)
    _deliver(state, who, finished, thread.arguments[-1])


def close_queue(state: State, who: int, thread: Thread, call: Call) -> None:
    finished = state.queue_to_change(call.subject).close(who, thread.arguments[0], state)
    _deliver(state, who, finished, None)


def _deliver(state: State, who: int, finished: Finished, timeout: int | None) -> None:
    """Hand every finished call its result. If the caller's is not among them, the caller waits."""
    must_wait = True
    for waiter, result in finished:
        threads.finish(state, waiter, result)
        if waiter == who:
            must_wait = False
    if must_wait:
        threads.wait(state, who, timeout)


def size(state: State, who: int, thread: Thread, call: Call) -> None:
    threads.finish(state, who, np.int32(state.queues[call.subject].size))


def is_closed(state: State, who: int, thread: Thread, call: Call) -> None:
    threads.finish(state, who, state.queues[call.subject].closed)


def read(state: State, who: int, thread: Thread, call: Call) -> None:
    threads.finish(state, who, state.variables[call.subject])


def assign(state: State, who: int, thread: Thread, call: Call) -> None:
    state.variables[call.subject] = thread.arguments[0]
    read(state, who, thread, call)


def assign_add(state: State, who: int, thread: Thread, call: Call) -> None:
    with np.errstate(all="ignore"):  # an int wraps round, as in TensorFlow
        state.variables[call.subject] += thread.arguments[0]
    read(state, who, thread, call)


def idle(state: State, who: int, thread: Thread, call: Call) -> None:
    threads.finish(state, who, ERASED)


def close_session(state: State, who: int, thread: Thread, call: Call) -> None:
    state.session_open = False
    threads.finish(state, who)
    for number, queue in enumerate(state.queues):
        if errors := queue.cancellations():
            cancel_waits(state, number, errors)


def cancel_waits(state: State, number: int, errors: dict[int, Error]) -> None:
    """Fail calls that are waiting on a queue, and serve those that stood behind them."""
    queue = state.queue_to_change(number)
    if not queue.closed:
        for who in errors:
            side = "enqueue" if any(who == waiter for waiter, _ in queue.puts) else "dequeue"
            warning = f"Skipping cancelled {side} attempt with queue not closed"
            state.tell(WARNED, who, f"{queue.spec.name}: {warning}")
    for who, result in [*errors.items(), *queue.withdraw(set(errors), state)]:
        threads.finish(state, who, result)


def closed_session_error(state: State, who: int) -> Error:
    # A runner calls a compiled op, and so misses the check that sess.run makes in Python.
    if state.program.runs_for_runner(who):
        return Error(CancelledError, "Session has been closed.")
    return Error(RuntimeError, "Attempted to use a closed Session.")
