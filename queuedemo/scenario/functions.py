"""The pure functions behind Python's built-ins, its syntax, and the arguments of operations."""

import math
import operator
from functools import reduce
from itertools import islice
from typing import NamedTuple

import numpy as np

from queuedemo.scenario import limits
from queuedemo.scenario.errors import Error, InvalidArgumentError, OpError
from queuedemo.scenario.formatting import as_text, brief, check_width
from queuedemo.scenario.operators import Function, items_of, less, plus, small, unary
from queuedemo.scenario.values import (
    SEQUENCES,
    TICKS_PER_SECOND,
    List,
    Value,
    iterable,
    length_of,
    measure_all,
)

COMPARISONS = ("Eq", "NotEq", "Lt", "LtE", "Gt", "GtE")  # as trees name them


def _sum(sequence: Value) -> Value:
    items = items_of(sequence)
    if all(type(item) is int for item in items):
        return small(sum(items))
    with np.errstate(all="ignore"):
        is_vector = type(sequence) is np.ndarray and sequence.ndim == 1
        return sum(items) if is_vector else reduce(plus, items, 0)


def _round(number: Value, digits: Value = None) -> Value:
    if digits is not None:
        check_width(str(operator.index(digits)))
    with np.errstate(all="ignore"):
        return small(round(number, digits))


class _Ranked:
    """Makes `sorted`, `min` and `max` compare as a scenario's own `<` does."""

    def __init__(self, value: Value) -> None:
        self.value = value

    def __lt__(self, other: "_Ranked") -> bool:
        limits.spend(4)
        return bool(less(self.value, other.value))


def _ranking(choose: Function, items: list[Value]) -> Value:
    kinds = set(map(type, items))
    is_simple = len(kinds) == 1 and isinstance(items[0], int | float | np.number)
    return choose(items, key=None if is_simple else _Ranked)


def _sorted(sequence: Value) -> List:
    items = items_of(sequence)
    limits.spend(len(items) * len(items).bit_length() // 4)
    return List(_ranking(sorted, items))


def _extreme(choose: Function) -> Function:
    return lambda *values: _ranking(choose, items_of(values[0] if len(values) == 1 else values))


def _zip(*sequences: Value) -> List:
    shortest = min(length_of(iterable(sequence)) for sequence in sequences)
    limits.claim(shortest * (len(sequences) + 1))
    return List(islice(zip(*sequences, strict=False), shortest))


def _number(kind: type) -> Function:
    def convert(value: Value) -> Value:
        if type(value) is str:
            limits.spend(len(value))
        elif type(value) is np.ndarray and value.size == 1:
            return convert(value.item())  # as in the tutorials' numpy; later ones warn or refuse
        return small(kind(value))

    return convert


class Builtin(NamedTuple):
    function: Function
    fewest: int = 1
    most: int = 1


BUILTINS = {
    "abs": Builtin(unary(abs)),
    "enumerate": Builtin(lambda items: _zip(range(limits.VALUE_SIZE), items)),
    "float": Builtin(_number(float)),
    "int": Builtin(_number(int)),
    "len": Builtin(length_of),
    "list": Builtin(lambda items=(): List(items_of(items)), 0, 1),
    "log": Builtin(lambda value: math.log(_number(float)(value))),
    "max": Builtin(_extreme(max), 1, 100),
    "min": Builtin(_extreme(min), 1, 100),
    "range": Builtin(range, 1, 3),
    "round": Builtin(_round, 1, 2),
    "sorted": Builtin(_sorted),
    "str": Builtin(as_text),
    "sum": Builtin(_sum),
    "zip": Builtin(_zip, 1, 10),
}


# What the compiler itself calls, for Python's syntax.


def make_list(*items: Value) -> List:
    return List(items)


def make_tuple(*items: Value) -> tuple[Value, ...]:
    measure_all(items)
    return items


def append(items: Value, item: Value) -> List:
    if type(items) is not List:
        raise AttributeError(f"'{type(items).__name__}' object has no attribute 'append'")
    return items.extended((item,))


def unpack(count: int, value: Value) -> tuple[Value, ...]:
    if type(value) not in SEQUENCES:
        raise TypeError(f"cannot unpack non-iterable {type(value).__name__} object")
    if (found := length_of(value)) < count:
        raise ValueError(f"not enough values to unpack (expected {count}, got {found})")
    if found > count:
        raise ValueError(f"too many values to unpack (expected {count})")
    return tuple(value)


def index(container: Value, *keys: Value) -> Value:
    if type(container) is np.ndarray:
        # Whole numbers and slices only: indexing by arrays can make a value of any size.
        return container[tuple(k if type(k) is slice else operator.index(k) for k in keys)]
    found = container[keys[0] if len(keys) == 1 else keys]
    if type(found) is range:  # slicing one multiplies its step
        small(max(abs(found.start), abs(found.stop), abs(found.step)))
    elif type(found) in (str, tuple):
        limits.claim(len(found))
    return found


def make_error(kind: type[Exception], *arguments: Value) -> Error:
    if issubclass(kind, OpError):
        arguments = arguments[-1:]  # TensorFlow's take (node_def, op, message)
    return Error(kind, as_text(arguments) if len(arguments) > 1 else as_text(*arguments))


def is_error(error: Error, kinds: tuple[type[Exception], ...]) -> bool:
    return issubclass(error.kind, kinds)


# What it calls for the arguments of operations.


def error_or_none(value: Value) -> Error | None:
    if value is not None and type(value) is not Error:
        raise TypeError(f"an error was expected here, not a '{type(value).__name__}'")
    return value


def count(value: Value) -> int:
    if not isinstance(value, int | np.integer):
        raise InvalidArgumentError(f"Expected a whole number of elements, got {brief(value)}.")
    return int(value)


def ticks(seconds: Value) -> int:
    if not isinstance(seconds, int | float | np.number):
        raise TypeError(f"a number of seconds was expected, not a '{type(seconds).__name__}'")
    if not 0 <= float(seconds) <= limits.SECONDS:
        raise ValueError(f"a length of time must be from 0 to {limits.SECONDS:,} seconds")
    # Through its printed form, or a float32 0.1 would outlast a Python 0.1.
    return round(float(str(seconds + 0)) * TICKS_PER_SECOND)


def timeout(seconds: Value) -> int | None:
    """As in TensorFlow, a timeout of 0 is no timeout."""
    return None if seconds is None else ticks(seconds) or None
