"""Every operation that takes a step, declared once: how it is called and what it touches."""

from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from queuedemo.scenario.values import Value

REQUIRED = object()


class Touch(Enum):
    """What an operation does to shared state. The search reads which orders matter off this."""

    NOTHING = auto()
    PUT = auto()  # of its queue
    TAKE = auto()
    SIZE = auto()
    IS_CLOSED = auto()
    CLOSE = auto()
    READ = auto()  # of its variable
    WRITE = auto()
    EPOCH = auto()  # of its runner op
    PRINT = auto()
    START = auto()
    WHO_IS_LEFT = auto()
    JOIN = auto()
    JOIN_ALL = auto()
    ASK_STOP = auto()
    SEE_STOP = auto()
    AWAIT_STOP = auto()
    SLEEP = auto()
    CLOSE_SESSION = auto()


class Parameter(NamedTuple):
    name: str
    kind: str  # how the compiler converts the argument
    default: Value = REQUIRED


class Operation(NamedTuple):
    name: str
    owner: str  # what stands before the dot: queue, variable, runner, thread, coord, sess, nothing
    touch: Touch
    mark: str  # its letter in a thread's lane
    parameters: tuple[Parameter, ...] = ()
    internal: bool = False  # a scenario's own code cannot call it by name

    @property
    def needs_session(self) -> bool:
        return self.owner in ("queue", "variable") or self.touch is Touch.EPOCH


_TIMEOUT = Parameter("timeout", "timeout", None)
_COUNT = Parameter("n", "count")
_VALUE = Parameter("value", "scalar")
_CANCEL = Parameter("cancel_pending_enqueues", "flag", False)
_START = Parameter("start", "flag", True)
_GRACE = Parameter("stop_grace_period_secs", "seconds", 120)

OPERATIONS = (
    Operation("enqueue", "queue", Touch.PUT, "E", (Parameter("vals", "element"), _TIMEOUT)),
    Operation("enqueue_many", "queue", Touch.PUT, "E", (Parameter("vals", "elements"), _TIMEOUT)),
    Operation("dequeue", "queue", Touch.TAKE, "D", (_TIMEOUT,)),
    Operation("dequeue_many", "queue", Touch.TAKE, "D", (_COUNT, _TIMEOUT)),
    Operation("dequeue_up_to", "queue", Touch.TAKE, "D", (_COUNT, _TIMEOUT)),
    Operation("size", "queue", Touch.SIZE, "n"),
    Operation("is_closed", "queue", Touch.IS_CLOSED, "n"),
    Operation("close", "queue", Touch.CLOSE, "C", (_CANCEL,)),
    Operation("read", "variable", Touch.READ, "r", internal=True),
    Operation("assign", "variable", Touch.WRITE, "=", (_VALUE,)),
    Operation("assign_add", "variable", Touch.WRITE, "+", (_VALUE,)),
    # What the search puts in place of the three above, where the variable decides nothing.
    Operation("idle", "variable", Touch.NOTHING, "+", internal=True),
    Operation(
        "create_threads", "runner", Touch.START, "T", (Parameter("daemon", "flag", False), _START)
    ),
    Operation("start", "runner", Touch.START, "T"),
    Operation("join", "runner", Touch.JOIN, "J"),
    Operation("start", "thread", Touch.START, "T"),
    Operation("join", "thread", Touch.JOIN, "J"),
    Operation(
        "start_queue_runners", "", Touch.START, "T", (Parameter("daemon", "flag", True), _START)
    ),
    Operation("should_stop", "coord", Touch.SEE_STOP, "?"),
    Operation("request_stop", "coord", Touch.ASK_STOP, "S", (Parameter("ex", "error", None),)),
    Operation("wait_for_stop", "coord", Touch.AWAIT_STOP, "W"),
    Operation("join", "coord", Touch.JOIN_ALL, "J", (_GRACE,)),
    Operation("close", "sess", Touch.CLOSE_SESSION, "C"),
    Operation("print", "", Touch.PRINT, "P"),
    Operation("sleep", "", Touch.SLEEP, "Z", (Parameter("seconds", "seconds"),)),
    Operation("random", "", Touch.NOTHING, "~"),
    Operation("lap", "", Touch.NOTHING, "o", internal=True),
    Operation("count_epoch", "", Touch.EPOCH, "e", internal=True),
    Operation("last_one_out", "", Touch.WHO_IS_LEFT, "L", internal=True),
)


@cache
def operations_of(owner: str, internal: bool = False) -> dict[str, Operation]:
    return {
        operation.name: operation
        for operation in OPERATIONS
        if operation.owner == owner and (internal or not operation.internal)
    }


def operation(owner: str, name: str) -> Operation:
    return operations_of(owner, internal=True)[name]
