"""Compiling a call: of a built-in function, which is free, or of an operation, which is a step."""

import ast
from collections.abc import Sequence
from typing import Protocol

from queuedemo.scenario import functions, tensors
from queuedemo.scenario.emitter import Emitter, Handling, Shared
from queuedemo.scenario.errors import CODE_ERRORS, ERROR_TYPES
from queuedemo.scenario.mistakes import Mistake, suggest
from queuedemo.scenario.operations import (
    REQUIRED,
    Operation,
    Parameter,
    Touch,
    operation,
    operations_of,
)
from queuedemo.scenario.program import Assign, Call
from queuedemo.scenario.syntax import METHOD_ADVICE, dotted_name, library_advice
from queuedemo.scenario.trees import Const, Tree
from queuedemo.scenario.values import Link

_CONVERTERS: dict[str, functions.Function] = {
    "count": functions.count,
    "seconds": functions.ticks,
    "timeout": functions.timeout,
    "flag": bool,
    "error": functions.error_or_none,
}


class Expressions(Protocol):
    def compile(self, node: ast.expr) -> Tree: ...

    def compile_all(self, nodes: Sequence[ast.expr]) -> list[Tree]: ...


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
        if owner in out.names:
            return self._method(node, owner, method)
        if method == "append":
            return self._append(node, owner)
        if name == "print":
            return self._print(node)
        if op := operations_of("", internal=out.source.code is None).get(name):
            return self._operation(node, op, out.subjects.get(name, 0))
        if name in ERROR_TYPES:
            message = self._plain_arguments(node, 0, 3)[-1:]  # TensorFlow's is the third
            return out.apply(
                node, "make_error", functions.make_error, Const(ERROR_TYPES[name]), *message
            )
        if builtin := functions.BUILTINS.get(name):
            arguments = self._plain_arguments(node, builtin.fewest, builtin.most)
            return out.apply(node, name, builtin.function, *arguments)
        raise self._unknown(node, name, owner)

    def _unknown(self, node: ast.Call, name: str, owner: str) -> Mistake:
        if fix := library_advice(name):
            return self.out.mistake(node, f"`{name}` is not part of scenario code", fix)
        if owner in self.out.slots or not name:
            fix = "A local has only append(). For threads write qr.start() or coord.join()."
            if name.endswith(".format") or getattr(node.func, "attr", "") == "format":
                fix = 'Write an f-string, such as f"got {x}".'
            return self.out.mistake(node, "this cannot be called in scenario code", fix)
        if owner:
            return self.out.mistake(node, f"there is no `{owner}`", suggest(owner, self.out.names))
        known = [*operations_of(""), *functions.BUILTINS, *ERROR_TYPES]
        return self.out.mistake(node, f"there is no function `{name}`", suggest(name, known))

    def _plain_arguments(self, node: ast.Call, fewest: int, most: int) -> list[Tree]:
        if node.keywords or not fewest <= len(node.args) <= most:
            count = fewest if fewest == most else f"{fewest} to {most}"
            name = self.out.text_of(node.func)
            raise self.out.mistake(node, f"{name}() takes {count} argument(s) here, with no names")
        return self.expressions.compile_all(node.args)

    def _run(self, node: ast.Call) -> Tree:
        """`sess.run(op)`, `op.run()` and `op.eval()` are just `op`."""
        assert isinstance(node.func, ast.Attribute)
        is_session = dotted_name(node.func) == "sess.run"
        if is_session and (node.keywords or len(node.args) != 1):
            fix = "Write the call itself. A timeout goes in it: q.dequeue(timeout=1)."
            raise self.out.mistake(node, "sess.run() takes one operation here", fix)
        inner = node.args[0] if is_session else node.func.value
        for part in inner.elts if isinstance(inner, ast.List | ast.Tuple) else [inner]:
            if isinstance(part, ast.Name) and part.id not in self.out.names:
                cause = f"`{part.id}` is not an operation: a call runs where it is written"
                raise self.out.mistake(
                    part, cause, "Write the call itself here, such as q.dequeue()."
                )
        return self.expressions.compile(inner)

    def _append(self, node: ast.Call, name: str) -> Tree:
        assert isinstance(node.func, ast.Attribute)
        if not isinstance(node.func.value, ast.Name):
            raise self.out.mistake(
                node, "append() needs a plain name before its dot", "Write items.append(x)."
            )
        items = self.expressions.compile(node.func.value)
        longer = self.out.apply(
            node, "append", functions.append, items, *self._plain_arguments(node, 1, 1)
        )
        self.out.emit(Assign(self.out.local(name).slot, longer))
        return Const(None)

    def _print(self, node: ast.Call) -> Tree:
        separator = " "
        for keyword in node.keywords:
            value = keyword.value.value if isinstance(keyword.value, ast.Constant) else None
            if keyword.arg == "sep" and isinstance(value, str):
                separator = value
            elif keyword.arg != "flush":
                fix = 'Each print writes whole lines; only sep="..." may be added.'
                raise self.out.mistake(keyword, f"print() cannot take `{keyword.arg}` here", fix)
        values = self.expressions.compile_all(node.args)
        line = self.out.apply(node, "text", functions.text, Const(separator), *values)
        return self._emit(node, operation("", "print"), 0, line)

    def read(self, node: ast.Name, variable: Shared) -> Tree:
        return self._emit(node, operation("variable", "read"), variable.number)

    def _method(self, node: ast.Call, name: str, method: str) -> Tree:
        shared = self.out.names[name]
        known = operations_of(shared.owner)
        if method not in known:
            advice = METHOD_ADVICE.get(method, "")
            is_apt = advice.partition("(")[0] in known
            fix = f"Write {name}.{advice}." if is_apt else suggest(method, known, "It has")
            raise self.out.mistake(node, f"`{name}` has no method `{method}`", fix)
        return self._operation(node, known[method], shared.number)

    def _operation(self, node: ast.Call, op: Operation, subject: int) -> Tree:
        given = self._bind(node, op)
        links: list[int] = []
        trees: dict[str, Tree] = {}
        if op.name == "enqueue":
            trees["vals"] = self._element(given.pop("vals"), subject, links)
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
        links: tuple[int, ...] = (),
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
        positional, keywords = self._without_handles(node, op)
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

    def _without_handles(
        self, node: ast.Call, op: Operation
    ) -> tuple[list[ast.expr], list[ast.keyword]]:
        """Drop the `sess`, `coord` and `threads` of a pasted line: there is only one of each."""
        if op.touch is Touch.JOIN_ALL:
            has_threads = bool(node.args) and isinstance(
                node.args[0], ast.Name | ast.List | ast.BinOp
            )
            return node.args[has_threads:], [k for k in node.keywords if k.arg != "threads"]
        if op.touch is not Touch.START:
            return node.args, node.keywords
        scenario = self.out.scenario
        values = [*node.args, *(keyword.value for keyword in node.keywords)]
        may_hand_over = scenario.coordinator or "--no-coordinator" in scenario.changes
        if "coord" in map(dotted_name, values) and not may_hand_over:
            cause = "the scenario's `coordinator` key decides whether runners get `coord`"
            raise self.out.mistake(node, cause, "Add `coordinator: true` at the top level.")
        handles = ("sess", "coord")
        return (
            [value for value in node.args if dotted_name(value) not in handles],
            [keyword for keyword in node.keywords if keyword.arg not in handles],
        )

    def _element(self, node: ast.expr, queue: int, links: list[int]) -> Tree:
        """What `enqueue` stores. A component that is a variable goes in as itself."""
        spec = self.out.scenario.queues[queue]
        parts = []
        for at, part in enumerate(node.elts if isinstance(node, ast.Tuple) else [node]):
            variable, write = self._reference(part)
            if variable is None or at >= len(spec.dtypes):
                tree = self.expressions.compile(part)
                parts.append(self.out.kept(tree) if isinstance(node, ast.Tuple) else tree)
                continue
            name, _, dtype, resource = self.out.scenario.variables[variable]
            if dtype != spec.dtypes[at]:
                cause = f"`{name}` is {dtype}, but {spec.name} holds {spec.dtypes[at]}"
                raise self.out.mistake(
                    part, cause, "Give them one dtype: 0.0 is float32, 0 is int32."
                )
            written = write and self.expressions.compile(write)
            if written and resource:
                parts.append(written)
            else:
                parts.append(Const(Link(variable)))
                links.append(variable)
        if isinstance(node, ast.Tuple):
            return self.out.apply(node, "make_tuple", functions.make_tuple, *parts)
        return parts[0]

    def _reference(self, node: ast.expr) -> tuple[int | None, ast.Call | None]:
        """The variable that `counter` or `counter.assign_add(1)` stands for, and the write."""
        write = None
        match node:
            case ast.BinOp(op=ast.Add(), right=ast.Constant(value=0)):
                return self._reference(node.left)  # TensorFlow optimises the + 0 away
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
            raise out.mistake(node, str(error), _literal_advice(kind, str(error))) from None


def _usage(op: Operation) -> str:
    return ", ".join(
        parameter.name if parameter.default is REQUIRED else f"{parameter.name}={parameter.default}"
        for parameter in op.parameters
    )


def _literal_advice(kind: str, message: str) -> str:
    if "Shape" in message and kind == "element":
        return "To add several items use enqueue_many; for vectors give the queue a `shape`."
    if "Shape" in message and kind == "elements":
        return "Give one list with a row for each item, such as enqueue_many([1, 2, 3])."
    return "Change the value, or the `dtype`." if "of type" in message else ""
