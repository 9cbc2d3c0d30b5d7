"""The values that a thread can hold, and how they print.

Python's scalars, tuples and ranges, numpy's scalars and arrays, `List` and `Error`. No value is
ever changed in place, so any number of states can share it.
"""

import operator
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from queuedemo.scenario import limits
from queuedemo.scenario.errors import Error

Value = Any
TICKS_PER_SECOND = 10**9  # whole ticks, so that equal sleeps end at the very same moment


class List(Sequence[Value]):
    """A list that never changes, yet grows in constant time.

    A longer list shares its storage with the shorter one that it grew from, which looks at
    only the first `length` items.
    """

    __slots__ = ("depth", "length", "size", "storage")

    def __init__(self, items: Iterable[Value] = ()) -> None:
        self.storage = list(items)
        self.length = len(self.storage)
        self.size, self.depth = measure_all(self.storage)

    def extended(self, items: Sequence[Value]) -> "List":
        size, depth = measure_all(items)
        if self.size + size > limits.VALUE_SIZE:
            limits.claim(self.size + size)
        longer = List()
        is_longest = self.length == len(self.storage)
        limits.spend(0 if is_longest else self.length // 10)
        longer.storage = self.storage if is_longest else self.storage[: self.length]
        longer.storage.extend(list(items))
        longer.length = len(longer.storage)
        longer.size, longer.depth = self.size + size, max(self.depth, depth)
        return longer

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Value]:
        return islice(self.storage, self.length)

    def __getitem__(self, index: Any) -> Value:
        if isinstance(index, slice):
            return List(map(self.storage.__getitem__, range(self.length)[index]))
        if not isinstance(index, int | np.integer):
            raise TypeError(f"list indices must be integers or slices, not {type(index).__name__}")
        index = operator.index(index)
        if not -self.length <= index < self.length:
            raise IndexError("list index out of range")
        return self.storage[index if index >= 0 else index + self.length]

    def __repr__(self) -> str:
        return repr(list(self))


List.__name__ = "list"  # the name that Python's own error messages then give it
SEQUENCES = (range, List, tuple, str, np.ndarray)


class Link(NamedTuple):
    """A live reference: the variable itself, in a queue. `queued_at` is only for the screen."""

    variable: int
    queued_at: Value = None
    is_copy: bool = False  # then it is read as it is enqueued, and never reaches the queue


class Erased:
    """Stands for a value that decides nothing. Looking at it is a fault in the search."""

    def _refuse(self, *_: object) -> Any:
        raise AssertionError("an erased value was inspected")

    __bool__ = __eq__ = __lt__ = __gt__ = __len__ = __index__ = __str__ = __float__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __getitem__ = _refuse
    __hash__ = object.__hash__


ERASED = Erased()
UNSET = object()  # a local before its first assignment


def measure(value: Value) -> tuple[int, int]:
    """How many numbers or characters a value holds, and how deeply it nests."""
    kind = type(value)
    if kind is List:
        return value.size + 1, value.depth
    if kind is tuple:
        size, depth = measure_all(value)
        return size + 1, depth
    if kind is str:
        return len(value) or 1, 0
    if kind is range:
        return length_of(value) or 1, 1
    if kind is np.ndarray:
        if value.dtype != object:
            return value.size or 1, value.ndim
        limits.spend(value.size)
        return max(sum(map(len, value.flat)), value.size, 1), value.ndim
    return (len(value.message) + 1, 0) if kind is Error else (1, 0)


def measure_all(items: Sequence[Value]) -> tuple[int, int]:
    """Measure a container, and refuse it if it is past the limits."""
    size, depth = 0, 0
    for item in items:
        if type(item) is int or type(item) is float:
            size += 1
            continue
        limits.spend(2)
        item_size, item_depth = measure(item)
        size, depth = size + item_size, max(depth, item_depth)
        if size > limits.VALUE_SIZE:
            break
    limits.claim(size)
    if depth >= limits.VALUE_DEPTH:
        raise limits.LimitReached(f"a value may nest at most {limits.VALUE_DEPTH} deep")
    return size, depth + 1


def length_of(sequence: Value) -> int:
    if type(sequence) is range:  # len() refuses a range longer than a machine word
        return max(0, -((sequence.start - sequence.stop) // sequence.step))
    return len(sequence)


def iterable(value: Value) -> Value:
    if type(value) not in SEQUENCES:
        raise TypeError(f"'{type(value).__name__}' object is not iterable")
    return value


def frozen(value: Value) -> Hashable:
    """A key that is equal only for values that behave alike: 1, 1.0 and True all differ."""
    kind: Any = type(value)
    if kind is int or kind is str:
        return value  # type: ignore[no-any-return]
    if kind is tuple or kind is List:
        return kind, *map(frozen, value)
    if kind is np.ndarray:
        cells = tuple(value.flat) if value.dtype == object else value.tobytes()
        return value.dtype.char, value.shape, cells
    if kind is range or kind is slice:  # all empty ranges are equal, and a slice has no hash
        return kind, *map(frozen, (value.start, value.stop, value.step))
    if kind is Link:
        return kind, value.variable
    if kind is Error:
        return value.kind, value.message
    if isinstance(value, float | np.floating):
        return kind, float(value).hex()  # nan is not equal to itself, and -0.0 is equal to 0.0
    return kind, value


def show(value: Value) -> str:
    """What `print` writes."""
    kind = type(value)
    if kind in (str, int, float, np.int32, np.int64) or (kind is np.float32 and abs(value) < 1e6):
        return str(value)
    # As the tutorials' numpy did, whichever is installed: [1.0], not [np.float32(1.0)].
    with np.printoptions(legacy="1.25"):
        return str(value)
