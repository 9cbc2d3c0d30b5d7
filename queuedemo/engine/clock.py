"""Virtual time. It stands still until someone chooses the clock as the next move."""

from queuedemo.engine import coordinator, session, threads
from queuedemo.engine.state import SLEEPING, State, Thread
from queuedemo.scenario.errors import DeadlineExceededError, Error
from queuedemo.scenario.program import Call

_TIMED_OUT = Error(DeadlineExceededError, "Timed out waiting for notification")


def sleep(state: State, who: int, thread: Thread, call: Call) -> None:
    if ticks := thread.arguments[0]:
        threads.wait(state, who, ticks, SLEEPING)
    else:
        threads.finish(state, who)


def advance(state: State) -> None:
    """Move on to the earliest deadline, and end every wait that has it."""
    state.now = min(state.deadlines.values())
    due = [who for who, deadline in state.deadlines.items() if deadline == state.now]
    timeouts: dict[int, dict[int, Error]] = {}
    for who in due:
        if state.threads[who].status is SLEEPING:
            threads.finish(state, who)
        elif who not in state.joins:
            queue = state.program.call_at(state.threads[who].pc).subject
            timeouts.setdefault(queue, {})[who] = _TIMED_OUT
    for queue, errors in timeouts.items():
        session.cancel_waits(state, queue, errors)
    # Joins come last: a thread that ends at the very moment of the deadline has made it.
    coordinator.end_joins(state, [who for who in due if who in state.joins])
