"""Compiling statements: control flow becomes jumps."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from queuedemo.scenario import advice, functions
from queuedemo.scenario.aliases import shared_lists_that_grow
from queuedemo.scenario.emitter import UNKNOWN, Block, Emitter, Fence, Guard, Handling, Loop
from queuedemo.scenario.errors import ERROR_TYPES
from queuedemo.scenario.expressions import ExpressionCompiler
from queuedemo.scenario.mistakes import noting, suggest
from queuedemo.scenario.operations import operation
from queuedemo.scenario.program import (
    ERROR_SLOT,
    NOWHERE,
    Assign,
    Branch,
    Call,
    Instruction,
    Jump,
    Next,
    Raise,
    Repeat,
)
from queuedemo.scenario.syntax import dotted_name
from queuedemo.scenario.trees import Apply, Const, Local, Tree
from queuedemo.scenario.values import iterable


class StatementCompiler:
    def __init__(self, out: Emitter) -> None:
        self.out = out
        self.expressions = ExpressionCompiler(out)

    def compile(self, body: list[ast.stmt]) -> None:
        out = self.out
        for node in body:
            before = out.line, out.temporaries
            out.line = node.lineno
            out.count_part()
            with noting(out.mistakes):
                getattr(self, f"on_{type(node).__name__}", self._refuse)(node)
            out.line, out.temporaries = before

    def _refuse(self, node: ast.stmt) -> None:
        self.out.note(node, *advice.for_syntax(node))
        if isinstance(node, ast.With):
            self.compile(node.body)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            self.out.doubtful.add(node.name)

    @contextmanager
    def _inside(self, block: Block) -> Iterator[None]:
        self.out.blocks.append(block)
        try:
            yield
        finally:
            self.out.blocks.pop()

    # Simple statements

    def on_Pass(self, node: ast.Pass) -> None:
        pass

    def on_Expr(self, node: ast.Expr) -> None:
        out = self.out
        if out.source.code is None and dotted_name(node.value) == "BODY":
            self._scenario_code()
            return
        match node.value:
            case ast.Call(func=ast.Attribute(value=ast.Name() as name, attr="append")) as call:
                if name.id not in out.names:
                    self._append(call, name)
                    return
        tree = self.expressions.compile(node.value)
        last = out.code[-1] if out.code else None
        if isinstance(last, Call) and isinstance(tree, Local) and tree.slot == last.slot:
            last.slot = NOWHERE  # nobody wants the result
        elif not isinstance(tree, Const):
            out.emit(Assign(out.temporary().slot, tree))  # it can still raise

    def _append(self, call: ast.Call, name: ast.Name) -> None:
        """Lists never change, so this is an assignment."""
        if call.keywords or len(call.args) != 1:
            raise self.out.mistake(call, "append() takes one item", f"Write {name.id}.append(x).")
        arguments = self.expressions.compile_all([name, *call.args])
        longer = self.out.apply(call, "append", functions.append, *arguments)
        if name.id in self.out.slots:
            self.out.emit(Assign(self.out.local(name.id).slot, longer))

    def _scenario_code(self) -> None:
        out, frame = self.out, self.out.source
        assert out.inner is not None
        out.source = out.inner
        for name in shared_lists_that_grow(out.inner.body):
            cause = (
                f"`{name.id}` grows while something else holds it, and lists are not shared here"
            )
            out.note(name, cause, "Where it gets its second holder, copy it with list(...).")
        with self._inside(Fence()):
            self.compile(out.inner.body)
        out.source = frame

    def on_Assign(self, node: ast.Assign) -> None:
        value = self.expressions.compile(node.value)
        if value is UNKNOWN:  # such as `q = tf.FIFOQueue(3)`, which is one mistake and not three
            self.out.doubtful |= set(map(dotted_name, node.targets)) - {"", *self.out.names}
            return
        if len(node.targets) > 1:
            value = self.out.kept(value)
        for target in node.targets:
            self._store(target, value)

    def on_AugAssign(self, node: ast.AugAssign) -> None:
        local = self._local(node.target)
        operands = self.expressions.compile_all([node.target, node.value])
        self.out.emit(Assign(local.slot, self.expressions.operate(node, node.op, *operands)))

    def _store(self, target: ast.expr, value: Tree) -> None:
        out = self.out
        out.count_part()
        if not isinstance(target, ast.Tuple | ast.List):
            out.emit(Assign(self._local(target).slot, value))
            return
        parts = out.kept(
            out.apply(target, "unpack", functions.unpack, Const(len(target.elts)), value)
        )
        for at, part in enumerate(target.elts):
            self._store(part, out.apply(target, "index", functions.index, parts, Const(at)))

    def _local(self, target: ast.expr) -> Local:
        if isinstance(target, ast.Name):
            return self._named_local(target, target.id)
        fix = "Build a new list, with append() or +."
        self.out.note(target, "only a plain name can be assigned to", fix)
        return UNKNOWN

    def _named_local(self, node: ast.AST, name: str) -> Local:
        shared = self.out.names.get(name)
        if shared is None:
            return self.out.local(name)
        fix = "Choose another name."
        if shared.owner == "variable":
            fix = f"Write {name}.assign(x) or {name}.assign_add(x)."
        if name not in self.out.doubtful:
            self.out.note(node, f"`{name}` is shared by all threads, not a local", fix)
        return UNKNOWN

    def on_Assert(self, node: ast.Assert) -> None:
        holds = self.expressions.jump_if(node.test, True)
        message = self.expressions.compile_all([node.msg] if node.msg else [])
        self._raise_new(node, AssertionError, *message)
        self.out.land(*holds)

    def on_Raise(self, node: ast.Raise) -> None:
        if node.cause:
            self.out.note(node.cause, "`from` is not part of scenario code", "Leave it out.")
        if node.exc is None:
            handled = [block for block in self.out.blocks if isinstance(block, Handling)]
            if not handled:
                raise self.out.mistake(
                    node, "a bare `raise` belongs in an `except`", "Name the error."
                )
            self.out.emit(Raise(handled[-1].error))
        elif kind := ERROR_TYPES.get(dotted_name(node.exc)):
            self._raise_new(node, kind)
        else:
            self.out.emit(Raise(self.expressions.compile(node.exc)))

    def _raise_new(self, node: ast.stmt, kind: type[Exception], *message: Tree) -> None:
        self.out.emit(
            Raise(self.out.apply(node, "make_error", functions.make_error, Const(kind), *message))
        )

    # Branches and loops

    def on_If(self, node: ast.If) -> None:
        otherwise = self.expressions.jump_if(node.test, False)
        self.compile(node.body)
        done = [self.out.emit(Jump())] if node.orelse else []
        self.out.land(*otherwise)
        self.compile(node.orelse)
        self.out.land(*done)

    def on_While(self, node: ast.While) -> None:
        header = f"while {self.out.text_of(node.test)}"
        self._loop(node, header, lambda: self.expressions.jump_if(node.test, False))

    def on_For(self, node: ast.For) -> None:
        out = self.out
        # Named after their depth, so that the position is always the slot after the sequence.
        source, position = (out.local(f"%{what}{len(out.blocks)}") for what in ("for", "at"))
        sequence = self.expressions.compile(node.iter)
        out.emit(Assign(source.slot, out.apply(node, "iterable", iterable, sequence)))
        out.emit(Assign(position.slot, Const(0)))

        def head() -> list[Instruction]:
            item = (
                self._local(node.target) if isinstance(node.target, ast.Name) else out.temporary()
            )
            take = out.emit(Next(item.slot, source.slot))
            if not isinstance(node.target, ast.Name):
                self._store(node.target, item)
            return [take]

        self._loop(node, f"for {out.text_of(node.target)} in {out.text_of(node.iter)}", head)

    def _loop(
        self, node: ast.While | ast.For, header: str, head: Callable[[], list[Instruction]]
    ) -> None:
        out, top = self.out, self.out.here
        with self._inside(loop := Loop(is_while=isinstance(node, ast.While))):
            exits = head()
            self.compile(node.body)
            out.land(*loop.continues)
            out.emit(Repeat(top))
            out.emit(Call(operation("", "lap"), 0, header))
            out.emit(Jump(top))
        out.land(*exits)
        self.compile(node.orelse)
        out.land(*loop.breaks)

    def on_Break(self, node: ast.Break) -> None:
        self._leave_for_loop(node, lambda loop: loop.breaks)

    def on_Continue(self, node: ast.Continue) -> None:
        self._leave_for_loop(node, lambda loop: loop.continues)

    def _leave_for_loop(self, node: ast.stmt, jumps: Callable[[Loop], list[Instruction]]) -> None:
        out, blocks = self.out, self.out.blocks
        try:
            for depth, block in reversed(list(enumerate(blocks))):
                if isinstance(block, Fence):
                    break
                if isinstance(block, Loop):
                    jumps(block).append(out.emit(Jump()))
                    return
                if isinstance(block, Guard):
                    out.blocks = blocks[:depth]
                    self.compile(block.final)
        finally:
            out.blocks = blocks
        fix = "A runner's op ends its thread with `raise OutOfRangeError`."
        raise out.mistake(node, "this is not inside a loop", fix)

    # Errors

    def on_Try(self, node: ast.Try) -> None:
        if not node.finalbody:
            self._try_except(node)
            return
        # As in CPython, the `finally` is copied onto each way out.
        with self._inside(guard := Guard(node.finalbody)):
            self._try_except(node)
        self.compile(node.finalbody)
        done = self.out.emit(Jump())
        error = self._catch(guard)
        with self._inside(Handling(error)):
            self.compile(node.finalbody)
        self.out.emit(Raise(error))
        self.out.land(done)

    def _try_except(self, node: ast.Try) -> None:
        out = self.out
        if not node.handlers:
            self.compile(node.body)
            return
        with self._inside(guard := Guard([])):
            self.compile(node.body)
        self.compile(node.orelse)
        done = [out.emit(Jump())]
        error = self._catch(guard)
        for handler in node.handlers:
            out.line = handler.lineno
            kinds = self._error_types(handler.type)
            matches = Apply("is_error", functions.is_error, (error, Const(kinds)))
            skips = [] if Exception in kinds else [out.emit(Branch(matches, when=False))]
            if handler.name:
                out.emit(Assign(self._named_local(handler, handler.name).slot, error))
            with self._inside(Handling(error)):
                self.compile(handler.body)
            done.append(out.emit(Jump()))
            out.land(*skips)
        out.emit(Raise(error))
        out.land(*done)

    def _catch(self, guard: Guard) -> Local:
        for instruction in guard.guarded:
            instruction.handler = self.out.here
        error = self.out.temporary()
        self.out.emit(Assign(error.slot, Local(ERROR_SLOT, "%error")))
        return error

    def _error_types(self, node: ast.expr | None) -> tuple[type[Exception], ...]:
        self.out.count_part()
        if node is None:
            return (Exception,)
        if isinstance(node, ast.Tuple):
            return tuple(kind for part in node.elts for kind in self._error_types(part))
        name = dotted_name(node)
        if name not in ERROR_TYPES:
            is_timeout = name.rpartition(".")[2] in ("Empty", "Full")
            fix = "Write DeadlineExceededError." if is_timeout else ""
            cause = f"there is no error `{self.out.text_of(node)}`"
            self.out.note(node, cause, fix or suggest(name, ERROR_TYPES))
            return ()
        return (ERROR_TYPES[name],)
