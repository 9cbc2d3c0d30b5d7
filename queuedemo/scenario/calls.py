"""Compiling a call: of a built-in function, which is free, or of an operation, which is a step."""

import ast
from collections.abc import Sequence
from typing import Protocol

from queuedemo.scenario import advice, formatting, functions, tensors
from queuedemo.scenario.emitter import UNKNOWN, Emitter, Handling, Shared
from queuedemo.scenario.errors import CODE_ERRORS, ERROR_TYPES
from queuedemo.scenario.mistakes import Mistake, nearest, suggest
from queuedemo.scenario.model import QueueSpec
from queuedemo.scenario.operations import (
    OPERATIONS,
    REQUIRED,
    Operation,
    Parameter,
    Touch,
    operation,
    operations_of,
)
from queuedemo.scenario.operators import Function
from queuedemo.scenario.program import Call
from queuedemo.scenario.syntax import dotted_name
from queuedemo.scenario.trees import Const, Tree
from queuedemo.scenario.values import Link

_METHODS = frozenset(op.name for op in OPERATIONS)
_CONVERTERS: dict[str, Function] = {
    "count": functions.count,
    "seconds": functions.ticks,
    "timeout": functions.timeout,
    "flag": bool,
    "error": functions.error_or_none,
}


class Expressions(Protocol):
    def compile(self, node: ast.expr) -> Tree: ...

    def compile_all(self, nodes: Sequence[ast.expr]) -> list[Tree]: ...

    def last_to_emit(self, nodes: Sequence[ast.expr]) -> int: ...


class CallCompiler:
    def __init__(self, out: Emitter, expressions: Expressions) -> None:
        self.out = out
        self.expressions = expressions

    def compile(self, node: ast.Call) -> Tree:
        out, name = self.out, dotted_name(node.func)
        method = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        owner = name.rpartition(".")[0]
        if name == "sess.run" or (method in ("eval", "run") and not node.args):
            return self._run(node)
        if owner in out.doubtful and (method in _METHODS or owner not in out.names):
            return UNKNOWN
        if owner in out.names:
            return self._method(node, owner, method)
        if name == "print":
            return self._print(node)
        if op := operations_of("", internal=out.source.code is None).get(name):
            return self._operation(node, op, out.subjects.get(name, 0))
        if name in ERROR_TYPES:
            kind, arguments = Const(ERROR_TYPES[name]), self._plain_arguments(node, 0, 10)
            return out.apply(node, "make_error", functions.make_error, kind, *arguments)
        if builtin := functions.BUILTINS.get(name):
            arguments = self._plain_arguments(node, builtin.fewest, builtin.most)
            return out.apply(node, name, builtin.function, *arguments)
        if name in out.doubtful:
            return UNKNOWN
        raise self._unknown(node, name, owner, method)

    def _unknown(self, node: ast.Call, name: str, owner: str, method: str) -> Mistake:
        if fix := advice.for_library(name or f".{method}"):
            return self.out.mistake(node, f"`{name or method}` is not part of scenario code", fix)
        if method == "append":
            fix = "Write items.append(x), on a line of its own."
            return self.out.mistake(node, "append() changes a named list, and gives no value", fix)
        if owner in self.out.slots or not name:
            fix = "Of a value's methods there is only a list's append()."
            if method in ("start", "join") and name:
                fix = "Use the name under `threads:` or `runners:`, as in qr.start() or qr.join()."
            return self.out.mistake(node, "this cannot be called in scenario code", fix)
        if owner:
            near = nearest(owner, self.out.names)
            fix = "Declare it under `queues:`, `variables:`, `runners:` or `threads:`."
            fix = f"Did you mean `{near}`?" if near else fix
            return self.out.mistake(node, f"there is no `{owner}`", fix)
        known = [*operations_of(""), *functions.BUILTINS, *ERROR_TYPES]
        return self.out.mistake(node, f"there is no function `{name}`", suggest(name, known))

    def _plain_arguments(self, node: ast.Call, fewest: int, most: int) -> list[Tree]:
        if node.keywords or not fewest <= len(node.args) <= most:
            count = fewest if fewest == most else f"{fewest} to {most}"
            name = self.out.text_of(node.func)
            fix = "Leave out the `name=` arguments." if node.keywords else ""
            raise self.out.mistake(node, f"{name}() takes {count} plain argument(s) here", fix)
        return self.expressions.compile_all(node.args)

    def _run(self, node: ast.Call) -> Tree:
        """`sess.run(op)`, `op.run()` and `op.eval()` are just `op`."""
        assert isinstance(node.func, ast.Attribute)
        is_session = dotted_name(node.func) == "sess.run"
        has_options = any(keyword.arg != "session" for keyword in node.keywords)
        if has_options or (is_session and len(node.args) != 1):
            fix = "Write the call itself. A timeout goes in it: q.dequeue(timeout=1)."
            raise self.out.mistake(
                node, f"{node.func.attr}() runs one operation, with no options", fix
            )
        inner = node.args[0] if is_session else node.func.value
        for part in inner.elts if isinstance(inner, ast.List | ast.Tuple) else [inner]:
            if isinstance(part, ast.Name) and not self._is_declared(part.id):
                cause = f"`{part.id}` is not an operation: a call runs where it is written"
                fix = "Write the call itself here, such as q.dequeue(), and not above."
                raise self.out.mistake(part, cause, fix)
        return self.expressions.compile(inner)

    def _is_declared(self, name: str) -> bool:
        return name in self.out.names or name in self.out.doubtful

    def _print(self, node: ast.Call) -> Tree:
        separator: Tree = Const(" ")
        for keyword in node.keywords:
            match keyword:
                case ast.keyword(arg="sep", value=ast.Constant(value=str())):
                    separator = self.expressions.compile(keyword.value)
                case ast.keyword(arg="flush", value=ast.Constant()):
                    pass
                case _:
                    fix = 'Each print writes whole lines; only sep="..." may be added.'
                    self.out.note(keyword, f"print() cannot take `{keyword.arg}` here", fix)
        values = self.expressions.compile_all(node.args)
        line = self.out.apply(node, "text", formatting.text, separator, *values)
        return self._emit(node, operation("", "print"), 0, line)

    def read(self, node: ast.Name, variable: Shared) -> Tree:
        return self._emit(node, operation("variable", "read"), variable.number)

    def _method(self, node: ast.Call, name: str, method: str) -> Tree:
        shared = self.out.names[name]
        known = operations_of(shared.owner)
        if method not in known:
            instead = advice.METHODS.get(method, "")
            is_apt = instead.partition("(")[0] in known
            fix = f"Write {name}.{instead}." if is_apt else suggest(method, known, "It has")
            raise self.out.mistake(node, f"`{name}` has no method `{method}`", fix)
        return self._operation(node, known[method], shared.number)

    def _operation(self, node: ast.Call, op: Operation, subject: int) -> Tree:
        given = self._bind(node, op)
        links: list[Link] = []
        trees: dict[str, Tree] = {}
        if op.name == "enqueue":
            element = self._element(given.pop("vals"), subject, links)
            is_first_of_two = self.expressions.last_to_emit([node, *given.values()]) > 0
            trees["vals"] = self.out.kept(element) if is_first_of_two else element
        trees |= zip(given, self.expressions.compile_all(list(given.values())), strict=True)
        arguments = [
            self._convert(
                node, parameter, subject, trees.get(parameter.name, Const(parameter.default))
            )
            for parameter in op.parameters
        ]
        if op.touch is Touch.ASK_STOP:
            arguments.append(Const(any(isinstance(block, Handling) for block in self.out.blocks)))
        return self._emit(node, op, subject, *arguments, links=tuple(links))

    def _emit(
        self,
        node: ast.expr,
        op: Operation,
        subject: int,
        *arguments: Tree,
        links: tuple[Link, ...] = (),
    ) -> Tree:
        call = self.out.emit(Call(op, subject, self.out.text_of(node), *arguments))
        result = self.out.temporary()
        call.slot, call.links = result.slot, links
        call.on_shuffle = (
            op.owner == "queue" and self.out.scenario.queues[subject].kind == "shuffle"
        )
        return result

    def _bind(self, node: ast.Call, op: Operation) -> dict[str, ast.expr]:
        """Match arguments to parameters."""
        if op.touch is Touch.START:
            self._check_coord(node)
        positional, keywords = without_handles(node, op)
        names = [parameter.name for parameter in op.parameters]
        usage = f"Write {self.out.text_of(node.func)}({_usage(op)})."
        # A second value is far more often a forgotten tuple than a timeout.
        if len(positional) > len([name for name in names if name != "timeout"]):
            tuple_hint = " Components go in one tuple: (a, b)." if op.touch is Touch.PUT else ""
            raise self.out.mistake(node, f"too many arguments for {op.name}()", usage + tuple_hint)
        given = dict(zip(names, positional, strict=False))
        for keyword in keywords:
            if keyword.arg not in names or keyword.arg in given:
                raise self.out.mistake(
                    keyword, f"{op.name}() cannot take `{keyword.arg}` here", usage
                )
            given[keyword.arg] = keyword.value
        for parameter in op.parameters:
            if parameter.default is REQUIRED and parameter.name not in given:
                raise self.out.mistake(node, f"{op.name}() needs an argument", usage)
        return given

    def _check_coord(self, node: ast.Call) -> None:
        scenario = self.out.scenario
        values = [*node.args, *(keyword.value for keyword in node.keywords)]
        is_excused = "--no-coordinator" in scenario.changes or "coord" in scenario.doubtful
        if "coord" in map(dotted_name, values) and not (scenario.coordinator or is_excused):
            cause = "the scenario's `coordinator` key decides whether runners get `coord`"
            raise self.out.mistake(node, cause, "Add `coordinator: true` at the top level.")

    def _element(self, node: ast.expr, queue: int, links: list[Link]) -> Tree:
        """What `enqueue` stores. A component that is a variable goes in as itself."""
        nodes = node.elts if isinstance(node, ast.Tuple) else [node]
        last, parts = self.expressions.last_to_emit(nodes), []
        for at, part in enumerate(nodes):
            tree = self._component(part, self.out.scenario.queues[queue], at, links)
            parts.append(self.out.kept(tree) if at < last else tree)
        if isinstance(node, ast.Tuple):
            return self.out.apply(node, "make_tuple", functions.make_tuple, *parts)
        return parts[0]

    def _component(self, node: ast.expr, queue: QueueSpec, at: int, links: list[Link]) -> Tree:
        variable, write = self._reference(node)
        if variable is None or at >= len(queue.dtypes):
            return self.expressions.compile(node)
        name, _, dtype, resource = self.out.scenario.variables[variable]
        if dtype != queue.dtypes[at] and name not in self.out.doubtful:
            cause = f"`{name}` is {dtype}, but {queue.name} holds {queue.dtypes[at]}"
            raise self.out.mistake(node, cause, "Give them one dtype: 0.0 is float32, 0 is int32.")
        if write:
            written = self.expressions.compile(write)
            if resource:
                return written
        is_priority = at == 0 and queue.kind == "priority"
        links.append(Link(variable, is_copy=resource or is_priority))
        return Const(links[-1])

    def _reference(self, node: ast.expr) -> tuple[int | None, ast.Call | None]:
        """The variable that `counter` or `counter.assign_add(1)` stands for, and the write."""
        write = None
        match node:
            case ast.BinOp(op=ast.Add(), left=ast.Name() as name, right=ast.Constant(value=0)):
                node = name  # TensorFlow optimises this + 0 away, but not one after a write
            case ast.Call(func=ast.Attribute(attr="assign" | "assign_add", value=variable)):
                write, node = node, variable
        shared = self.out.names.get(dotted_name(node))
        return (shared.number, write) if shared and shared.owner == "variable" else (None, None)

    def _convert(self, node: ast.Call, parameter: Parameter, subject: int, tree: Tree) -> Tree:
        """Check an argument: now if it is a literal, as TensorFlow does in building the op."""
        out, kind = self.out, parameter.kind
        try:
            if kind == "scalar":
                dtype = Const(out.scenario.variables[subject].dtype)
                return out.apply_strictly(node, kind, tensors.to_scalar, tree, dtype)
            if kind in ("element", "elements"):
                convert = tensors.to_element if kind == "element" else tensors.to_elements
                return out.apply_strictly(
                    node, kind, convert, Const(out.scenario.queues[subject]), tree
                )
            return out.apply_strictly(node, kind, _CONVERTERS[kind], tree)
        except CODE_ERRORS as error:
            raise out.mistake(node, str(error), advice.for_literal(kind, str(error))) from None


def without_handles(node: ast.Call, op: Operation) -> tuple[list[ast.expr], list[ast.keyword]]:
    """Drop the `sess`, `coord` and `threads` of a pasted line: there is only one of each."""
    if op.touch is Touch.JOIN_ALL:
        has_threads = bool(node.args) and isinstance(node.args[0], ast.Name | ast.List | ast.BinOp)
        return node.args[has_threads:], [word for word in node.keywords if word.arg != "threads"]
    handles = ("sess", "coord") if op.touch is Touch.START else ()
    return (
        [value for value in node.args if dotted_name(value) not in handles],
        [word for word in node.keywords if word.arg not in handles],
    )


def _usage(op: Operation) -> str:
    return ", ".join(
        parameter.name if parameter.default is REQUIRED else f"{parameter.name}={parameter.default}"
        for parameter in op.parameters
    )
