"""Starting threads, and a QueueRunner's own bookkeeping. Its loop is code: see frames.py."""

from queuedemo.engine import threads
from queuedemo.engine.state import CREATED, NEW, WARNED, State, Thread
from queuedemo.scenario.errors import Error, OutOfRangeError
from queuedemo.scenario.program import Call

_NO_RUNNERS = (
    "`tf.train.start_queue_runners()` was called when no queue runners were defined. "
    "You can safely remove the call to this deprecated function."
)


def start_group(state: State, who: int, thread: Thread, call: Call) -> None:
    group = state.program.groups[call.subject]
    first = state.threads[group.members[0]]
    if group.runner and first.status is NEW:
        message = f"{group.name} has no threads to start: call {group.name}.create_threads() first"
        threads.finish(state, who, Error(RuntimeError, message))
    elif first.status not in (NEW, CREATED):
        threads.finish(state, who, Error(RuntimeError, "threads can only be started once"))
    else:
        for member in group.members:
            if not state.is_alive(member):
                threads.start(state, member, group.daemon or first.daemon)
        threads.finish(state, who)


def create_threads(state: State, who: int, thread: Thread, call: Call) -> None:
    _create(state, call.subject, *thread.arguments)
    threads.finish(state, who)


def start_queue_runners(state: State, who: int, thread: Thread, call: Call) -> None:
    groups = enumerate(state.program.groups)
    registered = [number for number, group in groups if group.runner and group.runner.registered]
    if not registered:
        state.tell(WARNED, who, _NO_RUNNERS)
    for number in registered:
        _create(state, number, *thread.arguments)
    threads.finish(state, who)


def _create(state: State, group: int, daemon: bool, start: bool) -> None:
    members = state.program.groups[group].members
    if _workers_alive(state, group) or state.threads[members[0]].status is CREATED:
        return  # as in TensorFlow, a second call does nothing until the first one's threads end
    for member in members:
        if state.is_alive(member):
            continue  # a closer outlives its workers
        if start:
            threads.start(state, member, daemon)
        else:
            entry = state.program.routine_of(member).pcs.start
            state.threads[member] = Thread(CREATED, entry, [], (), daemon)


def _workers_alive(state: State, group: int) -> int:
    members = state.program.groups[group].members
    role = state.program.routine_of
    return sum(state.is_alive(member) and role(member).role == "worker" for member in members)


def count_epoch(state: State, who: int, thread: Thread, call: Call) -> None:
    left = list(state.epochs)
    if left[call.subject] == 0:
        message = f"Reached limit of {state.program.epochs[call.subject]}"
        threads.finish(state, who, Error(OutOfRangeError, message))
        return
    left[call.subject] -= 1
    state.epochs = tuple(left)
    threads.finish(state, who)


def last_one_out(state: State, who: int, thread: Thread, call: Call) -> None:
    threads.finish(state, who, _workers_alive(state, call.subject) == 1)
