"""What a scenario file says, checked but not yet compiled."""

from typing import Any, NamedTuple

from queuedemo.scenario.mistakes import Place

Shape = tuple[int | None, ...]  # None: a dimension that batches pad

OUTCOMES = ("clean", "error", "hang", "unfinished")
QUEUE_CLASSES = {
    "fifo": "FIFOQueue",
    "shuffle": "RandomShuffleQueue",
    "padding": "PaddingFIFOQueue",
    "priority": "PriorityQueue",
}


class Code(NamedTuple):
    """A piece of thread code, and where each of its lines starts in the file."""

    text: str
    places: tuple[Place, ...]

    def place(self, line: int, column: int = 0) -> Place:
        start = self.places[max(0, min(line, len(self.places)) - 1)]
        # Where YAML has folded several lines into one, the column can lie past the first of them.
        return start._replace(column=min(start.column + column, len(start.text)))


class QueueSpec(NamedTuple):
    name: str
    capacity: int  # negative: unbounded
    kind: str = "fifo"
    dtypes: tuple[str, ...] = ("float32",)  # a priority queue's start with the priority's
    shapes: tuple[Shape | None, ...] = ((),)  # None: not declared
    min_after_dequeue: int = 0
    erased: bool = False  # set by the search, where only the number of elements matters


class VariableSpec(NamedTuple):
    name: str
    value: Any
    dtype: str
    resource: bool = False


class RunnerSpec(NamedTuple):
    name: str
    queue: str
    ops: tuple[Code, ...]
    threads_per_op: int = 1
    epochs: int | None = None
    registered: bool = True


class ThreadSpec(NamedTuple):
    name: str
    code: Code
    copies: int = 1
    daemon: bool = False


class Expectation(NamedTuple):
    """How a run should end. An empty or missing part expects nothing."""

    outcomes: tuple[str, ...] = ()
    printed: tuple[str, ...] | None = None  # "..." stands for zero or more lines
    errors: frozenset[str] | None = None


class Challenge(NamedTuple):
    goal: str
    target: Expectation


class Scenario(NamedTuple):
    name: str
    main: Code
    title: str = ""
    intro: str = ""
    takeaway: str = ""
    queues: tuple[QueueSpec, ...] = ()
    variables: tuple[VariableSpec, ...] = ()
    runners: tuple[RunnerSpec, ...] = ()
    threads: tuple[ThreadSpec, ...] = ()
    coordinator: bool = False
    close_session: bool = False
    schedule: Code | None = None
    expect: Expectation | None = None
    challenge: Challenge | None = None
    changes: tuple[str, ...] = ()  # the command-line options that made it differ from its file
    doubtful: frozenset[str] = frozenset()  # names declared with a mistake: their uses are excused

    @property
    def thread_count(self) -> int:
        workers = sum(len(runner.ops) * runner.threads_per_op for runner in self.runners)
        closers = len(self.runners) if self.coordinator else 0
        return 1 + workers + closers + sum(thread.copies for thread in self.threads)
