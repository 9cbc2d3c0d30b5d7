"""How a finished run ended: who is left waiting for what, who died of what, and why."""

from typing import NamedTuple

from queuedemo.analysis.causes import Cause, Detective, where
from queuedemo.analysis.run import Run
from queuedemo.analysis.waits import names_of, obstacle, plural
from queuedemo.engine.state import CREATED, FAILED, NEW, State
from queuedemo.scenario.errors import (
    CancelledError,
    DeadlineExceededError,
    Error,
    OutOfRangeError,
)
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, Call


class Explanation(NamedTuple):
    headline: str
    errors: list[str]  # as TensorFlow or Python would report them, one for each death
    situation: str = ""
    threads: tuple[tuple[str, str], ...] = ()  # some names, and what those threads do for ever
    cause: Cause | None = None


def explain(run: Run) -> Explanation:
    state = run.state
    errors = [_report(state, who, error) for who, error in state.deaths]
    if run.outcome == "hang":
        return _hang(Detective(state, run.moving), errors)
    if run.outcome == "error":
        died = plural(len(errors), "thread")
        # Main's error is the one that a user meets, and its cause leads back to any other.
        who, error = min(state.deaths, key=lambda death: death[0] != MAIN)
        return Explanation(
            f"The program exits, but {died} died.", errors, cause=_why_died(state, who, error)
        )
    if run.outcome == "clean":
        return _clean(state)
    if run.stopped:
        growing = [queue for queue in state.queues if queue.spec.capacity < 0 and queue.size > 1000]
        note = (
            f"{growing[0].spec.name} is unbounded, and holds {growing[0].size:,} elements."
            if growing
            else ""
        )
        return Explanation(f"The run was stopped: {run.stopped}.", errors, note)
    cause = Detective(state, run.moving).root_cause(_holding_up(state))
    return Explanation("The program prints for ever.", errors, cause=cause)


def _report(state: State, who: int, error: Error) -> str:
    if state.program.routine_of(who).role == "worker":
        return f"Exception in QueueRunner: {error.message} ({error.name} in {state.name(who)})"
    return f"Exception in thread {state.name(who)}: {error.name}: {error.message}".removesuffix(
        ": "
    )


def _holding_up(state: State) -> list[int]:
    """The threads that keep the process alive, main first."""
    return [
        who for who, thread in enumerate(state.threads) if state.is_alive(who) and not thread.daemon
    ]


def _hang(detective: Detective, errors: list[str]) -> Explanation:
    state = detective.state
    stuck = _holding_up(state)
    if state.is_alive(MAIN):
        situation, stuck = "main can never finish:", [MAIN]
        listed = [who for who in range(len(state.threads)) if state.is_alive(who)]
    else:
        fate = "has died" if state.threads[MAIN].status is FAILED else "has finished"
        kind = "is not a daemon" if len(stuck) == 1 else "are not daemons"
        situation = f"main {fate}, and Python waits for {plural(len(stuck), 'thread')} that {kind}:"
        listed = stuck
    fates: dict[str, list[int]] = {}
    for who in listed:
        fates.setdefault(_fate(detective, who), []).append(who)
    threads = tuple((names_of(state, group), fate) for fate, group in fates.items())
    return Explanation(
        "The program can never exit.", errors, situation, threads, detective.root_cause(stuck)
    )


def _fate(detective: Detective, who: int) -> str:
    calls = detective.calls_of(who)
    if detective.is_looping(who):
        texts = list(dict.fromkeys(call.text for call in calls))
        return f"repeating {', '.join(texts[:3])} for ever"
    never = {Touch.PUT: ", and nobody dequeues", Touch.TAKE: ", and nothing more will come"}
    reason = obstacle(detective.state, who) + never.get(calls[0].op.touch, "")
    return f"blocked in {calls[0].text}: {reason}"


def _clean(state: State) -> Explanation:
    started = [
        who for who, thread in enumerate(state.threads) if thread.status not in (NEW, CREATED)
    ]
    daemons = [who for who in started if state.is_alive(who)]
    if daemons:
        headline = f"The program exits, and cuts off {plural(len(daemons), 'daemon thread')}."
    elif len(started) == 2:
        headline = f"The program exits: main and {state.name(started[1])} have both ended."
    elif len(started) > 2:
        headline = f"The program exits: main and {plural(len(started) - 1, 'other thread')} have all ended."
    else:
        headline = "The program exits: main, its only thread, has ended."
    error, cause = state.coordinator.error, None
    if error and not state.coordinator.joined:
        text = f"{_origin(state, error)}. `coord` kept it, and nobody will ever see it."
        cause = Cause(text, "Call coord.join(), which raises it.")
    return Explanation(headline, [], cause=cause)


def _origin(state: State, error: Error) -> str:
    if error.pc < 0:
        return f"{error.name} was handed to request_stop()"
    return f"{state.name(error.thread)} raised {error.name}{where(state, error)}"


def _why_died(state: State, who: int, error: Error) -> Cause:
    instruction = state.program.code[error.pc]
    if error.thread != who:
        text = f"{_origin(state, error)}, and `coord` stopped everything. Only join() shows the real error."
        return Cause(
            text, "Mend that line. Always join, or the closed queue looks like the end of the data."
        )
    cause = _why_failed(state, who, error, instruction) if isinstance(instruction, Call) else None
    text = f"{_origin(state, error)}, and no `except` caught it."
    return cause or Cause(text, "Mend that line, or catch the error.")


def _why_failed(state: State, who: int, error: Error, call: Call) -> Cause | None:
    is_closed = call.op.owner == "queue" and state.queues[call.subject].closed
    was_cancelled = error.kind is CancelledError and not is_closed
    if (
        call.needs_session
        and not state.session_open
        and (was_cancelled or "ession" in error.message)
    ):
        if who == MAIN:
            return Cause(
                f"main called {call.text} after the session was closed.", "Close the session last."
            )
        text = "The session was closed while other threads were still using it."
        return Cause(text, "Stop them first: hand runners `coord`, then request_stop() and join().")
    if is_closed and error.kind in (CancelledError, OutOfRangeError):
        return _why_closed(state, who, error, call)
    if error.kind is DeadlineExceededError and call.op.owner == "queue":
        text = f"{call.text} waited longer than its timeout."
        return Cause(text, "Allow it more time, or catch DeadlineExceededError.")
    if call.op.touch is Touch.JOIN_ALL and error.kind is RuntimeError:
        return _why_stragglers(state, error)
    if "specified shapes" in error.message:
        text = f"A batch needs a declared shape, and {state.program.queues[call.subject].name} has none."
        return Cause(text, "Give the queue a `shape`, such as [] or [2].")
    if "min_after_dequeue" in error.message:
        text = "A shuffle queue must have room for more than it keeps back."
        return Cause(text, "Set min_after_dequeue from 0 to one below the capacity.")
    return None


def _why_closed(state: State, who: int, error: Error, call: Call) -> Cause:
    queue = state.queues[call.subject]
    assert queue.closed_by is not None
    name, closer = queue.spec.name, state.name(queue.closed_by)
    kept = state.coordinator.error
    if kept and state.program.routine_of(queue.closed_by).role in ("closer", "worker"):
        text = f"{_origin(state, kept)} ({kept.message}), so {closer} closed {name}. The closed queue hides that."
        return Cause(text, "Call coord.join() in a `finally`: it raises the real error.")
    if error.kind is CancelledError:
        text = f"{closer} closed {name}, and a closed queue takes no enqueue and no second close."
        return Cause(text, "Close once, after the last enqueue, or catch CancelledError.")
    if queue.size:
        text = f"The data ended, and the {plural(queue.size, 'element')} left in {name} cannot fill a batch."
        return Cause(text, "Use dequeue_up_to for a last short batch, and catch OutOfRangeError.")
    text = f"{closer} closed {name} and it ran empty: OutOfRangeError is how the end of the data arrives."
    return Cause(text, f"Catch OutOfRangeError in {state.name(who)}.")


def _why_stragglers(state: State, error: Error) -> Cause:
    names = error.message.rpartition(": ")[2].split()
    blocked = [
        who for who in range(len(state.threads)) if state.name(who) in names and state.is_alive(who)
    ]
    detective = Detective(state)
    detective.victim = error.thread
    if any(not detective.is_looping(who) for who in blocked):
        return detective.root_cause(blocked)
    text = f"{', '.join(names[:3])} did not end within the grace period after the stop request."
    return Cause(text, "Check coord.should_stop() more often, or allow a longer grace period.")
