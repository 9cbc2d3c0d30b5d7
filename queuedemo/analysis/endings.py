"""How a finished run ended: who is left waiting for what, who died of what, and why."""

from typing import NamedTuple

from queuedemo.analysis.causes import Cause, blame, cause
from queuedemo.analysis.detective import Detective, is_out_of_grace
from queuedemo.analysis.phrases import names_of, plural
from queuedemo.analysis.run import Run
from queuedemo.analysis.waits import action, obstacle
from queuedemo.engine.queues import Queue, construction_error
from queuedemo.engine.session import closed_session_error
from queuedemo.engine.state import BLOCKED, CREATED, FAILED, NEW, NOTED, State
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
            f"The program exits, but {died} died.", errors, cause=_why_died(run, who, error)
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
    root = Detective(state, run.moving).root_cause(list(state.holding_up()))
    return Explanation("The program prints for ever.", errors, cause=root)


def _report(state: State, who: int, error: Error) -> str:
    if state.program.routine_of(who).role == "worker":
        return f"Exception in QueueRunner: {error.message} ({error.name} in {state.name(who)})"
    return f"Exception in thread {state.name(who)}: {error.name}: {error.message}".removesuffix(
        ": "
    )


def _hang(detective: Detective, errors: list[str]) -> Explanation:
    state = detective.state
    stuck = list(state.holding_up())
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
        texts = list(dict.fromkeys(map(action, calls)))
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
        headline = f"The program exits: main and {len(started) - 1} other threads have all ended."
    else:
        headline = "The program exits: main, its only thread, has ended."
    error = None if state.coordinator.joined else state.coordinator.error
    return Explanation(
        headline, [], cause=cause("never reported", **blame(state, error)) if error else None
    )


def _why_died(run: Run, who: int, error: Error) -> Cause:
    state, call = run.state, run.program.code[error.pc]
    if error.thread != who:
        return cause("raised by join", **blame(state, error))
    if is_out_of_grace(state, who, error):
        return _why_stragglers(state, error)
    if isinstance(call, Call) and call.needs_session:
        names = {"name": state.name(who), "call": call.text}
        queue = state.queues[call.subject] if call.op.owner == "queue" else None
        was_cancelled = error.kind is CancelledError and not (queue and queue.closed)
        if not state.session_open and (
            was_cancelled or error.message == closed_session_error(state, who).message
        ):
            return cause("main after close" if who == MAIN else "session closed", **names)
        if queue and (
            found := _why_refused(run, who, error, queue, names | {"queue": queue.spec.name})
        ):
            return found
    return cause("uncaught", **blame(state, error))


def _why_refused(
    run: Run, who: int, error: Error, queue: Queue, names: dict[str, str]
) -> Cause | None:
    state = run.state
    if error.kind is DeadlineExceededError:
        return cause("timeout", **names)
    if construction_error(queue.spec):
        return cause("bad floor")
    if "specified shapes" in error.message:
        return cause("no shape", **names)
    if queue.closed_by is None or error.kind not in (CancelledError, OutOfRangeError):
        return None
    if (kept := state.coordinator.error) and kept.thread != who:
        return cause("hidden by coord", **names | blame(state, kept))
    for dead, first in state.deaths:
        if dead == queue.closed_by != who:
            return cause("hidden by a close", **names | blame(state, first))
    names["other"] = state.name(queue.closed_by)
    if error.kind is CancelledError:
        return cause("enqueue after close", **names)
    if any(
        event.kind is NOTED and (event.who, event.thread.pc) == (who, error.pc)
        for _, event in run.remarks
    ):
        return cause("priority bug")
    return cause("short batch" if queue.size else "end of data", count=queue.size, **names)


def _why_stragglers(state: State, error: Error) -> Cause:
    names, detective = error.message.rpartition(": ")[2].split(), Detective(state)
    stragglers = [who for who in range(len(state.threads)) if state.name(who) in names]
    blocked = [who for who in stragglers if state.threads[who].status is BLOCKED]
    if blocked:
        return detective.root_cause(blocked)
    return cause("slow to stop", other=names_of(state, stragglers))
