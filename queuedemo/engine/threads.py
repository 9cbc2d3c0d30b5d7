"""A thread's life: it starts, runs its local code up to each call, waits, and ends."""

from bisect import insort
from dataclasses import replace

from queuedemo.engine.state import (
    BLOCKED,
    DONE,
    ENDED,
    FAILED,
    FINISHED,
    RAISED,
    READY,
    STARTED,
    WAITS,
    Event,
    State,
    Thread,
)
from queuedemo.scenario.errors import CODE_ERRORS, Error, as_error
from queuedemo.scenario.program import (
    ERROR_SLOT,
    INDEX_SLOT,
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
from queuedemo.scenario.values import UNSET, Value


def start(state: State, who: int, daemon: bool) -> None:
    routine = state.program.routine_of(who)
    slots = [UNSET] * len(routine.locals)
    slots[INDEX_SLOT] = state.program.threads[who].number
    state.tell(STARTED, who)
    insort(state.ready, who)
    _run_on(state, who, routine.pcs.start, slots, daemon)


def finish(state: State, who: int, result: Value = None) -> None:
    """The thread's call is over. If the result is an Error, the call raises it."""
    thread = state.threads[who]
    if thread.status is not READY:
        _wake(state, who)
    pc, slots = thread.pc, thread.locals.copy()
    if type(result) is Error:
        _run_on(state, who, _throw(state, who, pc, slots, result), slots, thread.daemon)
        return
    if state.tells_results:
        state.events.append(Event(FINISHED, who, thread, result))
    if (slot := state.program.code[pc].slot) != NOWHERE:
        slots[slot] = result
    _run_on(state, who, pc + 1, slots, thread.daemon)


def wait(state: State, who: int, ticks: int | None = None, status: str = BLOCKED) -> None:
    state.tell(WAITS, who)
    state.threads[who] = state.threads[who].as_status(status)
    state.ready.remove(who)
    if ticks is not None:
        set_deadline(state, who, ticks)


def set_deadline(state: State, who: int, ticks: int) -> None:
    state.deadlines = state.deadlines | {who: state.now + ticks}


def _wake(state: State, who: int) -> None:
    insort(state.ready, who)
    if who in state.deadlines:
        state.deadlines = state.deadlines.copy()
        del state.deadlines[who]


def _run_on(state: State, who: int, pc: int, slots: list[Value], daemon: bool) -> None:
    """Run local code, which is free, up to the thread's next call or its end."""
    code = state.program.code
    # The lowest pc passed since the last step. If a loop's top is not below it, the thread has
    # passed that top too, and so has gone a whole lap without taking a step.
    lowest = pc
    while pc != NOWHERE:
        instruction = code[pc]
        kind = type(instruction)
        try:
            if kind is Call:
                state.threads[who] = Thread(READY, pc, slots, instruction.evaluate(slots), daemon)
                return
            if kind is Repeat and lowest <= instruction.target:
                pc += 1
            elif kind is Repeat or kind is Jump:
                pc = instruction.target
                if pc < lowest:
                    lowest = pc
            elif kind is Branch:
                holds = bool(instruction.evaluate(slots))
                pc = instruction.target if holds is instruction.when else pc + 1
            elif kind is Assign:
                slots[instruction.slot] = instruction.evaluate(slots)
                pc += 1
            elif kind is Next:
                pc = pc + 1 if _next_item(instruction, slots) else instruction.target
            elif kind is Raise:
                pc = _throw(state, who, pc, slots, _checked(instruction.evaluate(slots)))
            else:
                _end(state, who, Thread(DONE, pc, slots, (), daemon), None)
                return
        except CODE_ERRORS as raised:
            pc = _throw(state, who, pc, slots, as_error(raised))
    # It is shown where it raised the error, or at its end if that was another thread's.
    error = slots[ERROR_SLOT]
    pc = error.pc if error.thread == who else state.program.routine_of(who).pcs[-1]
    _end(state, who, Thread(FAILED, pc, slots, (), daemon), error)


def _next_item(head: Instruction, slots: list[Value]) -> bool:
    try:
        slots[head.slot] = slots[head.source][slots[head.source + 1]]
    except IndexError:
        return False
    slots[head.source + 1] += 1
    return True


def _checked(error: Value) -> Error:
    if type(error) is not Error:
        raise TypeError("exceptions must derive from BaseException")
    return error


def _throw(state: State, who: int, pc: int, slots: list[Value], error: Error) -> int:
    """Raise an error at `pc`, and give the handler that the thread goes on from, if any."""
    if error.pc == NOWHERE:
        error = replace(error, thread=who, pc=pc)
        state.tell(RAISED, who, error)
    slots[ERROR_SLOT] = error
    return state.program.code[pc].handler


def _end(state: State, who: int, ended: Thread, error: Error | None) -> None:
    state.tell(ENDED, who, error)
    state.threads[who] = ended
    state.ready.remove(who)
    state.anyone_ended = True
    if error:
        state.deaths += ((who, error),)
