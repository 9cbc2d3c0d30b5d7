"""Everything that a step can change, and the events that tell what it did.

A step changes a state in place, so its cost does not depend on how long the queues are. To keep a
moment, `copy()` it first: the two share their threads, which never change, and share each queue
until one of them touches it.

The search runs this same engine. It leaves a few marks on it that a first reading can skip: the
`key` of a thread or a queue, and queues and variables that are "erased" or "idle".
"""

from collections.abc import Iterator
from typing import Final, NamedTuple

from queuedemo.engine.orders import Draw
from queuedemo.engine.queues import Queue
from queuedemo.scenario.errors import Error
from queuedemo.scenario.program import Program
from queuedemo.scenario.values import Value

# A thread's status. Plain strings: on Python 3.11 reading an Enum member is slow enough to show.
NEW: Final = "new"
CREATED: Final = "created"  # by create_threads(start=False)
READY: Final = "ready"
BLOCKED: Final = "blocked"
SLEEPING: Final = "sleeping"
DONE: Final = "done"
FAILED: Final = "failed"
ALIVE: Final = (READY, BLOCKED, SLEEPING)

# An event's kind, and what its value is.
FINISHED: Final = "finished"  # a call's result
WAITS: Final = "waits"  # nothing
RAISED: Final = "raised"  # the Error
STARTED: Final = "started"  # nothing
ENDED: Final = "ended"  # the Error that the thread died of, or None
PRINTED: Final = "printed"  # one line
WARNED: Final = "warned"  # TensorFlow's warning
NOTED: Final = "noted"  # a remark of our own


class Thread:
    """One thread at one moment. It stands at the call `pc`, which it will make with `arguments`."""

    __slots__ = ("arguments", "daemon", "key", "locals", "pc", "status")

    def __init__(
        self, status: str, pc: int, locals: list[Value], arguments: tuple[Value, ...], daemon: bool
    ) -> None:
        self.status = status
        self.pc = pc
        self.locals = locals
        self.arguments = arguments
        self.daemon = daemon
        self.key = 0  # the search's name for this thread, once it has one

    def as_status(self, status: str) -> "Thread":
        return Thread(status, self.pc, self.locals, self.arguments, self.daemon)


class Event:
    __slots__ = ("kind", "thread", "value", "who")

    def __init__(self, kind: str, who: int, thread: Thread, value: Value = None) -> None:
        self.kind = kind
        self.who = who
        self.thread = thread  # as it stood before
        self.value = value


class Coordinator(NamedTuple):
    stopped_by: int | None = None
    error: Error | None = None  # kept for join() to raise
    joined: bool = False


class State:
    __slots__ = (
        *("program", "threads", "ready", "queues", "own_queues", "variables", "epochs"),
        *("coordinator", "session_open", "now", "deadlines", "joins", "deaths"),
        *("over", "limit", "events", "tells_results", "anyone_ended", "draw"),
    )

    draw: Draw  # lent by whoever makes the step

    def __init__(self, program: Program) -> None:
        self.program = program
        self.threads = [
            Thread(NEW, program.routines[info.routine].pcs.start, [], (), False)
            for info in program.threads
        ]
        self.ready: list[int] = []  # in order
        self.queues = [Queue(spec) for spec in program.queues]
        self.own_queues = 0  # a bit for each queue that no other state shares
        self.variables = [variable.value for variable in program.scenario.variables]
        self.epochs = program.epochs  # the runs that each limited op has left
        self.coordinator = Coordinator()
        self.session_open = True
        self.now = 0
        # These two are replaced and never changed, so that a copy can share them.
        self.deadlines: dict[int, int] = {}  # thread -> when its sleep, timeout or grace ends
        self.joins: dict[int, tuple[int, ...]] = {}  # thread -> the groups that it waits for
        self.deaths: tuple[tuple[int, Error], ...] = ()
        self.over = False  # the process has exited, or met a limit
        self.limit = ""
        self.events: list[Event] = []  # of the last step
        self.tells_results = True  # FINISHED events are the commonest, and only watchers need them
        self.anyone_ended = False

    def copy(self) -> "State":
        twin = object.__new__(State)
        twin.program, twin.epochs, twin.coordinator = self.program, self.epochs, self.coordinator
        twin.threads, twin.ready = self.threads.copy(), self.ready.copy()
        twin.queues, twin.variables = self.queues.copy(), self.variables.copy()
        twin.own_queues = self.own_queues = 0
        twin.session_open, twin.now, twin.deadlines = self.session_open, self.now, self.deadlines
        twin.joins, twin.deaths, twin.events = self.joins, self.deaths, self.events
        twin.over, twin.limit, twin.anyone_ended = self.over, self.limit, False
        twin.tells_results = self.tells_results
        return twin

    def queue_to_change(self, number: int) -> Queue:
        if not self.own_queues >> number & 1:
            self.own_queues |= 1 << number
            self.queues[number] = self.queues[number].copy()
        return self.queues[number]

    def tell(self, kind: str, who: int, value: Value = None) -> None:
        self.events.append(Event(kind, who, self.threads[who], value))

    def note(self, thread: int, text: str) -> None:
        self.tell(NOTED, thread, text)

    def is_alive(self, who: int) -> bool:
        return self.threads[who].status in ALIVE

    def holding_up(self) -> Iterator[int]:
        """Python exits when only daemons are left. It closes nothing and stops nobody first."""
        for who, thread in enumerate(self.threads):
            if thread.status in ALIVE and not thread.daemon:
                yield who

    def name(self, who: int) -> str:
        return self.program.threads[who].name
