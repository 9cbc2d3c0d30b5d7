"""The one way in: `begin` makes a program's first state, and `step` makes one move.

A move is the number of a ready thread, which then makes the call that it stands at, or CLOCK.
The seeded scheduler, a typed schedule, the keyboard, real threads and the search differ only in
how they pick it.
"""

from collections.abc import Callable
from math import inf

from queuedemo.engine import clock, coordinator, runners, session, threads
from queuedemo.engine.orders import Draw
from queuedemo.engine.queues import construction_error
from queuedemo.engine.state import PRINTED, Event, State, Thread
from queuedemo.scenario.limits import LimitReached, allow_work
from queuedemo.scenario.program import MAIN, Call, Program
from queuedemo.scenario.schedule import CLOCK


def begin(program: Program) -> State:
    state = State(program)
    allow_work()
    try:
        threads.start(state, MAIN, daemon=False)
        _after_endings(state)
    except LimitReached as limit:
        state.over, state.limit = True, str(limit)
    allow_work(inf)
    return state


def can_move(state: State, move: int) -> bool:
    return not state.over and (bool(state.deadlines) if move == CLOCK else move in state.ready)


def possible_moves(state: State) -> list[int]:
    return [move for move in (*state.ready, CLOCK) if can_move(state, move)]


def step(state: State, move: int, draw: Draw) -> list[Event]:
    """Make a possible move, changing `state`, and tell what happened."""
    state.events, state.draw = [], draw
    allow_work()  # local code is free for the scenario, but not for the machine
    try:
        if move == CLOCK:
            clock.advance(state)
        else:
            thread = state.threads[move]
            call: Call = state.program.code[thread.pc]  # type: ignore[assignment]
            if call.needs_session and not state.session_open:
                threads.finish(state, move, session.closed_session_error(state, move))
            elif call.on_shuffle and (error := construction_error(state.queues[call.subject].spec)):
                threads.finish(state, move, error)
            else:
                _RULES[call.key](state, move, thread, call)
        if state.anyone_ended:
            _after_endings(state)
    except LimitReached as limit:
        state.over, state.limit = True, str(limit)
    allow_work(inf)
    return state.events


def _after_endings(state: State) -> None:
    while state.anyone_ended:  # a joiner that is let go may end in its turn
        state.anyone_ended = False
        coordinator.release_joiners(state)
    state.over = next(state.holding_up(), None) is None


def _print(state: State, who: int, thread: Thread, call: Call) -> None:
    for line in thread.arguments[0].split("\n"):
        state.tell(PRINTED, who, line)
    threads.finish(state, who)


def _random(state: State, who: int, thread: Thread, call: Call) -> None:
    threads.finish(state, who, state.draw(0))


def _lap(state: State, who: int, thread: Thread, call: Call) -> None:
    threads.finish(state, who)


_RULES: dict[str, Callable[[State, int, Thread, Call], None]] = {
    "queue.enqueue": session.enqueue,
    "queue.enqueue_many": session.enqueue,
    "queue.dequeue": session.dequeue,
    "queue.dequeue_many": session.dequeue,
    "queue.dequeue_up_to": session.dequeue,
    "queue.size": session.size,
    "queue.is_closed": session.is_closed,
    "queue.close": session.close_queue,
    "variable.read": session.read,
    "variable.assign": session.assign,
    "variable.assign_add": session.assign_add,
    "variable.idle": session.idle,
    "sess.close": session.close_session,
    "runner.create_threads": runners.create_threads,
    "runner.start": runners.start_group,
    "runner.join": coordinator.join_group,
    "thread.start": runners.start_group,
    "thread.join": coordinator.join_group,
    ".start_queue_runners": runners.start_queue_runners,
    ".count_epoch": runners.count_epoch,
    ".last_one_out": runners.last_one_out,
    "coord.should_stop": coordinator.should_stop,
    "coord.request_stop": coordinator.request_stop,
    "coord.wait_for_stop": coordinator.wait_for_stop,
    "coord.join": coordinator.join_all,
    ".sleep": clock.sleep,
    ".print": _print,
    ".random": _random,
    ".lap": _lap,
}
