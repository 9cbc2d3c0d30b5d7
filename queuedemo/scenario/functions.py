"""Python's operators and built-in functions, as a scenario gets them: pure, and within limits."""

import math
import operator
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from queuedemo.scenario import limits
from queuedemo.scenario.errors import Error, InvalidArgumentError
from queuedemo.scenario.values import (
    TICKS_PER_SECOND,
    List,
    Value,
    length_of,
    measure,
    measure_all,
    plain,
    show,
)

Function = Callable[..., Value]


def _small(number: Value) -> Value:
    if type(number) is int and number.bit_length() > limits.INT_BITS:
        raise limits.LimitReached(f"a whole number may have at most {limits.INT_BITS:,} bits")
    if type(number) is complex:
        raise ValueError("math domain error")
    return number


def _binary(function: Function) -> Function:
    def apply(left: Value, right: Value) -> Value:
        if type(left) in (int, float) and type(right) in (int, float):
            return _small(function(left, right))
        if isinstance(left, np.ndarray | np.generic) or isinstance(right, np.ndarray | np.generic):
            return _on_tensors(function, left, right)
        return _kept(function(plain(left), plain(right)))

    return apply


def _on_tensors(function: Function, left: Value, right: Value) -> Value:
    if not (np.isscalar(left) and np.isscalar(right)):
        limits.claim(max(measure(left)[0], measure(right)[0]))
        left, right = plain(left), plain(right)
        limits.claim(math.prod(np.broadcast_shapes(np.shape(left), np.shape(right))))
    is_text = any(
        np.asarray(side).dtype.kind in "OU" and type(side) is not int for side in (left, right)
    )
    if is_text and function not in (operator.eq, operator.ne):
        raise TypeError("arithmetic and ordering on tensors need numbers on both sides")
    try:
        with np.errstate(all="ignore"):
            return _small(function(left, right))
    except OverflowError:
        if not (np.isscalar(left) and np.isscalar(right)):
            raise
        # The tutorials' numpy widened an int16 that met 70000; today's refuses.
        return _small(function(int(left), int(right)))  # type: ignore[arg-type]


def _kept(result: Value) -> Value:
    """Turn what Python computed back into a value, and refuse it if it is too big."""
    if type(result) is list:
        return List(map(_kept, result))
    if type(result) is tuple:
        return make_tuple(*map(_kept, result))
    if type(result) is str:
        limits.claim(len(result))
    return _small(result)


_plus = _binary(operator.add)
_times = _binary(operator.mul)
_modulo = _binary(operator.mod)


def _add(left: Value, right: Value) -> Value:
    if type(left) is List and type(right) is List:
        return left.extended(right)
    return _plus(left, right)


def _multiply(left: Value, right: Value) -> Value:
    for sequence, count in ((left, right), (right, left)):
        if type(sequence) in (List, tuple, str) and isinstance(count, int | np.integer):
            size = len(sequence) if type(sequence) is str else measure(sequence)[0] - 1
            limits.claim(size * max(0, int(count)))
            repeated = (list(sequence) if type(sequence) is List else sequence) * int(count)
            return List(repeated) if type(sequence) is List else repeated
    return _times(left, right)


def _power(base: Value, exponent: Value) -> Value:
    if type(base) is int and type(exponent) is int and abs(base) > 1 and exponent > 0:
        _small(1 << min(exponent * (base.bit_length() - 1), limits.INT_BITS))
    return base**exponent


def _remainder(left: Value, right: Value) -> Value:
    if type(left) is not str:
        return _modulo(left, right)
    for directive in re.findall(r"%[^a-zA-Z%]*", left):
        _check_width(directive)
    with np.printoptions(legacy="1.25"):
        return _kept(left % right)


def _check_width(spec: str) -> None:
    if re.search(r"\d{4}", spec) or (spec.startswith("%") and "*" in spec):
        raise limits.LimitReached("a format's width must be a number below 1,000")


def _contains(item: Value, container: Value) -> bool:
    if type(container) is str or (type(container) is range and type(item) is int):
        return item in container
    if type(container) is np.ndarray:
        return bool(np.any(_equal(container, item)))
    return any(_equal(candidate, item) for candidate in _items(container))


def _items(sequence: Value) -> list[Value]:
    limits.claim(length_of(iterable(sequence)))
    return list(sequence)


def _unary(function: Function) -> Function:
    def apply(value: Value) -> Value:
        with np.errstate(all="ignore"):
            return function(value)

    return apply


_equal = _binary(operator.eq)

# By the name of the operator's class in Python's `ast`.
OPERATORS: dict[str, Function] = {
    "Add": _add,
    "Sub": _binary(operator.sub),
    "Mult": _multiply,
    "Div": _binary(operator.truediv),
    "FloorDiv": _binary(operator.floordiv),
    "Mod": _remainder,
    "Pow": _binary(_power),
    "Eq": _equal,
    "NotEq": _binary(operator.ne),
    "Lt": _binary(operator.lt),
    "LtE": _binary(operator.le),
    "Gt": _binary(operator.gt),
    "GtE": _binary(operator.ge),
    "Is": operator.is_,
    "IsNot": operator.is_not,
    "In": _contains,
    "NotIn": lambda item, container: not _contains(item, container),
    "Not": operator.not_,
    "USub": _unary(operator.neg),
    "UAdd": operator.pos,
}
COMPARISONS = ("Eq", "NotEq", "Lt", "LtE", "Gt", "GtE")


def _sum(sequence: Value) -> Value:
    items = _items(sequence)
    if all(type(item) is int for item in items):
        return _small(sum(items))
    total = 0
    for item in items:
        total = _plus(total, item)
    return total


def _round(number: Value, digits: Value = None) -> Value:
    if digits is not None:
        _check_width(str(operator.index(digits)))
    with np.errstate(all="ignore"):
        return round(number, digits)


def _extreme(choose: Function) -> Function:
    return lambda *values: choose(_items(values[0]) if len(values) == 1 else values, key=plain)


class Builtin(NamedTuple):
    function: Function
    fewest: int = 1
    most: int = 1


BUILTINS = {
    "abs": Builtin(_unary(abs)),
    "enumerate": Builtin(lambda items: List(enumerate(_items(items)))),
    "float": Builtin(float),
    "int": Builtin(lambda value: _small(int(value))),
    "len": Builtin(length_of),
    "list": Builtin(lambda items=(): List(_items(items)), 0, 1),
    "max": Builtin(_extreme(max), 1, 100),
    "min": Builtin(_extreme(min), 1, 100),
    "range": Builtin(range, 1, 3),
    "round": Builtin(_round, 1, 2),
    "sorted": Builtin(lambda items: List(sorted(_items(items), key=plain))),
    "str": Builtin(lambda value: _kept(show(value))),
    "sum": Builtin(_sum),
    "zip": Builtin(lambda *lists: List(zip(*map(_items, lists), strict=False)), 1, 10),
}


# What the compiler itself calls, for Python's syntax and for the arguments of operations.


def number(value: Value) -> Value:
    return _small(value)


def make_list(*items: Value) -> List:
    return List(items)


def make_tuple(*items: Value) -> tuple[Value, ...]:
    measure_all(items)
    return items


def append(items: Value, item: Value) -> List:
    if type(items) is not List:
        raise TypeError(f"'{type(items).__name__}' object has no method 'append'")
    return items.extended((item,))


def iterable(value: Value) -> Value:
    if type(value) not in (range, List, tuple, str, np.ndarray):
        raise TypeError(f"'{type(value).__name__}' object is not iterable")
    return value


def unpack(count: int, value: Value) -> tuple[Value, ...]:
    found = length_of(iterable(value))
    if found != count:
        problem = "not enough" if found < count else "too many"
        raise ValueError(f"{problem} values to unpack (expected {count}, got {found})")
    return tuple(value)


def index(container: Value, *keys: Value) -> Value:
    # Whole numbers and slices only: numpy's indexing by arrays can make a value of any size.
    checked = tuple(key if type(key) is slice else operator.index(key) for key in keys)
    return container[checked[0] if len(checked) == 1 else checked]


def format_field(value: Value, spec: str) -> str:
    _check_width(spec)
    return format(value, spec) if spec else show(value)


def quoted(value: Value) -> str:
    return repr(value) if type(value) in (str, Error) else show(value)


def text(separator: str, *values: Value) -> str:
    parts = [show(value) for value in values]
    limits.claim(sum(map(len, parts)) + len(separator) * max(0, len(parts) - 1))
    return separator.join(parts)


def make_error(kind: type[Exception], *message: Value) -> Error:
    return Error(kind, text(" ", *message))


def is_error(error: Error, kinds: tuple[type[Exception], ...]) -> bool:
    return issubclass(error.kind, kinds)


def error_or_none(value: Value) -> Error | None:
    if value is not None and type(value) is not Error:
        raise TypeError(f"an error was expected here, not a '{type(value).__name__}'")
    return value


def count(value: Value) -> int:
    if not isinstance(value, int | np.integer):
        raise InvalidArgumentError(f"Expected a whole number of elements, got {show(value)[:40]}.")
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
