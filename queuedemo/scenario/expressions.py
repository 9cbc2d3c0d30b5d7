"""Compiling an expression: its steps become instructions, and the rest becomes a tree."""

import ast
from collections.abc import Sequence

from queuedemo.scenario import advice, formatting, functions, operators
from queuedemo.scenario.calls import CallCompiler
from queuedemo.scenario.emitter import UNKNOWN, Emitter
from queuedemo.scenario.errors import ERROR_TYPES
from queuedemo.scenario.mistakes import Mistake, note, suggest
from queuedemo.scenario.operations import operations_of
from queuedemo.scenario.program import Assign, Branch, Instruction, Jump
from queuedemo.scenario.syntax import dotted_name
from queuedemo.scenario.trees import Apply, Const, Tree

_STEP_FUNCTIONS = frozenset(operations_of(""))  # print, sleep and so on


class ExpressionCompiler:
    def __init__(self, out: Emitter) -> None:
        self.out = out
        self.calls = CallCompiler(out, self)
        self._emitting: dict[ast.AST, bool] = {}

    def compile(self, node: ast.expr) -> Tree:
        """A mistake is noted, so that the rest of the line is checked too."""
        self.out.count_part()
        try:
            tree: Tree = getattr(self, f"on_{type(node).__name__}", self._refuse)(node)
        except Mistake as mistake:
            note(self.out.mistakes, mistake)
            return UNKNOWN
        return tree

    def _refuse(self, node: ast.expr) -> Tree:
        raise self.out.mistake(node, *advice.for_syntax(node))

    def compile_all(self, nodes: Sequence[ast.expr]) -> list[Tree]:
        """Left to right, as in Python: what stands before a step is evaluated before it."""
        last = self.last_to_emit(nodes)
        return [
            self.out.kept(self.compile(node)) if at < last else self.compile(node)
            for at, node in enumerate(nodes)
        ]

    def last_to_emit(self, nodes: Sequence[ast.expr]) -> int:
        return next((at for at in range(len(nodes) - 1, 0, -1) if self._emits(nodes[at])), 0)

    def _emits(self, node: ast.AST) -> bool:
        """Whether it may become instructions, which run before the tree that it stands in."""
        if isinstance(node, ast.Name):
            return node.id in self.out.names or node.id in _STEP_FUNCTIONS
        if node not in self._emitting:
            self._emitting[node] = (
                isinstance(node, ast.BoolOp | ast.IfExp)
                or (isinstance(node, ast.Compare) and len(node.ops) > 1)
                or (isinstance(node, ast.Attribute) and node.attr in _STEP_FUNCTIONS)
                or any(map(self._emits, ast.iter_child_nodes(node)))
            )
        return self._emitting[node]

    def jump_if(self, node: ast.expr, when: bool) -> list[Instruction]:
        """Compile a condition. The caller says where the returned jumps land."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self.jump_if(node.operand, not when)
        tree = self.compile(node)
        if isinstance(tree, Const):
            return [self.out.emit(Jump())] if bool(tree.value) == when else []
        return [self.out.emit(Branch(tree, when))]

    def operate(self, node: ast.AST, operator: ast.AST, *trees: Tree) -> Tree:
        name = type(operator).__name__
        if name not in operators.OPERATORS:
            fix = "Use + - * / // % **, comparisons, `and`, `or` and `not`."
            raise self.out.mistake(node, "this operator is not part of scenario code", fix)
        is_in_place = isinstance(node, ast.AugAssign) and name == "Add"
        function = operators.add_in_place if is_in_place else operators.OPERATORS[name]
        return self.out.apply(node, name, function, *trees)

    def on_Constant(self, node: ast.Constant) -> Tree:
        if type(node.value) not in (type(None), bool, int, float, str):
            cause = "this kind of value is not part of scenario code"
            raise self.out.mistake(node, cause, "Use a number or a string.")
        check = formatting.printable if type(node.value) is str else operators.small
        try:
            return self.out.apply_strictly(node, "constant", check, Const(node.value))
        except ValueError as error:
            raise self.out.mistake(node, str(error), "Type the character itself.") from None

    def on_Name(self, node: ast.Name) -> Tree:
        out, name = self.out, node.id
        if name in out.slots:
            return out.local(name)
        if name in out.doubtful:
            return UNKNOWN
        if shared := out.names.get(name):
            if shared.owner == "variable":
                return self.calls.read(node, shared)
            fix = f"Call one of its methods: {', '.join(operations_of(shared.owner))}."
            raise out.mistake(node, f"`{name}` is not a value", fix)
        if name in functions.BUILTINS or name in ERROR_TYPES or name in _STEP_FUNCTIONS:
            raise out.mistake(node, f"`{name}` must be called", f"Write {name}(...).")
        known = [known for known in (*out.slots, *out.names) if not known.startswith("%")]
        fix = suggest(name, [*known, "True", "False", "None"], "Known names")
        raise out.mistake(node, f"`{name}` is never given a value in this thread", fix)

    def on_Attribute(self, node: ast.Attribute) -> Tree:
        name = dotted_name(node)
        if node.attr == "message":  # of TensorFlow's errors
            return self.out.apply(node, "str", formatting.as_text, self.compile(node.value))
        if name in ERROR_TYPES or name.partition(".")[0] in self.out.names:
            fix = f"Call it, with brackets: {name}(...)."
        else:
            fix = (
                advice.for_library(name) or "Values have no attributes here. For a size use len()."
            )
        raise self.out.mistake(node, f"`{name or node.attr}` is not a value", fix)

    def on_Call(self, node: ast.Call) -> Tree:
        return self.calls.compile(node)

    def on_List(self, node: ast.List) -> Tree:
        return self.out.apply(node, "make_list", functions.make_list, *self.compile_all(node.elts))

    def on_Tuple(self, node: ast.Tuple) -> Tree:
        return self.out.apply(
            node, "make_tuple", functions.make_tuple, *self.compile_all(node.elts)
        )

    def on_UnaryOp(self, node: ast.UnaryOp) -> Tree:
        return self.operate(node, node.op, self.compile(node.operand))

    def on_BinOp(self, node: ast.BinOp) -> Tree:
        return self.operate(node, node.op, *self.compile_all([node.left, node.right]))

    def on_BoolOp(self, node: ast.BoolOp) -> Tree:
        result, exits = self.out.temporary(), []
        for value in node.values:
            self.out.emit(Assign(result.slot, self.compile(value)))
            if value is not node.values[-1]:
                exits.append(self.out.emit(Branch(result, when=isinstance(node.op, ast.Or))))
        self.out.land(*exits)
        return result

    def on_IfExp(self, node: ast.IfExp) -> Tree:
        result = self.out.temporary()
        otherwise = self.jump_if(node.test, False)
        self.out.emit(Assign(result.slot, self.compile(node.body)))
        done = self.out.emit(Jump())
        self.out.land(*otherwise)
        self.out.emit(Assign(result.slot, self.compile(node.orelse)))
        self.out.land(done)
        return result

    def on_Compare(self, node: ast.Compare) -> Tree:
        for operator, right in zip(node.ops, node.comparators, strict=True):
            is_singleton = isinstance(right, ast.Constant) and isinstance(right.value, bool | None)
            if isinstance(operator, ast.Is | ast.IsNot) and not is_singleton:
                raise self.out.mistake(node, "`is` is for None, True and False", "Write == or !=.")
        if len(node.ops) == 1:
            return self.operate(
                node, node.ops[0], *self.compile_all([node.left, *node.comparators])
            )
        result, exits = self.out.temporary(), []
        left = self.out.kept(self.compile(node.left))
        for operator, comparator in zip(node.ops, node.comparators, strict=True):
            other = self.out.kept(self.compile(comparator))
            self.out.emit(Assign(result.slot, self.operate(node, operator, left, other)))
            if comparator is not node.comparators[-1]:
                exits.append(self.out.emit(Branch(result, when=False)))
            left = other
        self.out.land(*exits)
        return result

    def on_Subscript(self, node: ast.Subscript) -> Tree:
        keys = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return self.out.apply(
            node, "index", functions.index, *self.compile_all([node.value, *keys])
        )

    def on_Slice(self, node: ast.Slice) -> Tree:
        parts = [part or ast.Constant(None) for part in (node.lower, node.upper, node.step)]
        return Apply("slice", slice, tuple(self.compile_all(parts)))

    def on_JoinedStr(self, node: ast.JoinedStr) -> Tree:
        return self.out.apply(
            node, "text", formatting.text, Const(""), *self.compile_all(node.values)
        )

    def on_FormattedValue(self, node: ast.FormattedValue) -> Tree:
        value, spec = self.compile_all([node.value, node.format_spec or ast.Constant("")])
        if node.conversion == ord("a"):
            raise self.out.mistake(node, "`!a` is not part of scenario code", "Write `!r`.")
        if node.conversion != -1:
            convert = formatting.quoted if node.conversion == ord("r") else formatting.as_text
            value = self.out.apply(node, "str", convert, value)
        return self.out.apply(node, "format", formatting.field, value, spec)
