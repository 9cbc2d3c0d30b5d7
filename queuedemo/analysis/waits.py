"""What a thread is doing or waiting for at one moment, in a few words."""

from queuedemo.analysis.phrases import names_of, plural, seconds
from queuedemo.engine.coordinator import awaited
from queuedemo.engine.queues import Queue
from queuedemo.engine.state import BLOCKED, CREATED, DONE, FAILED, NEW, SLEEPING, State
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import Call


def status_of(state: State, who: int) -> str:
    status = state.threads[who].status
    return NEW if status is CREATED else status


def detail_of(state: State, who: int) -> str:
    thread = state.threads[who]
    if thread.status is NEW or thread.status is CREATED:
        return "not started"
    if thread.status is DONE:
        return ""
    if thread.status is FAILED:
        return next(error.name for dead, error in reversed(state.deaths) if dead == who)
    if thread.status is SLEEPING:
        return f"wakes in {seconds(state.deadlines[who] - state.now)}"
    if thread.status is BLOCKED:
        left = (
            f" ({seconds(state.deadlines[who] - state.now)} left)" if who in state.deadlines else ""
        )
        return obstacle(state, who) + left
    return action(state.program.call_at(thread.pc))


def action(call: Call) -> str:
    return f"read {call.text}" if call.op.touch is Touch.READ else call.text


def obstacle(state: State, who: int) -> str:
    """Why a blocked thread cannot go on."""
    call = state.program.call_at(state.threads[who].pc)
    if call.op.touch is Touch.AWAIT_STOP:
        return "waits for a stop request"
    if who in state.joins:
        others = list(awaited(state, who))
        whom = names_of(state, others) if len(others) < 3 else plural(len(others), "thread")
        return f"waits for {whom} to end"
    queue = state.queues[call.subject]
    if call.op.touch is Touch.TAKE:
        return _take_obstacle(state, who, queue)
    if call.op.touch is Touch.CLOSE:
        return f"its close is behind {state.name(queue.puts[0][0])}"
    return f"{queue.spec.name} is full"


def _take_obstacle(state: State, who: int, queue: Queue) -> str:
    head, count, _ = queue.takes[0]
    name = queue.spec.name
    if not queue.size and not (head == who and queue.held):
        return f"{name} is empty"
    if head != who:
        return f"in line behind {state.name(head)}"
    if queue.spec.kind == "priority":
        return f"{name} has {queue.size} of its {count}"
    if queue.size:
        return f"{name} keeps {queue.spec.min_after_dequeue} back"
    return f"holds {len(queue.held)} of {count}; {name} is empty"
