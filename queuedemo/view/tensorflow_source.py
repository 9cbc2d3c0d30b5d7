"""Reading a scenario's code for export: what each name and call means, and which names are free.

The compiler has accepted the code already, so nothing is checked again here.
"""

import ast
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from queuedemo.scenario.calls import without_handles
from queuedemo.scenario.emitter import Emitter, Source
from queuedemo.scenario.errors import ERROR_TYPES
from queuedemo.scenario.expressions import ExpressionCompiler
from queuedemo.scenario.functions import BUILTINS
from queuedemo.scenario.mistakes import Mistake
from queuedemo.scenario.model import Code, Scenario
from queuedemo.scenario.operations import Operation, operations_of
from queuedemo.scenario.syntax import dotted_name, parse
from queuedemo.scenario.trees import Const
from queuedemo.scenario.values import List

# A scenario may call a queue `time` or a local `sum`. In the script these get another name.
_SCRIPT_NAMES = {
    *("tf", "np", "math", "random", "threading", "time", "as_text"),
    *("bool", "bytes", "dict", "set", "tuple", "__builtins__", "__debug__"),
    *BUILTINS,
    *ERROR_TYPES,
    *operations_of(""),
}


class OperationCall(NamedTuple):
    op: Operation
    subject: str  # what stands before the dot
    arguments: dict[str, ast.expr]  # by parameter, and only those that were given


class Names:
    """A scenario's code and its shared objects, under the names that the script gives them."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        codes = [scenario.main, *(thread.code for thread in scenario.threads)]
        codes += [op for runner in scenario.runners for op in runner.ops]
        parsed = {code: parse(code) for code in codes}
        specs = scenario.queues + scenario.variables + scenario.runners + scenario.threads
        self._taken = {*_SCRIPT_NAMES, "coord", "sess", *(spec.name for spec in specs)}
        self._taken.update(*(names_in(*body) for body in parsed.values()))
        self._renamed: dict[str, str] = {}
        self.queues = {self.of(spec.name): spec for spec in scenario.queues}
        self.variables = {self.of(spec.name): spec for spec in scenario.variables}
        self.runners = {self.of(spec.name): spec for spec in scenario.runners}
        self.threads = {self.of(spec.name): spec for spec in scenario.threads}
        self._owners = {"": "", "coord": "coord", "sess": "sess"}
        self._owners |= dict.fromkeys(self.queues, "queue") | dict.fromkeys(self.runners, "runner")
        self._owners |= dict.fromkeys(self.variables, "variable")
        self._owners |= dict.fromkeys(self.threads, "thread")
        self.bodies = {
            code: [_Tidier(self).visit(line) for line in body] for code, body in parsed.items()
        }

    def of(self, name: str) -> str:
        """What the script calls one of the scenario's names."""
        if name in _SCRIPT_NAMES and name not in self._renamed:
            self._renamed[name] = self.fresh(f"my_{name}")
        return self._renamed.get(name, name)

    def fresh(self, wish: str) -> str:
        name, numbers = wish, count(2)
        while name in self._taken:
            name = f"{wish}_{next(numbers)}"
        self._taken.add(name)
        return name

    def call(self, node: ast.AST) -> OperationCall | None:
        """The operation that `node` calls, if it calls one."""
        if not isinstance(node, ast.Call):
            return None
        subject, _, method = dotted_name(node.func).rpartition(".")
        op = operations_of(self._owners[subject]).get(method) if subject in self._owners else None
        return op and OperationCall(op, subject, _arguments(node, op))

    def calls(self, *nodes: ast.AST) -> list[OperationCall]:
        return [call for node in walk(*nodes) if (call := self.call(node))]

    def is_variable(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id in self.variables

    def uses_session(self, node: ast.AST) -> bool:
        """Whether working out `node` reads or changes a queue or a variable."""
        return any(name in self.queues or name in self.variables for name in names_in(node))

    def is_list(self, node: ast.expr) -> bool:
        """Whether `node` is a constant with several items."""
        constant = self.constant(node)
        return constant is not None and type(constant.value) in (List, tuple, range)

    def constant(self, node: ast.expr) -> Const | None:
        """The value of `node`, if the compiler can work it out before the run."""
        if not names_in(node) <= BUILTINS.keys():
            return None
        text = ast.unparse(node)
        out = Emitter(self.scenario, {})
        out.begin_routine(Source([], [text.encode()], [0]), None, {})
        try:
            tree = ExpressionCompiler(out).compile(expression(text))
        except Mistake:
            return None
        return tree if isinstance(tree, Const) else None


class _Tidier(ast.NodeTransformer):
    """Leaves one spelling of each thing: `time.sleep` is `sleep`, `x.eval()` is `sess.run(x)`."""

    def __init__(self, names: Names) -> None:
        self.names = names

    def visit_Name(self, node: ast.Name) -> ast.AST:
        node.id = self.names.of(node.id)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = dotted_name(node.func)
        is_function = name.isidentifier()
        node.func = expression(name) if is_function else self.visit(node.func)
        node.args = [self.visit(argument) for argument in node.args]
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        if isinstance(node.func, ast.Attribute) and node.func.attr in ("eval", "run"):
            node.args = node.args or [node.func.value]
            node.func, node.keywords = expression("sess.run"), []
        return node

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        if node.exc and dotted_name(node.exc) in ERROR_TYPES:
            node.exc = ast.Call(node.exc, [], [])
        return self.generic_visit(node)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        node.name = node.name and self.names.of(node.name)
        node.body = [self.visit(line) for line in node.body]
        return node


def _arguments(node: ast.Call, op: Operation) -> dict[str, ast.expr]:
    positional, keywords = without_handles(node, op)  # the script hands over its own
    parameters = [parameter.name for parameter in op.parameters]
    given = dict(zip(parameters, positional, strict=False))
    return given | {word.arg: word.value for word in keywords if word.arg}


def pasted_run(node: ast.AST) -> ast.expr | None:
    """The `x` of `sess.run(x)`."""
    if isinstance(node, ast.Call) and dotted_name(node.func) == "sess.run":
        return node.args[0]
    return None


def walk(*nodes: ast.AST) -> Iterator[ast.AST]:
    for node in nodes:
        yield from ast.walk(node)


def names_in(*nodes: ast.AST) -> set[str]:
    found = {node.id for node in walk(*nodes) if isinstance(node, ast.Name)}
    handlers = [node for node in walk(*nodes) if isinstance(node, ast.ExceptHandler)]
    return found | {handler.name for handler in handlers if handler.name}


def expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def refusal(code: Code, node: ast.AST, cause: str, fix: str) -> Mistake:
    line = getattr(node, "lineno", 1)
    before = code.text.split("\n")[line - 1].encode()[: getattr(node, "col_offset", 0)]
    return Mistake(cause, fix, code.place(line, len(before.decode(errors="ignore"))))
