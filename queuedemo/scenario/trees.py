"""Pure expressions. They touch nothing shared, so evaluating one is never a step."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from queuedemo.scenario.values import UNSET, Value


class Const(NamedTuple):
    value: Value


class Local(NamedTuple):
    slot: int
    name: str


class Apply(NamedTuple):
    name: str
    function: Callable[..., Value]
    arguments: tuple["Tree", ...]


Tree = Const | Local | Apply
Evaluator = Callable[[Sequence[Value]], Value]  # from a thread's locals to a value


def evaluator(tree: Tree) -> Evaluator:
    """Walk the tree once, now, and not each time that a thread passes it."""
    if isinstance(tree, Const):
        value = tree.value
        return lambda _: value
    if isinstance(tree, Local):
        return _reader(*tree)
    function, parts = tree.function, [evaluator(argument) for argument in tree.arguments]
    if len(parts) == 2:
        left, right = parts
        return lambda slots: function(left(slots), right(slots))
    return lambda slots: function(*[part(slots) for part in parts])


def _reader(slot: int, name: str) -> Evaluator:
    def read(slots: Sequence[Value]) -> Value:
        if (value := slots[slot]) is UNSET:
            raise NameError(f"name '{name}' is not defined")
        return value

    return read


def together(trees: tuple[Tree, ...]) -> Tree:
    """One tree for a tuple of them."""
    constants = tuple(tree.value for tree in trees if isinstance(tree, Const))
    if len(constants) == len(trees):
        return Const(constants)
    return Apply("together", lambda *values: values, trees)


def slots_in(*trees: Tree) -> Iterator[int]:
    for tree in trees:
        if isinstance(tree, Local):
            yield tree.slot
        elif isinstance(tree, Apply):
            yield from slots_in(*tree.arguments)
