"""Every cause that an ending can name, with its fix.

Where several hold, the one listed first is the root: a producer that died explains more than the
consumer that it left waiting.
"""

from typing import NamedTuple

from queuedemo.engine.state import State
from queuedemo.scenario.errors import Error

_CLOSE = "Call {queue}.close() after the last enqueue, and catch OutOfRangeError."
_CANCEL = "{queue}.close(cancel_pending_enqueues=True)"
_REAL_ERROR = "Mend that line. Always join, or a closed queue looks like the end of the data."

_CAUSES = {
    # Why a thread waits for ever.
    "runner died": (
        "{other} died of {error} and left {queue} open, so its consumer waits on.",
        "Hand the runner `coord` (coordinator: true): it closes the queue and reports the error.",
    ),
    "producer died": (
        "{other} died of {error} and left {queue} open, so its consumer waits on.",
        "Mend that line, and close {queue} in a `finally`, so that its consumer is told.",
    ),
    "error handed over": (
        "{other} raised {error} and requested a stop, but that leaves {queue} open.",
        "Mend that line, and close {queue} in a `finally`: a stop request wakes nobody.",
    ),
    "other died": (
        "{other} died of {error}, and the others were never told.",
        "Stop the other threads in a `finally`, so that an error stops them too.",
    ),
    "not registered": (
        "The runner {group} is not registered, so start_queue_runners() does not start it.",
        "Register it (registered: true), or call {group}.create_threads().",
    ),
    "runner not started": (
        "The runner {group} was never started: declaring a runner starts no thread.",
        "Call start_queue_runners() or {group}.create_threads() before the first dequeue.",
    ),
    "only created": (
        "The threads of {group} were created with start=False, and never started.",
        "Call {group}.start(), or pass start=True.",
    ),
    "thread not started": (
        "{group} was never started.",
        "Call {group}.start() before waiting for it.",
    ),
    "batch never fits": (
        "A priority queue's batch is all or nothing, and {count} never fit in {queue}.",
        "Ask for fewer, or raise the capacity.",
    ),
    "floor": (
        "{queue} keeps {count} back (min_after_dequeue) until it is closed, and it stays open.",
        _CLOSE,
    ),
    "no capacity": ("{queue} has capacity 0, so nothing ever fits.", "Give it room for one."),
    "no coord": (
        "{group} was never handed `coord`, so nothing can stop its threads.",
        "Hand it `coord` (coordinator: true), then request_stop() and join().",
    ),
    "wrong queue": (
        "A closer closes only that runner's `queue`, and {name} is blocked on {queue}.",
        "Write `queue: {queue}` for {group}, or close {queue} as well.",
    ),
    "stop missed when full": (
        "A stop request only sets a flag, and {name}, blocked on the full {queue}, never reads it.",
        f"After request_stop(), call {_CANCEL}.",
    ),
    "stop missed when empty": (
        "A stop request only sets a flag, and {name}, waiting on {queue}, never reads it.",
        "After request_stop(), close {queue}, and catch OutOfRangeError in {name}.",
    ),
    "close in line": (
        "A plain close waits behind the enqueues that are blocked on {queue}.",
        f"Call {_CANCEL}.",
    ),
    "join without stop": (
        "join() only waits: nobody calls coord.request_stop(), so {name} never ends.",
        "Call coord.request_stop() before join().",
    ),
    "no stop": (
        "Nobody calls coord.request_stop(), so {name} never ends.",
        "Request a stop when the work is done, and then join.",
    ),
    "stale size": (
        "{name} checked {queue}.size(), but another thread took the element before it could.",
        f"Do not look first. {_CLOSE}",
    ),
    "close after join": (
        "{other} would close {queue} only after its join, which waits for {name}.",
        "Close {queue} before the join, and catch OutOfRangeError in {name}.",
    ),
    "never closed": (
        "{other} will enqueue no more, but {queue} is still open, so {name} waits on.",
        _CLOSE,
    ),
    "asks a closed queue": (
        "{queue} is closed, but {name} goes on asking.",
        "Leave the loop on OutOfRangeError.",
    ),
    "no producer": (
        "{name} waits for an element, and no other thread ever enqueues to {queue}.",
        "Enqueue first, or add a thread that fills {queue}.",
    ),
    "no consumer": (
        "{name} puts more into {queue} than it holds, and no other thread ever dequeues.",
        "Raise the capacity, or dequeue in another thread.",
    ),
    "consumer done": (
        "{other} will dequeue no more, and nobody closes {queue} to free {name}.",
        f"Call {_CANCEL} when the consumer is done.",
    ),
    "deadlock on a join": (
        "A deadlock: {ring}.",
        "Let {name} do its part with the queue before it joins.",
    ),
    "deadlock when full": (
        "A deadlock: {ring}.",
        "Dequeue as you go, or give the queues room for everything.",
    ),
    "deadlock": (
        "A deadlock: {ring}.",
        "Let one of them enqueue first, or have all threads use the queues in one order.",
    ),
    "polls a size": (
        "{name} loops on {queue}.size(), and no size that {queue} can still reach ends the loop.",
        "Check the condition against the capacity. A dequeue waits by itself, with no polling.",
    ),
    "polls a variable": (
        "{name} loops on {variable}, and no other thread ever sets it.",
        "Set {variable} in another thread, and start that thread first.",
    ),
    "loop": (
        "{name} is in a loop that nothing ends.",
        "Give the loop a way out, such as `while not coord.should_stop()` and a stop request.",
    ),
    "stuck": (
        "{name} is blocked in {call}, and no thread that could free it ever gets that far.",
        "Look at what the other threads above are waiting for.",
    ),
    # Why a thread died.
    "raised by join": (
        "{other} raised {error}, and `coord` stopped everything. Only join() shows the real error.",
        _REAL_ERROR,
    ),
    "hidden by coord": (
        "{other} raised {error}, so {queue} was closed. The closed queue hides the real error.",
        "Mend that line, and call coord.join() in a `finally`: it raises the real error.",
    ),
    "hidden by a close": (
        "{other} closed {queue} as it died of {error}, and that looks like the end of the data.",
        "Mend that line, or catch the error there. Catch OutOfRangeError for the real end.",
    ),
    "never reported": (
        "{other} raised {error}. `coord` kept it, and nobody will ever see it.",
        "Call coord.join(), which raises it.",
    ),
    "session closed": (
        "The session was closed while other threads were still using it.",
        "Stop them first: hand runners `coord`, then request_stop() and join().",
    ),
    "main after close": ("main called {call} after the session was closed.", "Close it last."),
    "enqueue after close": (
        "{other} closed {queue}, and a closed queue takes no enqueue and no second close.",
        "Close once, after the last enqueue, or catch CancelledError.",
    ),
    "priority bug": (
        "A bug of TensorFlow's: on a closed PriorityQueue, dequeue_up_to loses a short batch.",
        "Take the last elements with dequeue(), one at a time.",
    ),
    "short batch": (
        "The data ended, and the {count} left in {queue} cannot fill a batch.",
        "Use dequeue_up_to for a last short batch, and catch OutOfRangeError.",
    ),
    "end of data": (
        "{other} closed {queue} and it ran empty. OutOfRangeError is how the data's end arrives.",
        "Catch OutOfRangeError in {name}.",
    ),
    "timeout": (
        "{call} waited longer than its timeout.",
        "Allow it more time, or catch DeadlineExceededError.",
    ),
    "slow to stop": (
        "{other} did not end within the grace period after the stop request.",
        "Check coord.should_stop() more often, or allow a longer grace period.",
    ),
    "no shape": (
        "A batch needs a declared shape, and {queue} has none.",
        "Give the queue a `shape`, such as [] or [2].",
    ),
    "bad floor": (
        "A shuffle queue must have room for more than it keeps back.",
        "Set min_after_dequeue from 0 to one below the capacity.",
    ),
    "uncaught": (
        "{other} raised {error}, and no `except` caught it.",
        "Mend that line, or catch the error.",
    ),
}


class Cause(NamedTuple):
    rank: int
    text: str
    fix: str


def cause(kind: str, /, **names: object) -> Cause:
    text, fix = _CAUSES[kind]
    return Cause(list(_CAUSES).index(kind), text.format(**names), fix.format(**names))


def blame(state: State, error: Error) -> dict[str, str]:
    """Who raised an error and where, as the causes above name them."""
    place = state.program.code[error.pc].place if error.pc >= 0 else None
    who = error.thread if error.thread >= 0 else state.coordinator.stopped_by or 0
    return {
        "other": state.name(who),
        "error": error.name + (f" on line {place.line}" if place else ""),
    }
