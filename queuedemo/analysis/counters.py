"""Guiding a search for given output, where what is printed is a counter that only grows.

Such a counter has no end of values, so the search could never finish. But once it has passed a
number that is still to be printed, and no copy of that number is on its way, the branch is dead.
"""

from collections.abc import Iterator

import numpy as np

from queuedemo.analysis.patterns import as_number
from queuedemo.engine.state import ALIVE, State
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import Assign, Call, Program
from queuedemo.scenario.trees import Apply, Const, Local, Tree
from queuedemo.scenario.values import Link, Value, show


def printed_counter(program: Program) -> int | None:
    """The variable that every printed number is a plain copy of, if it only ever grows."""
    sources = _Sources(program)
    found: set[object] = set()
    for pc, call in enumerate(program.code):
        if isinstance(call, Call) and call.op.touch is Touch.PRINT:
            line = call.trees[0]
            if not (
                isinstance(line, Const) and "\n" not in line.value and as_number(line.value) is None
            ):
                found |= sources.of_tree(pc, line)
    if len(found) != 1 or not isinstance(variable := found.pop(), int):
        return None
    writes = [
        call
        for call in program.calls()
        if call.op.touch is Touch.WRITE and call.subject == variable
    ]
    # A narrow int would wrap round within a run.
    is_wide = program.scenario.variables[variable].dtype not in ("int8", "int16", "uint8", "uint16")
    return variable if is_wide and all(map(_grows, writes)) else None


def _grows(write: Call) -> bool:
    amount = write.trees[0]
    return write.op.name == "assign_add" and isinstance(amount, Const) and 0 <= amount.value <= 1000


class _Sources:
    """Follows copies backwards, to the variables that they came from or to "other"."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.seen: set[object] = set()
        self.before: dict[int, list[int]] = {}
        for pc, instruction in enumerate(program.code):
            for to in (*program.after(pc), instruction.handler):
                self.before.setdefault(to, []).append(pc)

    def of_tree(self, pc: int, tree: Tree) -> set[object]:
        if isinstance(tree, Local):
            return self._of_local(pc, tree.slot)
        if isinstance(tree, Apply):  # a print of one value, or one value made into an element
            is_copy = tree.name in ("text", "element") and len(tree.arguments) == 2
            return self.of_tree(pc, tree.arguments[1]) if is_copy else {"other"}
        match tree.value:
            case ((Link(variable=variable),),):
                return {variable}
        return {"other"}

    def _of_local(self, pc: int, slot: int) -> set[object]:
        found: set[object] = set()
        pending = [pc]
        while pending:
            if ((at := pending.pop()), slot) in self.seen:
                continue
            self.seen.add((at, slot))
            if at not in self.before:
                found.add("other")
            for earlier in self.before.get(at, ()):
                if self.program.code[earlier].slot == slot and at == earlier + 1:
                    found |= self._of_result(earlier)
                else:
                    pending.append(earlier)
        return found

    def _of_result(self, pc: int) -> set[object]:
        instruction = self.program.code[pc]
        if len(self.seen) > 100_000 or not isinstance(instruction, Assign | Call):
            return {"other"}
        if isinstance(instruction, Assign):
            return self.of_tree(pc, instruction.trees[0])
        if instruction.op.owner == "variable":
            return {instruction.subject}
        if instruction.op.name != "dequeue":
            return {"other"}
        found: set[object] = set()
        for at, put in enumerate(self.program.code):
            if (
                isinstance(put, Call)
                and put.op.touch is Touch.PUT
                and put.subject == instruction.subject
            ):
                found |= self.of_tree(at, put.trees[0])
        return found


def has_passed(state: State, variable: int, wanted: list[float]) -> bool:
    """Whether one of the `wanted` numbers can no longer be printed."""
    now = float(show(state.variables[variable]))
    passed = {number for number in wanted if number < now}
    return bool(passed) and not passed <= set(_copies(state))


def _copies(state: State) -> Iterator[float | None]:
    values: list[Value] = [[queue.store.first(queue.size), queue.puts] for queue in state.queues]
    values += [
        [thread.locals, thread.arguments] for thread in state.threads if thread.status in ALIVE
    ]
    while values:
        value = values.pop()
        if type(value) in (list, tuple):
            values += value
        elif isinstance(value, np.number | str):
            yield as_number(show(value))
