"""What kind of value each local holds at each instruction, and so which expressions can raise.

A value may be erased only if nothing that uses it can raise. Whatever is not shown to be safe
here counts as risky, which costs the search time but never truth.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from queuedemo.scenario import functions, tensors
from queuedemo.scenario.model import QueueSpec, Shape
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import (
    ERROR_SLOT,
    NOWHERE,
    Assign,
    Branch,
    Call,
    Instruction,
    Next,
    Program,
    Raise,
    Routine,
)
from queuedemo.scenario.trees import Apply, Const, Local, Tree, slots_in
from queuedemo.scenario.values import Link, List, Value


class Kind(NamedTuple):
    base: str  # a Python type's name, a dtype, "number", "any" or "unset"
    shape: Shape | None = ()  # of a tensor
    parts: tuple["Kind", ...] = ()  # of a tuple; of a list, the one kind of all its items
    below: int = 0  # an int, or a range's items, known to be from 0 up to this


ANY, UNSET, NUMBER, ERROR = map(Kind, ("any", "unset", "number", "error"))
INT, FLOAT, STR, BOOL, LIST = map(Kind, ("int", "float", "string", "bool", "list"))
_NUMBERS = {"int", "float", "number", *tensors.DTYPES} - {"bool", "string"}

_RESULTS = {
    "size": Kind("int32"),
    "random": FLOAT,
    "should_stop": BOOL,
    "is_closed": BOOL,
    "last_one_out": BOOL,
}

Kinds = tuple[Kind, ...]  # one for each local
Judgement = tuple[Kind, bool]  # a result's kind, and whether it is sure not to raise


class Survey:
    def __init__(self, program: Program) -> None:
        # For each reachable instruction, and each of its trees, the parts that can raise.
        self.risks: dict[int, list[list[Tree]]] = {}
        self.number_prints: set[int] = set()  # the prints of just one number
        self.error_readers: set[int] = set()  # the instructions that may read an error's text
        for routine in program.routines:
            for pc, kinds in _infer(program, routine).items():
                self._note(pc, program.code[pc], kinds)

    def _note(self, pc: int, instruction: Instruction, kinds: Kinds) -> None:
        judged = [_judge(tree, kinds) for tree in instruction.trees]
        self.risks[pc] = [risky for _, risky in judged]
        computed = [tree for tree in instruction.trees if isinstance(tree, Apply)]
        computed = [tree for tree in computed if tree.name not in ("is_error", "error")]
        if any(kinds[slot] == ERROR for slot in slots_in(*computed)):
            self.error_readers.add(pc)
        is_risky = isinstance(instruction, Raise)
        if isinstance(instruction, Assign):
            is_risky = _can_double(instruction, judged[0][0])
        elif isinstance(instruction, Branch):
            is_risky = not _has_truth(judged[0][0])
        elif isinstance(instruction, Call) and instruction.op.touch is Touch.PRINT:
            line = instruction.trees[0]
            values = line.arguments[1:] if isinstance(line, Apply) else ()
            if len(values) == 1 and _is_number(_judge(values[0], kinds)[0]):
                self.number_prints.add(pc)
        if is_risky:
            self.risks[pc] = [list(instruction.trees)]


def _has_truth(kind: Kind) -> bool:
    return _is_number(kind) or kind in (BOOL, STR)


def _can_double(assign: Assign, kind: Kind) -> bool:
    """`x = [x, x]` cannot raise, but it must be run to meet its limit."""
    tree = assign.trees[0]
    is_built = isinstance(tree, Apply) and tree.name != "append" and not _is_number(kind)
    return is_built and assign.slot in slots_in(tree)


def _infer(program: Program, routine: Routine) -> dict[int, Kinds]:
    first = (INT, ERROR, *[UNSET] * (len(routine.locals) - ERROR_SLOT - 1))
    at = {routine.pcs.start: first}
    pending = [routine.pcs.start]
    while pending:
        pc = pending.pop()
        instruction, before = program.code[pc], at[pc]
        after, slot = before, instruction.slot
        if slot != NOWHERE:
            after = (*before[:slot], _result(program, pc, before), *before[slot + 1 :])
        ways = [(to, after if to == pc + 1 else before) for to in program.after(pc)]
        if instruction.handler != NOWHERE:
            ways.append((instruction.handler, before))
        for to, kinds in reversed(ways):
            known = at.get(to)
            if known is not None and known != kinds:
                kinds = tuple(map(_either, known, kinds))
            if known != kinds:
                at[to] = kinds
                pending.append(to)
    return at


def _either(one: Kind, other: Kind) -> Kind:
    if one == other:
        return one
    if UNSET in (one, other):
        return UNSET
    if _is_number(one) and _is_number(other):
        return INT if one.base == other.base == "int" else NUMBER
    return LIST if one.base == other.base == "list" else ANY


def _is_number(kind: Kind) -> bool:
    return kind.base in _NUMBERS and kind.shape == ()


def _result(program: Program, pc: int, kinds: Kinds) -> Kind:
    instruction = program.code[pc]
    if isinstance(instruction, Next):
        return _item(kinds[instruction.source])
    if not isinstance(instruction, Call):
        return _judge(instruction.trees[0], kinds)[0]
    op = instruction.op
    if op.touch is Touch.TAKE:
        count = _constant(instruction.trees[0]) if op.name == "dequeue_many" else None
        queue, rows = program.queues[instruction.subject], () if op.name == "dequeue" else (count,)
        parts = tuple(
            Kind(dtype, None if shape is None else (*rows, *shape))
            for dtype, shape in zip(queue.dtypes, queue.shapes, strict=True)
        )
        return parts[0] if len(parts) == 1 else Kind("tuple", parts=parts)
    if op.owner == "variable":
        return Kind(program.scenario.variables[instruction.subject].dtype)
    return _RESULTS.get(op.name, ANY)


def _item(sequence: Kind) -> Kind:
    if sequence.base == "range":
        return Kind("int", below=sequence.below)
    if sequence.base == "list" and sequence.parts:
        return sequence.parts[0]
    return Kind(sequence.base, sequence.shape[1:]) if sequence.shape else ANY


def _of_value(value: Value) -> Kind:
    if type(value) is tuple and len(value) <= 16:
        return Kind("tuple", parts=tuple(map(_of_value, value)))
    if type(value) is List:
        types = {type(item) for item in value}
        is_uniform = len(types) == 1 and types <= {int, float, str}
        return Kind("list", parts=(_of_value(value[0]),)) if is_uniform else LIST
    if type(value) is range and value.start >= 0 and value.step > 0:
        return Kind("range", below=max(0, value.stop))
    if isinstance(value, np.number):
        return Kind(value.dtype.name)
    usual = {int: INT, float: FLOAT, str: STR, bool: BOOL, range: Kind("range"), Link: Kind("link")}
    return usual.get(type(value), ANY)


def _judge(tree: Tree, kinds: Kinds) -> tuple[Kind, list[Tree]]:
    """A tree's kind, and its largest parts that can raise."""
    if isinstance(tree, Const):
        return _of_value(tree.value), []
    if isinstance(tree, Local):
        return (ANY, [tree]) if kinds[tree.slot] == UNSET else (kinds[tree.slot], [])
    judged = [_judge(argument, kinds) for argument in tree.arguments]
    rule = _RULES.get(tree.name)
    kind, is_safe = rule(tree, *(kind for kind, _ in judged)) if rule else (ANY, False)
    return kind, [part for _, risky in judged for part in risky] if is_safe else [tree]


def _constant(tree: Tree) -> Value:
    return tree.value if isinstance(tree, Const) else None


def _arithmetic(tree: Apply, left: Kind, right: Kind) -> Judgement:
    if not (_is_number(left) and _is_number(right)):
        return ANY, False
    kind, left, right = NUMBER, left._replace(below=0), right._replace(below=0)
    if left == right and left != NUMBER:
        kind = left
    for one, other, other_tree in (
        (left, right, tree.arguments[1]),
        (right, left, tree.arguments[0]),
    ):
        # numpy keeps a tensor's dtype beside a Python number, if that number fits it.
        is_small = other == INT and _constant(other_tree) in range(128)
        if one.base in tensors.DTYPES and is_small:
            kind = one
        if one.base.startswith("float") and other in (INT, FLOAT):
            kind = one if other == INT or one != FLOAT else FLOAT
    if tree.name == "Div" and not kind.base.startswith("float"):
        kind = FLOAT if kind == INT else NUMBER
    if tree.name in ("Div", "FloorDiv", "Mod"):
        return kind, bool(_constant(tree.arguments[1]))
    return kind, tree.name != "Mult" or kind not in (INT, NUMBER)  # a product can outgrow its limit


def _comparison(tree: Apply, left: Kind, right: Kind) -> Judgement:
    is_safe = (_is_number(left) and _is_number(right)) or left == right == STR
    return BOOL if is_safe else ANY, is_safe


def _index(tree: Apply, container: Kind, *keys: Kind) -> Judgement:
    at = _constant(tree.arguments[1]) if len(keys) == 1 else None
    if container.base == "tuple" and type(at) is int and 0 <= at < len(container.parts):
        return container.parts[at], True
    is_one_item = len(keys) == 1 and _is_number(keys[0])
    if not is_one_item:
        return ANY, False
    rows = container.shape[0] or 0 if container.shape else 0
    is_inside = 0 <= at < rows if type(at) is int else 0 < keys[0].below <= rows
    return _item(container), is_inside


def _unpack(tree: Apply, count: Kind, value: Kind) -> Judgement:
    size = _constant(tree.arguments[0])
    if value.base == "tuple" and len(value.parts) == size:
        return value, True
    return Kind("tuple", parts=(_item(value),) * size), False


def _format(tree: Apply, value: Kind, spec: Kind) -> Judgement:
    text = _constant(tree.arguments[1])
    is_fixed_point = (
        type(text) is str and len(text) < 5 and text.replace(".", "", 1)[:-1].isdecimal()
    )
    return STR, text == "" or (
        _is_number(value) and is_fixed_point and text[0] == "." and text[-1] == "f"
    )


def _fits(value: Kind, dtype: str, shape: Shape | None) -> bool:
    python_type = {"int": int, "float": float}.get(value.base)
    is_dtype = value.base in (dtype, "link") or bool(
        python_type and tensors.fits(python_type, dtype)
    )
    is_shape = shape is None or (value.shape is not None and tensors.shape_fits(shape, value.shape))
    return is_dtype and is_shape


def _element(tree: Apply, _: Kind, value: Kind) -> Judgement:
    queue: QueueSpec = _constant(tree.arguments[0])
    parts = value.parts if value.base == "tuple" else (value,)
    return ANY, len(parts) == len(queue.dtypes) and all(
        map(_fits, parts, queue.dtypes, queue.shapes)
    )


def _always(kind: Kind, is_safe: bool = True) -> Callable[..., Judgement]:
    return lambda *_: (kind, is_safe)


_RULES: dict[str, Callable[..., Judgement]] = {
    **dict.fromkeys(("Add", "Sub", "Mult", "Div", "FloorDiv", "Mod"), _arithmetic),
    **dict.fromkeys(functions.COMPARISONS, _comparison),
    **dict.fromkeys(("text", "str"), _always(STR)),
    **dict.fromkeys(("Is", "IsNot", "is_error"), _always(BOOL)),
    "Not": lambda _, value: (BOOL, _has_truth(value)),
    "make_error": _always(ANY),
    "make_list": _always(LIST),
    "range": _always(Kind("range"), False),
    "make_tuple": lambda _, *parts: (Kind("tuple", parts=parts), True),
    "append": lambda _, items, item: (LIST, items.base == "list"),
    "iterable": lambda _, value: (value, value.base in ("range", "list", "tuple")),
    "len": lambda _, value: (INT, value.base in ("list", "tuple") or bool(value.shape)),
    "int": lambda _, value: (INT, _is_number(value) and "int" in value.base),
    "float": lambda _, value: (FLOAT, _is_number(value)),
    "USub": lambda _, value: (value._replace(below=0), True) if _is_number(value) else (ANY, False),
    "scalar": lambda tree, value, _: (ANY, _fits(value, _constant(tree.arguments[1]), ())),
    "index": _index,
    "unpack": _unpack,
    "format": _format,
    "element": _element,
}
