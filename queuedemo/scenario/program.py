"""A compiled scenario: one list of instructions, and the threads that run them.

Only `Call` takes a step. A thread runs through the other instructions for free, so between steps
it always stands at a `Call`, with that call's arguments already worked out.
"""

from typing import NamedTuple

from queuedemo.scenario.mistakes import Place
from queuedemo.scenario.model import QueueSpec, RunnerSpec, Scenario
from queuedemo.scenario.operations import Operation, Touch
from queuedemo.scenario.trees import Const, Tree, evaluator, together
from queuedemo.scenario.values import Link

MAIN = 0  # the number of the main thread, of its group and of its routine
INDEX_SLOT = 0  # the local that holds `thread_index`
ERROR_SLOT = 1  # the local in which a handler finds its error
NOWHERE = -1


class Instruction:
    routine = NOWHERE
    row = 0  # its line in the routine's listing
    place: Place | None = None  # its line in the file, unless a key added it
    handler = NOWHERE  # where to go if it raises
    in_while = False  # only a `while` can bring a thread back to a state that it has been in
    target = NOWHERE  # where it jumps, if it does
    slot = NOWHERE  # the local that it sets, if it does
    source = NOWHERE  # see Next
    when = False  # see Branch
    trees: tuple[Tree, ...] = ()

    def compute(self, *trees: Tree) -> None:
        self.trees = trees
        self.is_constant = all(isinstance(tree, Const) for tree in trees)
        self.evaluate = evaluator(together(trees) if isinstance(self, Call) else trees[0])


class Assign(Instruction):
    def __init__(self, slot: int, value: Tree) -> None:
        self.slot = slot
        self.compute(value)


class Jump(Instruction):
    def __init__(self, target: int = NOWHERE) -> None:
        self.target = target


class Branch(Instruction):
    """Jump if the condition's truth is `when`."""

    def __init__(self, condition: Tree, when: bool) -> None:
        self.when = when
        self.compute(condition)


class Next(Instruction):
    """A `for` loop's head: take the next item, or jump when there is none.

    The sequence is in the local `source`, and the position in the one after it.
    """

    def __init__(self, slot: int, source: int) -> None:
        self.slot = slot
        self.source = source


class Repeat(Jump):
    """A loop's end: jump back, unless this lap took no step. Then a `lap` call comes next."""


class Raise(Instruction):
    def __init__(self, error: Tree) -> None:
        self.compute(error)


class End(Instruction):
    pass


class Call(Instruction):
    def __init__(self, op: Operation, subject: int, text: str, *arguments: Tree) -> None:
        self.become(op)
        self.subject = subject  # the number of its queue, variable, group or runner op
        self.text = text
        self.on_shuffle = False
        self.links: tuple[Link, ...] = ()  # the variables that it enqueues by name
        self.compute(*arguments)

    def become(self, op: Operation) -> None:
        self.op = op
        self.key = f"{op.owner}.{op.name}"
        self.needs_session = op.needs_session


class Routine(NamedTuple):
    """The code of one or more threads."""

    role: str  # main, thread, worker or closer
    listing: tuple[str, ...]  # as the screen shows it
    pcs: range
    locals: tuple[str, ...]  # the compiler's own start with %


class Group(NamedTuple):
    """Threads that start together: main, a runner's, or the copies of a hand-written one."""

    name: str
    members: range
    daemon: bool = False
    runner: RunnerSpec | None = None


class ThreadInfo(NamedTuple):
    name: str
    group: int
    routine: int
    number: int = 0  # its `thread_index`


class Program(NamedTuple):
    scenario: Scenario
    queues: tuple[QueueSpec, ...]
    code: tuple[Instruction, ...]
    routines: tuple[Routine, ...]
    groups: tuple[Group, ...]
    threads: tuple[ThreadInfo, ...]
    epochs: tuple[int, ...]  # how often each limited runner op may run

    def call_at(self, pc: int) -> Call:
        call = self.code[pc]
        assert isinstance(call, Call), "between steps a thread stands at a call"
        return call

    def after(self, pc: int) -> tuple[int, ...]:
        """Where a thread can go from `pc`, if nothing raises."""
        instruction = self.code[pc]
        if isinstance(instruction, Raise | End):
            return ()
        if type(instruction) is Jump:
            return (instruction.target,)
        return (pc + 1,) if instruction.target == NOWHERE else (pc + 1, instruction.target)

    def routine_of(self, thread: int) -> Routine:
        return self.routines[self.threads[thread].routine]

    def runs_for_runner(self, thread: int) -> bool:
        return self.groups[self.threads[thread].group].runner is not None

    def has(self, touch: Touch) -> bool:
        return any(call.op.touch is touch for call in self.calls())

    @property
    def is_random(self) -> bool:
        return any(call.op.name == "random" or call.on_shuffle for call in self.calls())

    @property
    def main_inputs(self) -> list[int]:
        """The queues that main dequeues from, in the order of its code."""
        calls = self.calls(self.routines[MAIN].pcs)
        return [call.subject for call in calls if call.op.touch is Touch.TAKE]

    def comment_on(self, call: Call) -> str:
        return self.routines[call.routine].listing[call.row].partition("# ")[2].strip()

    def calls(self, pcs: range | None = None) -> list[Call]:
        code = self.code if pcs is None else self.code[pcs.start : pcs.stop]
        return [instruction for instruction in code if isinstance(instruction, Call)]
