"""Finding code that would tell a scenario's lists from Python's.

Lists are values here: when one grows, a second name for it does not see that, as it would in
Python. Such code is refused, so that it cannot quietly mean something else.
"""

import ast
from collections.abc import Iterator

# What a piece of code does to the list that a name holds.
_FRESH, _SHARED, _GROWS = "fresh", "shared", "grows"
_Use = tuple[str, ast.Name]


def shared_lists_that_grow(body: list[ast.stmt]) -> Iterator[ast.Name]:
    shared: set[str] = set()
    for use, name in _uses(ast.Module(body, [])):
        if use == _SHARED:
            shared.add(name.id)
        elif name.id in shared:
            shared.remove(name.id)
            if use == _GROWS:
                yield name


def _uses(node: ast.AST) -> Iterator[_Use]:
    """In the order that they happen."""
    match node:
        case ast.Assign(targets=targets, value=value):
            yield from _held(value)
            for target in targets:
                is_fresh = len(targets) == 1 and _is_fresh(target, value)
                yield from ((_FRESH if is_fresh else _SHARED, name) for name in _names(target))
        case ast.AugAssign(target=ast.Name() as name, value=ast.List() as items):
            yield _GROWS, name
            yield from _held(items)
        case ast.Call(func=ast.Attribute(value=ast.Name() as name, attr="append"), args=[item]):
            yield _GROWS, name
            yield from _held(item)
        case ast.For() | ast.While():
            yield from _in_loop(node)
        case _:
            for child in ast.iter_child_nodes(node):
                if not isinstance(child, ast.expr) or isinstance(node, ast.Expr):
                    yield from _uses(child)


def _in_loop(loop: ast.For | ast.While) -> list[_Use]:
    uses = [use for statement in loop.body + loop.orelse for use in _uses(statement)]
    if isinstance(loop, ast.For):
        uses[:0] = _held(loop.target)
        # The loop itself holds the list that it walks through.
        walked = getattr(loop.iter, "id", None)
        growing = [name for use, name in uses if use == _GROWS and name.id == walked]
        uses[:0] = [(_SHARED, name) for name in growing[:1]]
    # The next lap follows this one, so each name's first use comes again after its last.
    first = {use[1].id: use for use in reversed(uses)}
    return uses + [use for use in first.values() if use[0] == _GROWS]


def _names(node: ast.expr) -> Iterator[ast.Name]:
    """The names whose own values end up in this expression's."""
    match node:
        case ast.Name():
            yield node
        case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.BoolOp(values=parts):
            for part in parts:
                yield from _names(part)
        case ast.IfExp():
            yield from (*_names(node.body), *_names(node.orelse))


def _held(value: ast.expr) -> Iterator[_Use]:
    return ((_SHARED, name) for name in _names(value))


def _is_fresh(target: ast.expr, value: ast.expr) -> bool:
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return all(map(_is_fresh, target.elts, value.elts))
    if isinstance(value, ast.Subscript):
        return isinstance(value.slice, ast.Slice)
    return not any(_names(value)) or isinstance(value, ast.List)
