"""The compiler's workbench: instructions so far, local slots, and the blocks now open."""

import ast
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from queuedemo.scenario import limits
from queuedemo.scenario.errors import CODE_ERRORS
from queuedemo.scenario.mistakes import Mistake, Place, note
from queuedemo.scenario.model import Code, Scenario
from queuedemo.scenario.program import INDEX_SLOT, Assign, Instruction
from queuedemo.scenario.trees import Apply, Const, Local, Tree
from queuedemo.scenario.values import Value

AnyInstruction = TypeVar("AnyInstruction", bound=Instruction)

UNKNOWN = Local(INDEX_SLOT, "?")  # stands for an expression with a mistake in it


class Shared(NamedTuple):
    """What a name such as `q` or `coord` stands for."""

    owner: str
    number: int = 0


class Source(NamedTuple):
    """The code being compiled: a scenario's own, or (with no `code`) what is put round it."""

    body: list[ast.stmt]
    lines: list[bytes]  # `ast` counts columns in bytes
    rows: list[int]  # each line's row in the listing
    code: Code | None = None


class Loop:
    def __init__(self, is_while: bool) -> None:
        self.is_while = is_while
        self.breaks: list[Instruction] = []
        self.continues: list[Instruction] = []


class Guard:
    """The body of a `try`, and the `finally` to run on every way out of it."""

    def __init__(self, final: list[ast.stmt]) -> None:
        self.final = final
        self.guarded: list[Instruction] = []


class Handling(NamedTuple):
    """The body of an `except`, or of a `finally` that an error has reached."""

    error: Local


class Fence:
    """The edge of the scenario's own code: `break` cannot leave a runner's loop."""


Block = Loop | Guard | Handling | Fence


class Emitter:
    def __init__(self, scenario: Scenario, names: dict[str, Shared]) -> None:
        self.scenario = scenario
        self.names = names
        self.code: list[Instruction] = []
        self.mistakes: list[Mistake] = []
        self.parts = 0
        self.routine = -1

    def begin_routine(self, frame: Source, inner: Source | None, subjects: dict[str, int]) -> None:
        self.routine += 1
        self.source = frame
        self.inner = inner  # what the frame's BODY stands for
        self.subjects = subjects  # of the frame's internal calls
        self.blocks: list[Block] = []
        self.slots = {"thread_index": 0, "%error": 1}
        self.temporaries = 0
        self.line = 1
        self.doubtful = set(self.scenario.doubtful)  # using these names is no further mistake
        self._declare_locals([*frame.body, *(inner.body if inner else ())])

    def _declare_locals(self, body: list[ast.stmt]) -> None:
        for node in ast.walk(ast.Module(body, [])):
            name = node.name if isinstance(node, ast.ExceptHandler) else None
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                name = node.id
            if name and name not in self.names:
                self.local(name)

    def count_part(self) -> None:
        """Counted as they are compiled, because a `finally` is copied onto each way out of it."""
        self.parts += self.source.code is not None
        limits.check_parts(self.parts)

    @property
    def here(self) -> int:
        return len(self.code)

    def emit(self, instruction: AnyInstruction) -> AnyInstruction:
        instruction.routine = self.routine
        instruction.row = self.source.rows[self.line - 1]
        instruction.place = self.source.code and self.source.code.place(self.line)
        instruction.in_while = any(type(b) is Loop and b.is_while for b in self.blocks)
        for block in reversed(self.blocks):
            if type(block) is Guard:
                block.guarded.append(instruction)
                break
        self.code.append(instruction)
        return instruction

    def land(self, *jumps: Instruction) -> None:
        for jump in jumps:
            jump.target = self.here

    def local(self, name: str) -> Local:
        if name not in self.slots and len(self.slots) >= limits.LOCALS:
            raise limits.LimitReached(f"a thread may have at most {limits.LOCALS:,} local values")
        return Local(self.slots.setdefault(name, len(self.slots)), name)

    def temporary(self) -> Local:
        """A local of the compiler's own, free again when the statement ends."""
        self.temporaries += 1
        return self.local(f"%{self.temporaries}")

    def kept(self, tree: Tree) -> Tree:
        """Evaluate `tree` here, and give a tree that only reads the result."""
        if isinstance(tree, Const) or (isinstance(tree, Local) and tree.name.startswith("%")):
            return tree
        temporary = self.temporary()
        self.emit(Assign(temporary.slot, tree))
        return temporary

    def apply(self, node: ast.AST, name: str, function: Callable[..., Value], *trees: Tree) -> Tree:
        """A tree for `function(*trees)`. Constants are worked out now."""
        try:
            return self.apply_strictly(node, name, function, *trees)
        except CODE_ERRORS:
            return Apply(name, function, trees)  # 1 / 0 kills its thread when it gets there

    def apply_strictly(
        self, node: ast.AST, name: str, function: Callable[..., Value], *trees: Tree
    ) -> Tree:
        constants = [tree.value for tree in trees if isinstance(tree, Const)]
        if len(constants) < len(trees):
            return Apply(name, function, trees)
        try:
            return Const(function(*constants))
        except limits.OutOfWork:
            raise  # every later constant would be refused too
        except limits.LimitReached as limit:
            raise self.mistake(node, f"too big: {limit}", "Use a smaller value.") from None

    def text_of(self, node: ast.expr) -> str:
        """As it was typed, but on one line."""
        lines = self.source.lines[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return b" ".join(line.strip() for line in lines).decode(errors="ignore")

    def place_of(self, node: ast.AST) -> Place | None:
        line, offset = getattr(node, "lineno", self.line), getattr(node, "col_offset", 0)
        column = len(self.source.lines[line - 1][:offset].decode(errors="ignore"))
        return self.source.code and self.source.code.place(line, column)

    def mistake(self, node: ast.AST, cause: str, fix: str = "") -> Mistake:
        return Mistake(cause, fix, self.place_of(node))

    def note(self, node: ast.AST, cause: str, fix: str = "") -> None:
        note(self.mistakes, self.mistake(node, cause, fix))
