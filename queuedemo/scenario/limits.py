"""How big a scenario may be. A stranger's file must not be able to exhaust the machine."""

FILE_BYTES = 256_000
EXPANDED_CHARACTERS = 500_000  # of a file, with its YAML aliases written out
YAML_DEPTH = 20
CODE_DEPTH = 100
INSTRUCTIONS = 100_000
LOCALS = 500
THREADS = 1000
QUEUES = 100
VARIABLES = 1000
CAPACITY = 1_000_000  # also where an unbounded queue stops
VALUE_SIZE = 1_000_000  # numbers or characters in one value
VALUE_DEPTH = 16
INT_BITS = 1000  # so that every int still converts to a float
SECONDS = 10**9  # of one sleep or timeout
OUTPUT_CHARACTERS = 20_000_000
SCHEDULE_STEPS = 10_000_000
MEMORY_MB = 1000


class LimitReached(Exception):
    """Stops the run. A scenario's `except` cannot catch it."""


_cells_since_check = 0


def claim(cells: int) -> None:
    """Ask for room before making a value of this many numbers or characters."""
    global _cells_since_check
    if cells > VALUE_SIZE:
        raise LimitReached(f"a value may hold at most {VALUE_SIZE:,} numbers or characters")
    # Values within the limit still add up. Asking the system is slow, so ask now and then.
    _cells_since_check += cells
    if _cells_since_check > 2 * VALUE_SIZE:
        _cells_since_check = 0
        check_memory()


def check_memory() -> None:
    import psutil

    if psutil.Process().memory_info().rss > MEMORY_MB * 10**6:
        raise LimitReached(f"the memory limit of {MEMORY_MB:,} MB was reached")
