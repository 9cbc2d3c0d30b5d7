"""Erasing the values that decide nothing, so that a counter that only counts makes no new states.

A value is kept if it can reach a condition, a loop, an argument that matters or an expression
that can raise. The result is an ordinary program with the same instructions in the same places,
so the engine runs it unchanged, and a schedule found on it replays on the original.
"""

from copy import copy
from enum import IntEnum, auto

from queuedemo.analysis.kinds import Survey
from queuedemo.engine.orders import empty_store
from queuedemo.engine.queues import Queue
from queuedemo.engine.state import State
from queuedemo.scenario.model import QueueSpec
from queuedemo.scenario.operations import Touch, operation
from queuedemo.scenario.program import (
    ERROR_SLOT,
    NOWHERE,
    Assign,
    Branch,
    Call,
    Instruction,
    Jump,
    Next,
    Program,
)
from queuedemo.scenario.tensors import Element
from queuedemo.scenario.trees import Apply, Const, Tree, slots_in
from queuedemo.scenario.values import ERASED, Link

_BLANK: Element = (ERASED,)


def _bits(*trees: Tree) -> int:
    return sum(1 << slot for slot in set(slots_in(*trees)))


class Keep(IntEnum):
    """How much to keep besides what decides the outcome."""

    NOTHING = auto()
    WORDS = auto()  # what is printed, unless it is just a number
    PRINTS = auto()
    ALL = auto()


class Erasure:
    def __init__(self, program: Program, keep: Keep = Keep.NOTHING, unread: int = 0) -> None:
        """`unread` has a bit for each queue that no thread will dequeue from again."""
        self.original = program
        self.keep = keep
        self.keep_all = keep_all = keep is Keep.ALL
        self.unread = unread
        self._narrower: dict[int, Erasure] = {}
        survey = Survey(program)
        self.risks, self._number_prints = survey.risks, survey.number_prints
        self.queues = set(range(len(program.queues)) if keep_all else ())  # those that are kept
        self.variables = set(range(len(program.scenario.variables)) if keep_all else ())
        size = len(program.code)
        self.live = [0] * size  # a bit for each local that matters on arriving at an instruction
        self.live_after = [0] * size  # the same, once its own trees have been evaluated
        self.wanted = [False] * size  # whether its result matters
        self.looks_at = [0] * size  # a bit for each queue that may yet be dequeued or sized
        self._solve()
        # coord.join()'s error lists threads by name, and so could tell twins apart.
        self.may_show_names = any(
            not self.is_blind(pc) for pc in survey.error_readers
        ) and program.has(Touch.JOIN_ALL)
        self.kept = sum(1 << queue for queue in self.queues)
        queues = [
            queue._replace(erased=at not in self.queues) for at, queue in enumerate(program.queues)
        ]
        self.program = program._replace(
            queues=tuple(queues), code=tuple(map(self._erased, range(size)))
        )

    def _solve(self) -> None:
        """Work backwards from what matters, until nothing more is found to."""
        order = sorted(self.risks, reverse=True)
        before = None
        while before != (
            now := (self.live[:], self.looks_at[:], len(self.queues), len(self.variables))
        ):
            before = now
            for pc in order:
                self._update(pc, self.original.code[pc])

    def _update(self, pc: int, instruction: Instruction) -> None:
        live = looks_at = 0
        result = 0 if instruction.slot == NOWHERE else 1 << instruction.slot
        for to in self.original.after(pc):
            live |= self.live[to] & ~result if to == pc + 1 else self.live[to]
            looks_at |= self.looks_at[to]
        if result:
            self.wanted[pc] = self.keep_all or bool(self.live[pc + 1] & result)
        if instruction.handler != NOWHERE:
            live |= self.live[instruction.handler] & ~(1 << ERROR_SLOT)
            looks_at |= self.looks_at[instruction.handler]
        if isinstance(instruction, Next):
            live |= 0b11 << instruction.source
        if isinstance(instruction, Call):
            looks_at |= self._note_call(instruction, self.wanted[pc])
        self.live_after[pc] = -1 if self.keep_all else live
        self.live[pc] = self.live_after[pc] | _bits(*self._trees(pc))
        self.looks_at[pc] = looks_at

    def _note_call(self, call: Call, wanted: bool) -> int:
        touch = call.op.touch
        if wanted and touch is Touch.TAKE and not self.unread >> call.subject & 1:
            self.queues.add(call.subject)
        if wanted and call.op.owner == "variable":
            self.variables.add(call.subject)
        if call.links and call.subject in self.queues:
            self.variables.update(link.variable for link in call.links)
        if touch is Touch.START:
            return -1  # the new threads may look at any queue
        return 1 << call.subject if touch in (Touch.TAKE, Touch.SIZE) else 0

    def is_blind(self, pc: int) -> bool:
        """Whether the value of an instruction's first tree decides nothing."""
        instruction = self.original.code[pc]
        if isinstance(instruction, Branch):
            ways = {self._past_idle_code(to) for to in self.original.after(pc)}
            return len(ways) == 1 and not (self.keep_all or self.risks[pc][0])
        if not isinstance(instruction, Call):
            return isinstance(instruction, Assign) and not self.wanted[pc]
        touch, subject = instruction.op.touch, instruction.subject
        return (
            (touch is Touch.PUT and subject not in self.queues)
            or (touch is Touch.WRITE and subject not in self.variables)
            or (touch is Touch.PRINT and self.keep < self._needed_for_print(pc))
        )

    def _needed_for_print(self, pc: int) -> Keep:
        return Keep.PRINTS if pc in self._number_prints else Keep.WORDS

    def _past_idle_code(self, pc: int) -> int:
        """An `if` that only sets erased values decides nothing itself."""
        while True:
            instruction = self.original.code[pc]
            if type(instruction) is Jump and instruction.target > pc:
                pc = instruction.target
            elif isinstance(instruction, Assign) and not (self.wanted[pc] or self.risks[pc][0]):
                pc += 1
            else:
                return pc

    def _trees(self, pc: int) -> tuple[Tree, ...]:
        instruction = self.original.code[pc]
        if not self.is_blind(pc):
            return instruction.trees
        first, *rest = instruction.trees
        name = instruction.op.name if isinstance(instruction, Call) else ""
        if name == "enqueue_many":  # how many there are still matters
            if isinstance(first, Const):
                return instruction.trees
            return Apply("blank", lambda elements: (_BLANK,) * len(elements), (first,)), *rest
        usual = False if isinstance(instruction, Branch) else ERASED
        blank = {"enqueue": (_BLANK,), "print": "0"}.get(name, usual)
        risky = tuple(self.risks[pc][0])
        return Apply("blank", lambda *_: blank, risky) if risky else Const(blank), *rest

    def _erased(self, pc: int) -> Instruction:
        instruction = self.original.code[pc]
        if pc not in self.risks:
            return instruction
        twin = copy(instruction)
        if instruction.trees:
            twin.compute(*self._trees(pc))
        if isinstance(twin, Call):
            if twin.op.owner == "variable" and twin.subject not in self.variables:
                twin.become(operation("variable", "idle"))
            if twin.subject not in self.queues or not any(link.is_copy for link in twin.links):
                twin.links = ()  # left as they are, links do not record when they were queued
        return twin

    def narrowed(self, unread: int) -> "Erasure":
        """Once a queue will not be read again, all that only flows into it can be erased too."""
        unread |= self.unread
        if unread not in self._narrower:
            self._narrower[unread] = Erasure(self.original, self.keep, unread)
            self._narrower[unread]._narrower = self._narrower
        return self._narrower[unread]

    def adopt(self, state: State) -> State:
        """Carry a state over into the erased program, changing it."""
        state.program, state.tells_results = self.program, False
        state.threads = [thread.as_status(thread.status) for thread in state.threads]
        state.queues = list(map(_erased_queue, state.queues, self.program.queues))
        return state


def _erased_queue(queue: Queue, spec: QueueSpec) -> Queue:
    twin = queue.copy_with(spec, empty_store(spec))
    for element in () if spec.erased else queue.store.first(queue.size):
        twin.store.add(
            tuple(Link(part.variable) if type(part) is Link else part for part in element)
        )
    return twin
