"""The Coordinator, and joining threads.

A stop request only sets a flag. The first request wins, and an error that comes with it is kept
for `join` to raise. `join` waits without limit until a stop is requested, and from then on for
the grace period.
"""

from collections.abc import Iterator

from queuedemo.engine import threads
from queuedemo.engine.state import ALIVE, BLOCKED, CREATED, NEW, State, Thread
from queuedemo.scenario.errors import Error, OutOfRangeError
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, Call


def should_stop(state: State, who: int, thread: Thread, call: Call) -> None:
    threads.finish(state, who, state.coordinator.stopped_by is not None)


def request_stop(state: State, who: int, thread: Thread, call: Call) -> None:
    error, is_handling = thread.arguments
    if error and error.kind is OutOfRangeError:
        error = None  # the end of the data is a clean reason to stop
    if error and state.coordinator.joined:
        threads.finish(state, who, error)  # nobody is left to report it to
    elif state.coordinator.stopped_by is not None:
        threads.finish(state, who)
    elif error and not is_handling:
        message = "request_stop(error) works only inside the `except` block that caught the error"
        threads.finish(state, who, Error(TypeError, message))
    else:
        state.coordinator = state.coordinator._replace(stopped_by=who, error=error)
        threads.finish(state, who)
        _spread_the_word(state)


def _spread_the_word(state: State) -> None:
    for who, thread in enumerate(state.threads):
        if thread.status is BLOCKED:
            touch = state.program.call_at(thread.pc).op.touch
            if touch is Touch.AWAIT_STOP:
                threads.finish(state, who)
            elif touch is Touch.JOIN_ALL:
                threads.set_deadline(state, who, thread.arguments[0])


def wait_for_stop(state: State, who: int, thread: Thread, call: Call) -> None:
    if state.coordinator.stopped_by is None:
        threads.wait(state, who)
    else:
        threads.finish(state, who)


def join_all(state: State, who: int, thread: Thread, call: Call) -> None:
    numbers = range(MAIN + 1, len(state.program.groups))
    started = tuple(number for number in numbers if has_started(state, number))
    is_stopping = state.coordinator.stopped_by is not None
    _join(state, who, started, thread.arguments[0] if is_stopping else None)


def join_group(state: State, who: int, thread: Thread, call: Call) -> None:
    if not has_started(state, call.subject):
        threads.finish(state, who, Error(RuntimeError, "cannot join thread before it is started"))
    elif state.program.threads[who].group == call.subject:
        threads.finish(state, who, Error(RuntimeError, "cannot join current thread"))
    else:
        _join(state, who, (call.subject,), None)


def has_started(state: State, group: int) -> bool:
    return state.threads[state.program.groups[group].members[0]].status not in (NEW, CREATED)


def _join(state: State, who: int, groups: tuple[int, ...], grace: int | None) -> None:
    state.joins = state.joins | {who: groups}
    if _is_waiting(state, who):
        threads.wait(state, who, grace)
    else:
        end_joins(state, [who])


def awaited(state: State, who: int) -> Iterator[int]:
    """The threads that keep a joining thread waiting."""
    for group in state.joins[who]:
        for member in state.program.groups[group].members:
            if member != who and state.threads[member].status in ALIVE:
                yield member


def _is_waiting(state: State, who: int) -> bool:
    return next(awaited(state, who), None) is not None


def end_joins(state: State, joiners: list[int]) -> None:
    """Everyone has ended, or the grace period has. Nobody is ever killed."""
    # All are judged before any goes on, or the order that they came in would matter.
    errors = [_join_error(state, who) for who in joiners]
    state.joins = {who: groups for who, groups in state.joins.items() if who not in joiners}
    for who, error in zip(joiners, errors, strict=True):
        if _is_coordinators(state, who):
            state.coordinator = state.coordinator._replace(joined=True)
        threads.finish(state, who, error)


def _is_coordinators(state: State, who: int) -> bool:
    return state.program.call_at(state.threads[who].pc).op.touch is Touch.JOIN_ALL


def _join_error(state: State, who: int) -> Error | None:
    if not _is_coordinators(state, who):
        return None
    names = " ".join(map(state.name, awaited(state, who)))
    if state.coordinator.error or not names:
        return state.coordinator.error
    return Error(RuntimeError, f"Coordinator stopped with threads still running: {names}")


def release_joiners(state: State) -> None:
    if released := [who for who in state.joins if not _is_waiting(state, who)]:
        end_joins(state, released)
