"""Where the virtual time goes: main's rate, each group's waiting, and the queues' levels."""

from bisect import bisect_left, bisect_right
from collections import Counter
from copy import copy
from typing import NamedTuple

from queuedemo.analysis.run import Run
from queuedemo.engine.state import FINISHED, Event, State
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, Call, Program
from queuedemo.scenario.schedule import CLOCK
from queuedemo.scenario.values import TICKS_PER_SECOND

_NOTICEABLE = 0.05  # of the time


class Totals(NamedTuple):
    """Sums from the start up to one move of the clock."""

    step: int
    now: int
    waited: Counter[int]  # thread-ticks spent at each call, by pc
    levels: tuple[int, ...]  # element-ticks in each queue


class Reading(NamedTuple):
    program: Program
    items: int  # that main dequeued
    totals: Totals

    @property
    def items_per_second(self) -> float:
        return self.items * TICKS_PER_SECOND / self.totals.now

    def shares(self, routine: int) -> list[tuple[Call, float]]:
        """The share of its threads' time that a routine spent at each call, largest first."""
        pcs = self.program.routines[routine].pcs
        whole = self.totals.now * sum(info.routine == routine for info in self.program.threads)
        spent = self.totals.waited.most_common()
        return [(self.program.call_at(pc), ticks / whole) for pc, ticks in spent if pc in pcs]

    def share(self, routine: int, *touches: Touch) -> float:
        return sum(share for call, share in self.shares(routine) if call.op.touch in touches)

    @property
    def main_waiting(self) -> float:
        return self.share(MAIN, Touch.PUT, Touch.TAKE, Touch.CLOSE)

    def bottleneck(self) -> str:
        """The threads that are busiest hold the rest up. A sleep stands for their work."""
        program = self.program
        routines = {program.code[pc].routine for pc in self.totals.waited} - {MAIN}
        busy = {routine: self.share(routine, Touch.SLEEP) for routine in sorted(routines)}
        if len(program.threads) == 1:
            return "main, which does each job in turn"
        if not any(busy.values()) or self.share(MAIN, Touch.TAKE) <= _NOTICEABLE:
            return "main's own work" if self.share(MAIN, Touch.SLEEP) > 0.5 else ""
        busiest = max(busy, key=lambda routine: busy[routine])
        for call, share in self.shares(busiest):
            if call.op.touch is Touch.PUT and share > _NOTICEABLE:
                return f"too little room in {program.queues[call.subject].name}"
        group = next(info.group for info in program.threads if info.routine == busiest)
        return f"{program.groups[group].name}, busy {busy[busiest]:.0%} of the time"


class Meter:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.totals = [Totals(0, 0, Counter(), (0,) * len(program.queues))]
        self.item_steps, self.items = [0], [0]
        self._waiting: list[int] = []
        self._sizes: list[int] = []

    def watch(self, run: Run) -> Run:
        run.before_clock = self.before_clock
        run.on_step = lambda move, events: self.after_step(run, move, events)
        return run

    def before_clock(self, state: State) -> None:
        waiting = {
            *state.deadlines,
            *state.joins,
            *(who for queue in state.queues for who in queue.waiting),
        }
        self._waiting = [state.threads[who].pc for who in waiting]
        self._sizes = [queue.size for queue in state.queues]

    def after_step(self, run: Run, move: int, events: list[Event]) -> None:
        if move == CLOCK:
            last = self.totals[-1]
            ticks, waited = run.state.now - last.now, last.waited.copy()
            for pc in self._waiting:
                waited[pc] += ticks
            levels = tuple(
                [level + size * ticks for level, size in zip(last.levels, self._sizes, strict=True)]
            )
            self.totals.append(Totals(run.steps, run.state.now, waited, levels))
        for event in events:
            if event.who == MAIN and event.kind is FINISHED:
                call = self.program.call_at(event.thread.pc)
                if call.op.touch is Touch.TAKE:
                    self.item_steps.append(run.steps)
                    self.items.append(self.items[-1] + items_in(call, event))

    def _count_at(self, step: int) -> int:
        return bisect_right(self.totals, step, key=lambda totals: totals.step)

    def reading(self, step: int) -> Reading | None:
        """None until some time has passed."""
        totals = self.totals[self._count_at(step) - 1]
        items = self.items[bisect_right(self.item_steps, step) - 1]
        return Reading(self.program, items, totals) if totals.now else None

    def levels(self, queue: int, step: int, buckets: int) -> list[float]:
        """A queue's mean size in equal stretches of the time so far."""
        count = self._count_at(step)
        end = self.totals[count - 1].now

        def area(time: float) -> float:
            at = max(1, bisect_left(self.totals, time, hi=count - 1, key=lambda totals: totals.now))
            before, after = self.totals[at - 1], self.totals[at]
            share = (time - before.now) / (after.now - before.now or 1)
            return before.levels[queue] + share * (after.levels[queue] - before.levels[queue])

        areas = [area(end * edge / buckets) for edge in range(buckets + 1)]
        return [(areas[at + 1] - areas[at]) * buckets / end for at in range(buckets)]

    def until(self, step: int) -> "Meter":
        twin, items = copy(self), bisect_right(self.item_steps, step)
        twin.totals = self.totals[: self._count_at(step)]
        twin.item_steps, twin.items = self.item_steps[:items], self.items[:items]
        return twin


def items_in(call: Call, finished: Event) -> int:
    if call.op.name == "dequeue":
        return 1
    return len(finished.value[0] if type(finished.value) is tuple else finished.value)
