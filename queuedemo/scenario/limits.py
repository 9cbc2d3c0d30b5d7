"""How big a scenario may be. A stranger's file must not be able to exhaust the machine."""

import math

FILE_BYTES = 256_000
EXPANDED_CHARACTERS = 500_000  # of a file, with its YAML aliases written out
YAML_VALUES = 15_000  # keys, values and lists, also with the aliases written out
YAML_DEPTH = 20
CODE_DEPTH = 100
CODE_PARTS = 25_000  # statements and expressions
THREAD_PARTS = 1_000_000  # the same, counted once for each thread that runs them
FIELDS = 10_000  # of the f-strings in one piece of code
LOCALS = 500
THREADS = 1000
QUEUES = 100
COMPONENTS = 100
VARIABLES = 1000
CAPACITY = 1_000_000  # also where an unbounded queue stops
VALUE_SIZE = 1_000_000  # numbers or characters in one value
VALUE_DEPTH = 16
INT_BITS = 1000  # so that every int still converts to a float
WORK = 5_000_000  # of one step, or of a file's constants; copying one number is 1
SECONDS = 10**9  # of one sleep or timeout
OUTPUT_CHARACTERS = 20_000_000
SCHEDULE_STEPS = 10_000_000
RUN_SECONDS = 60  # for each million steps; several times the usual
MEMORY_MB = 1000
MISTAKES = 50  # reported for one file


class LimitReached(Exception):
    """Stops the run. A scenario's `except` cannot catch it."""


class OutOfWork(LimitReached):
    """No one value is too big, but all of them together take too long."""


_work_left = math.inf
_cells_since_check = 0


def allow_work(amount: float = WORK) -> None:
    """Start a fresh count. Work is counted and not timed, so that a run stops where it replays."""
    global _work_left
    _work_left = amount


def spend(work: int) -> None:
    """Ask for leave before doing something whose cost grows with the size of a value."""
    global _work_left
    _work_left -= work
    if _work_left < 0 or work > WORK:
        _work_left = math.inf
        raise OutOfWork(f"at most {WORK:,} numbers or characters may be worked on at one go")


def claim(cells: int) -> None:
    """Ask for room before making a value of this many numbers or characters."""
    global _cells_since_check
    if cells > VALUE_SIZE:
        raise LimitReached(f"a value may hold at most {VALUE_SIZE:,} numbers or characters")
    spend(cells)
    # Values within the limit still add up. Asking the system is slow, so ask now and then.
    _cells_since_check += cells
    if _cells_since_check > 2 * VALUE_SIZE:
        _cells_since_check = 0
        check_memory()


def check_parts(count: int) -> None:
    if count > CODE_PARTS:
        raise LimitReached(f"code may have at most {CODE_PARTS:,} statements and expressions")


def check_memory() -> None:
    import psutil

    if psutil.Process().memory_info().rss > MEMORY_MB * 10**6:
        raise LimitReached(f"the memory limit of {MEMORY_MB:,} MB was reached")
