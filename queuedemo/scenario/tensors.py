"""Dtypes and shapes: turning a thread's values into queue elements, and elements into batches."""

import math
from collections.abc import Sequence

import numpy as np

from queuedemo.scenario import limits
from queuedemo.scenario.errors import InvalidArgumentError
from queuedemo.scenario.formatting import brief
from queuedemo.scenario.model import QueueSpec, Shape
from queuedemo.scenario.values import Link, List, Value, measure

Element = tuple[Value, ...]  # one value for each component

DTYPES: dict[str, np.dtype[Value]] = {
    name: np.dtype(object if name == "string" else name)
    for name in (
        *("float16", "float32", "float64", "int8", "int16", "int32", "int64"),
        *("uint8", "uint16", "bool", "string"),
    )
}
_PYTHON_TYPES = {"f": (int, float), "i": (int,), "u": (int,), "b": (bool,), "O": (str,)}
_PLAIN_TYPES = {"float32": (int, float), "float64": (int, float), "int32": (int,), "int64": (int,)}
_CONVERSION = 20  # in units of work


def fits(python_type: type, dtype: str) -> bool:
    return python_type in _PYTHON_TYPES[DTYPES[dtype].kind]


def to_tensor(value: Value, dtype: str) -> Value:
    """A numpy array, or for rank 0 a numpy scalar or a str."""
    if type(value) in _PLAIN_TYPES.get(dtype, ()) and -(2**31) <= value < 2**31:
        return DTYPES[dtype].type(value)  # the usual case: it fits, so nothing can go wrong
    limits.claim(measure(value)[0])
    limits.spend(_CONVERSION)
    cells = _checked(value, dtype)
    try:
        if DTYPES[dtype].kind in "iu":
            array = np.array(cells, np.uint64).astype(dtype)  # too big wraps, as in TensorFlow
        else:
            with np.errstate(over="ignore"):
                array = np.array(cells, DTYPES[dtype])
        if array.dtype == object and not all(type(cell) is str for cell in array.flat):
            raise ValueError
    except ValueError:
        raise InvalidArgumentError("The rows of a tensor must all have one length.") from None
    return array[()]


def _checked(value: Value, dtype: str) -> Value:
    """Refuse any cell of another type. numpy alone would turn 1.5 into 1, and "1" into 1.0."""
    if type(value) in (List, tuple, range):
        kinds = set(map(type, value))
        if all(fits(kind, dtype) for kind in kinds):  # the usual case, and much the quickest
            is_whole = DTYPES[dtype].kind in "iu"
            return [item % 2**64 for item in value] if is_whole else list(value)
        if kinds == {DTYPES[dtype].type}:
            return _checked(np.array(list(value)), dtype)
        limits.spend(_CONVERSION * len(value))
        return [_checked(item, dtype) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype != DTYPES[dtype]:
            found = "string" if value.dtype == object else value.dtype.name
            raise InvalidArgumentError(
                f"Tensor conversion requested dtype {dtype} for Tensor with dtype {found}. "
                "Convert it with int() or float(), or change the dtype."
            )
        return value.astype(np.uint64) if value.dtype.kind in "iu" else value
    if value is None:
        raise InvalidArgumentError(
            "None values not supported. To say that the data has ended, close() the queue."
        )
    if not fits(type(value), dtype):
        raise InvalidArgumentError(
            f"Expected {dtype}, got {brief(value)} of type '{type(value).__name__}' instead."
        )
    return value % 2**64 if DTYPES[dtype].kind in "iu" else value


def to_scalar(value: Value, dtype: str) -> Value:
    if type(value) is DTYPES[dtype].type:
        return value
    tensor = to_tensor(value, dtype)
    if isinstance(tensor, np.ndarray):
        raise InvalidArgumentError(f"Expected one number, got shape {_spell(tensor.shape)}.")
    return tensor


def to_element(queue: QueueSpec, value: Value) -> tuple[Element]:
    """The one element that `enqueue(value)` offers."""
    element = []
    for index, part in enumerate(_components(queue, value)):
        dtype = queue.dtypes[index]
        is_ready = type(part) is Link or type(part) is DTYPES[dtype].type
        tensor = part if is_ready else to_tensor(part, dtype)
        shape = tensor.shape if isinstance(tensor, np.ndarray) else ()
        _check_shape(index, queue.shapes[index], shape)
        element.append(tensor)
    return (tuple(element),)


def to_elements(queue: QueueSpec, value: Value) -> tuple[Element, ...]:
    """The elements that `enqueue_many(value)` offers: one for each row."""
    columns = []
    for index, part in enumerate(_components(queue, value)):
        column = to_tensor(part, queue.dtypes[index])
        if not isinstance(column, np.ndarray):
            raise InvalidArgumentError("Shape () must have rank at least 1: give a list of items.")
        limits.claim(len(column))
        limits.spend(2 * len(column))
        columns.append(column)
        shape = queue.shapes[index]
        if shape is not None and (column.shape != (0,) or len(columns[0])):
            _check_shape(index, (len(columns[0]), *shape), column.shape)
        elif len(column) != len(columns[0]):
            raise InvalidArgumentError("All input tensors must have the same size in dimension 0.")
    return tuple(zip(*columns, strict=True))


def _components(queue: QueueSpec, value: Value) -> tuple[Value, ...]:
    parts = value if type(value) is tuple else (value,)
    if len(parts) != len(queue.dtypes):
        wanted = f"a tuple ({', '.join(queue.dtypes)})" if len(queue.dtypes) > 1 else "one value"
        raise InvalidArgumentError(
            f"Expected {len(queue.dtypes)} component(s), got {len(parts)}. "
            f"{queue.name} takes {wanted}; a list is a vector or a batch."
        )
    return parts


def _check_shape(index: int, wanted: Shape | None, found: tuple[int, ...]) -> None:
    if wanted is not None and wanted != found and not shape_fits(wanted, found):
        raise InvalidArgumentError(
            f"Shape mismatch in tuple component {index}. "
            f"Expected {_spell(wanted)}, got {_spell(found)}"
        )


def shape_fits(wanted: Shape, found: Shape) -> bool:
    return len(wanted) == len(found) and all(
        size in (None, actual) for size, actual in zip(wanted, found, strict=True)
    )


def _spell(shape: Shape) -> str:
    return "[" + ",".join("?" if size is None else str(size) for size in shape) + "]"


def to_batch(queue: QueueSpec, elements: Sequence[Element]) -> Element:
    """Stack elements, component by component."""
    return tuple(
        _stack([element[index] for element in elements], dtype, shape or ())
        for index, (dtype, shape) in enumerate(zip(queue.dtypes, queue.shapes, strict=True))
    )


def _stack(rows: list[Value], dtype: str, shape: Shape) -> Value:
    # An open dimension is padded to the longest row of this batch, not of the whole queue.
    sizes = [
        max((row.shape[axis] for row in rows), default=0) if size is None else size
        for axis, size in enumerate(shape)
    ]
    limits.claim(max(1, len(rows)) * math.prod(size or 1 for size in sizes))
    if not shape:
        return np.array(rows, DTYPES[dtype])
    limits.spend(5 * len(rows))
    batch = np.full((len(rows), *sizes), "" if dtype == "string" else 0, DTYPES[dtype])
    for index, row in enumerate(rows):
        batch[index][tuple(map(slice, row.shape))] = row
    return batch
