"""A run that can be visited at any step, and branched.

It keeps a checkpoint now and then and replays from there, so going back costs the same anywhere.
The run itself is computed a slice at a time, so that a long one does not hold up the keyboard.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from typing import Any, NamedTuple

from queuedemo.analysis.meter import Meter
from queuedemo.analysis.run import Run
from queuedemo.analysis.what_if import alternatives
from queuedemo.engine.state import (
    BLOCKED,
    ENDED,
    FINISHED,
    PRINTED,
    RAISED,
    WAITS,
    WARNED,
    Event,
    State,
)
from queuedemo.engine.step import step
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, NOWHERE

_SLICE = 256
_CHECKPOINT_GAP = 256
_CHECKPOINT_CELLS = 5_000_000  # queue slots in all checkpoints, after which they thin out
_FRESH = 3  # times that the same turning point is news

# The kinds of turning point, the weightiest last.
PRINT, BLOCK, STOP, ERROR = TURNS = ("print", "block", "stop", "error")


class Turn(NamedTuple):
    step: int
    kind: str


class Moment(NamedTuple):
    step: int
    before: State
    state: State
    move: int | None  # None at the start


class Timeline:
    def __init__(self, run: Run) -> None:
        self.program = run.program
        self.checkpoints = [(0, run.state.copy())]
        self.pcs: list[int] = []  # the call that each step made
        self.statuses = [[(0, thread.status)] for thread in run.state.threads]  # as they change
        self.turns: list[Turn] = []
        self.news: list[Turn] = []  # the turns that are not mere repeats
        self.turns_by_kind: dict[str, list[int]] = {kind: [] for kind in TURNS}
        self.meter = Meter(run.program)
        self.is_branched = False
        self._cells = 0
        self._attach(run)

    def _attach(self, run: Run) -> None:
        self.run = run
        run.before_clock, run.on_step = self.meter.before_clock, self._record
        self._seen: Counter[tuple[str, int]] = Counter()
        self._last: Moment | None = None
        self._what_ifs: list[tuple[str, Run]] | None = None

    def _record(self, move: int, events: list[Event]) -> None:
        run, now = self.run, self.run.steps
        self.meter.after_step(run, move, events)
        self.pcs.append(next((e.thread.pc for e in events if e.who == move), NOWHERE))
        turn = None
        for event in events:
            status, history = run.state.threads[event.who].status, self.statuses[event.who]
            if history[-1][1] is not status:
                history.append((now, status))
            if (kind := self._turn(event)) and (
                not turn or TURNS.index(kind) > TURNS.index(turn[0])
            ):
                turn = kind, event.thread.pc
        if turn:
            self.turns.append(Turn(now, turn[0]))
            self.turns_by_kind[turn[0]].append(now)
            self._seen[turn] += 1
            if self._seen[turn] <= _FRESH:
                self.news.append(self.turns[-1])
        if now - self.checkpoints[-1][0] >= _CHECKPOINT_GAP * (
            1 + self._cells // _CHECKPOINT_CELLS
        ):
            self.checkpoints.append((now, run.state.copy()))
            self._cells += len(run.state.threads) + sum(queue.size for queue in run.state.queues)

    def _turn(self, event: Event) -> str:
        kind = event.kind
        if kind is FINISHED:
            touch = self.program.call_at(event.thread.pc).op.touch
            return STOP if touch in _STOPS else ""
        if kind is WAITS:
            return BLOCK if self.run.state.threads[event.who].status is BLOCKED else ""
        if kind is RAISED or kind is WARNED or (kind is ENDED and event.value):
            return ERROR
        if kind is ENDED and event.who == MAIN:
            return STOP
        return PRINT if kind is PRINTED else ""

    @property
    def steps(self) -> int:
        """So far."""
        return self.run.steps

    def work(self) -> bool:
        """Compute a little more, and say whether there was any more to compute."""
        if not self.run.outcome:
            self.run.advance(_SLICE)
            return True
        if self._what_ifs is None:
            self._what_ifs = list(alternatives(self.run))
            return True
        for _, run in self._what_ifs:
            if not run.outcome:
                run.advance(_SLICE)
                return True
        return False

    def complete(self) -> "Timeline":
        while self.work():
            pass
        return self

    @property
    def what_ifs(self) -> list[tuple[str, Run]]:
        return [(option, run) for option, run in self._what_ifs or () if run.outcome]

    def moment(self, at: int) -> Moment:
        if at == 0:
            return Moment(0, self.checkpoints[0][1], self.checkpoints[0][1], None)
        if self._last and self._last.step == at:
            return self._last
        start, state = self.checkpoints[
            bisect_left(self.checkpoints, at, key=lambda kept: kept[0]) - 1
        ]
        if self._last and start < self._last.step < at:
            start, state = self._last.step, self._last.state
        run = self.run
        draws = (run.draws[at] for at in range(bisect_right(run.drawn_at, start), len(run.draws)))
        before = state.copy()
        for move in run.moves[start : at - 1]:
            step(before, move, lambda _: next(draws))
        after = before.copy()
        step(after, run.moves[at - 1], lambda _: next(draws))
        self._last = Moment(at, before, after, run.moves[at - 1])
        return self._last

    def lines_printed(self, at: int) -> int:
        return bisect_right(self.run.printed_at, at)

    def statuses_over(self, who: int, steps: range) -> list[str]:
        """A thread's status after each of these steps."""
        history = self.statuses[who]
        at = bisect_right(history, steps.start, key=lambda change: change[0]) - 1
        found = []
        for now in steps:
            while at + 1 < len(history) and history[at + 1][0] <= now:
                at += 1
            found.append(history[at][1])
        return found

    def turn_after(self, at: int) -> int:
        index = bisect_right(self.turns, at, key=_step_of)
        return self.turns[index].step if index < len(self.turns) else self.steps

    def turn_before(self, at: int) -> int:
        index = bisect_left(self.turns, at, key=_step_of)
        return self.turns[index - 1].step if index else 0

    def branch(self, at: int, move: int) -> None:
        """Forget all that came after step `at`, and make `move` in its place."""
        run = self.run.fork(at, self.moment(at).state, move)
        del self.pcs[at:]
        by_step: list[list[Any]] = [self.checkpoints, self.turns, self.news, *self.statuses]
        for records in by_step:
            del records[bisect_right(records, at, key=_step_of) :]
        for steps in self.turns_by_kind.values():
            del steps[bisect_right(steps, at) :]
        self.meter, self.is_branched = self.meter.until(at), True
        self._attach(run)
        run.advance(1)


def _step_of(record: tuple[int, object]) -> int:
    return record[0]


_STOPS = (Touch.ASK_STOP, Touch.CLOSE, Touch.CLOSE_SESSION)
