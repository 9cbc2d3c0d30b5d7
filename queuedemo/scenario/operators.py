"""Python's operators, as a scenario gets them: pure, and within limits."""

import math
import operator
from collections.abc import Callable

import numpy as np

from queuedemo.scenario import formatting, limits
from queuedemo.scenario.values import List, Value, iterable, length_of, measure, measure_all

Function = Callable[..., Value]

_TENSORS = (np.ndarray, np.generic)
_NUMBERS = (int, float, np.generic)
_NUMPY_CALL = 40  # in units of work, however small its arguments are
_COMPARISON = 4


def small(number: Value) -> Value:
    if type(number) is int and number.bit_length() > limits.INT_BITS:
        raise limits.LimitReached(f"a whole number may have at most {limits.INT_BITS:,} bits")
    if type(number) is complex:
        raise ValueError("math domain error")
    return number


def _arithmetic(function: Function) -> Function:
    def apply(left: Value, right: Value) -> Value:
        if isinstance(left, _TENSORS) or isinstance(right, _TENSORS):
            return _on_tensors(function, left, right)
        return small(function(left, right))

    return apply


def _on_tensors(function: Function, left: Value, right: Value) -> Value:
    limits.spend(_NUMPY_CALL)
    are_numbers = isinstance(left, _NUMBERS) and isinstance(right, _NUMBERS)
    if not are_numbers:
        left, right = _operand(left), _operand(right)
        limits.claim(math.prod(np.broadcast_shapes(np.shape(left), np.shape(right))))
        has_objects = any(getattr(side, "dtype", "") == "O" for side in (left, right))
        if has_objects and function not in (operator.eq, operator.ne):
            raise TypeError("arithmetic and ordering on tensors need numbers on both sides")
    try:
        with np.errstate(all="ignore"):
            return small(function(left, right))
    except OverflowError:
        if not are_numbers:
            raise
        # The tutorials' numpy widened an int16 that met 70000; today's refuses.
        return small(function(int(left), int(right)))


def _operand(value: Value) -> Value:
    if isinstance(value, _NUMBERS):
        return value
    limits.claim(measure(value)[0])
    if type(value) is np.ndarray:
        return value
    # As objects first: numpy would pad every string of a list to the length of the longest.
    cells = np.array(value, object)
    limits.spend(2 * cells.size)
    return np.array(value) if all(isinstance(cell, _NUMBERS) for cell in cells.flat) else cells


plus = _arithmetic(operator.add)
_times = _arithmetic(operator.mul)
_modulo = _arithmetic(operator.mod)


def _add(left: Value, right: Value) -> Value:
    kind = type(left)
    if kind is List and type(right) is List:
        return left.extended(right)
    if kind is str and type(right) is str:
        limits.claim(len(left) + len(right))
    elif kind is tuple and type(right) is tuple:
        measure_all(left + right)
    return plus(left, right)


def add_in_place(left: Value, right: Value) -> Value:
    """Unlike `+`, a list's `+=` takes any sequence."""
    if type(left) is List and not isinstance(right, _TENSORS):
        return left.extended(items_of(right))
    return _add(left, right)


def _multiply(left: Value, right: Value) -> Value:
    for sequence, count in ((left, right), (right, left)):
        if type(sequence) in (List, tuple, str) and isinstance(count, int | np.integer):
            size = len(sequence) if type(sequence) is str else measure(sequence)[0] - 1
            limits.claim(size * max(1, int(count)))
            repeated = (list(sequence) if type(sequence) is List else sequence) * int(count)
            return List(repeated) if type(sequence) is List else repeated
    return _times(left, right)


def _power(base: Value, exponent: Value) -> Value:
    if type(base) is int and type(exponent) is int and abs(base) > 1 and exponent > 0:
        small(1 << min(exponent * (base.bit_length() - 1), limits.INT_BITS))
    return base**exponent


def _remainder(left: Value, right: Value) -> Value:
    return formatting.percent(left, right) if type(left) is str else _modulo(left, right)


def _comparison(function: Function) -> Function:
    def apply(left: Value, right: Value) -> Value:
        kind = type(left)
        if isinstance(left, _TENSORS) or isinstance(right, _TENSORS):
            return _on_tensors(function, left, right)
        if kind in (List, tuple) and kind is type(right):
            return _compare_items(function, left, right)
        if kind is str:
            limits.spend(len(left) // 100)
        return function(left, right)

    return apply


def _compare_items(function: Function, left: Value, right: Value) -> Value:
    """Python's own rule, spelled out so that a tensor inside a list meets the limits too."""
    for one, other in zip(left, right, strict=False):
        limits.spend(_COMPARISON)
        if one is not other and not _equal(one, other):
            if function in (operator.eq, operator.ne):
                return function is operator.ne
            return _comparison(function)(one, other)
    return function(len(left), len(right))


_equal = _comparison(operator.eq)
less = _comparison(operator.lt)


def _contains(item: Value, container: Value) -> bool:
    if type(container) is str:
        limits.spend(len(container))
        return item in container
    if type(container) is range and isinstance(item, int | np.integer):
        return int(item) in container
    if type(container) is np.ndarray:
        return bool(np.any(_equal(container, item)))
    return any(other is item or _equal(other, item) for other in items_of(container))


def items_of(sequence: Value) -> list[Value]:
    limits.claim(length_of(iterable(sequence)))
    return list(sequence)


def unary(function: Function) -> Function:
    def apply(value: Value) -> Value:
        if not isinstance(value, _TENSORS):
            return function(value)
        limits.claim(value.size + _NUMPY_CALL * (value.ndim == 0))
        with np.errstate(all="ignore"):
            return function(value)

    return apply


# By the name of the operator's class in Python's `ast`.
OPERATORS: dict[str, Function] = {
    "Add": _add,
    "Sub": _arithmetic(operator.sub),
    "Mult": _multiply,
    "Div": _arithmetic(operator.truediv),
    "FloorDiv": _arithmetic(operator.floordiv),
    "Mod": _remainder,
    "Pow": _arithmetic(_power),
    "Eq": _equal,
    "NotEq": _comparison(operator.ne),
    "Lt": less,
    "LtE": _comparison(operator.le),
    "Gt": _comparison(operator.gt),
    "GtE": _comparison(operator.ge),
    "Is": operator.is_,
    "IsNot": operator.is_not,
    "In": _contains,
    "NotIn": lambda item, container: not _contains(item, container),
    "Not": operator.not_,
    "USub": unary(operator.neg),
    "UAdd": unary(operator.pos),
}
