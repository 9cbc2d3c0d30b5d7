"""Turning values into text within limits: `print`, `str`, f-strings and `%`."""

import math
import re

import numpy as np

from queuedemo.scenario import limits
from queuedemo.scenario.errors import Error
from queuedemo.scenario.values import List, Value, measure, show

_SURROGATE = re.compile("[\ud800-\udfff]")


def printable(text: str) -> str:
    """Half a surrogate pair is legal in a Python string, but no terminal or file can take it."""
    if _SURROGATE.search(text):
        raise ValueError("half of a surrogate pair is not a character")
    return text


def _pay_to_show(value: Value) -> None:
    kind = type(value)
    if kind is List or kind is tuple or kind is range:
        limits.spend(4)
        for item in (value.start, value.stop, value.step) if kind is range else value:
            _pay_to_show(item)
    elif kind is np.ndarray:
        # numpy is slow at this, but of a long array it shows only the ends of each axis.
        shown = [min(size, 6) for size in value.shape] if value.size > 1000 else value.shape
        limits.spend(400 + 40 * math.prod(shown))
        limits.spend(measure(value)[0] if value.dtype == object else 0)
    elif kind is int:
        limits.spend(4 + value.bit_length() // 8)
    else:
        limits.spend(4 + measure(value)[0] if kind in (str, Error) else 20)


def text(separator: str, *values: Value) -> str:
    for value in values:
        _pay_to_show(value)
    parts = [show(value) for value in values]
    limits.claim(sum(map(len, parts)) + len(separator) * max(0, len(parts) - 1))
    return separator.join(parts)


def as_text(value: Value = "") -> str:
    return text("", value)


def quoted(value: Value) -> str:
    """`repr`, less the dtype that numpy would add."""
    return as_text(repr(value) if type(value) in (str, Error) else value)


def brief(value: Value) -> str:
    """Enough of a value for an error message."""
    return quoted(value)[:40]


def field(value: Value, spec: str) -> str:
    """One `{value:spec}` of an f-string."""
    if not spec:
        return as_text(value)
    check_width(spec)
    return as_text(printable(format(value, spec)))


def percent(template: str, values: Value) -> str:
    limits.spend(len(template))
    _pay_to_show(values)
    for directive in re.findall(r"%[^a-zA-Z%]*", template):
        check_width(directive)
        limits.spend(10 + sum(map(int, re.findall("[0-9]+", directive))))
    with np.printoptions(legacy="1.25"):
        return as_text(printable(template % values))


def check_width(spec: str) -> None:
    if re.search(r"\d{4}", spec) or (spec.startswith("%") and "*" in spec):
        raise limits.LimitReached("a width or a number of digits must be written out, below 1,000")
