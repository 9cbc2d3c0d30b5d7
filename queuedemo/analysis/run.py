"""One run: a schedule first, if there is one, and then the seeded scheduler, to its outcome."""

import time
from bisect import bisect_right
from collections.abc import Callable
from copy import copy
from random import Random

from queuedemo.analysis.bursts import Bursts
from queuedemo.analysis.components import exit_outcome
from queuedemo.analysis.lookahead import Lookahead
from queuedemo.analysis.referee import INTERVAL, Referee
from queuedemo.engine.state import FINISHED, NOTED, PRINTED, WARNED, Event, State
from queuedemo.engine.step import begin, can_move, possible_moves, step
from queuedemo.scenario import limits
from queuedemo.scenario.mistakes import BadInput, Mistake
from queuedemo.scenario.program import Program
from queuedemo.scenario.schedule import CLOCK, Schedule, parse_schedule

MAX_STEPS = 1_000_000
ENOUGH_LINES = 100  # of a program that is proved to print for ever


def own_schedule(program: Program) -> Schedule:
    code = program.scenario.schedule
    return parse_schedule(code, program) if code else Schedule()


class Run:
    def __init__(
        self,
        program: Program,
        schedule: Schedule | None = None,
        seed: int = 0,
        max_steps: int | None = None,
    ) -> None:
        self.program = program
        self.script = schedule or Schedule()
        self.may_leave_script = False  # where it cannot be followed, in place of an error
        self.seed = seed
        self.max_steps = max_steps
        self.state = begin(program)
        self.moves: list[int] = []
        self.draws: list[float] = []
        self.drawn_at: list[int] = []  # the step of each draw, counted from 1
        self.printed: list[str] = []
        self.printed_at: list[int] = []
        self.remarks: list[tuple[int, Event]] = []  # warnings and notes, with their steps
        self.on_step: Callable[[int, list[Event]], None] | None = None
        self.before_clock: Callable[[State], None] | None = None
        self._lookahead = Lookahead(program)
        self._resume()

    def _resume(self) -> None:
        self.outcome = ""
        self.stopped = ""  # why, if it is unfinished
        self.moving: frozenset[int] = frozenset()  # the calls that a run with no end repeats
        self._scheduler = Bursts(self.seed)
        self._chance = Random(f"draws {self.seed}").random
        self._referee = Referee(self._lookahead, self.steps)
        self._review_at = 0
        self._characters = 0
        self._seconds = 0.0
        if self.state.over:
            self._exit()

    @property
    def steps(self) -> int:
        return len(self.moves)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.moves, self.draws)

    @property
    def warnings(self) -> list[str]:
        return [event.value for _, event in self.remarks if event.kind is WARNED]

    @property
    def notes(self) -> list[str]:
        return [event.value for _, event in self.remarks if event.kind is NOTED]

    def finish(self) -> "Run":
        while not self.outcome:
            self.advance(256)
        return self

    def advance(self, count: int) -> None:
        started, state, pick = time.process_time(), self.state, self._scheduler.pick
        state.tells_results = self.on_step is not None
        for now in range(self.steps, self.steps + count):
            move = self.required_move() if now >= self._review_at or not state.ready else None
            if self.outcome:
                return
            self.take(pick(state) if move is None else move)
            if self.outcome:
                return
        self.spend(time.process_time() - started)

    def spend(self, seconds: float) -> None:
        """A step's cost is bounded, but the bound is high. This keeps the tool from hanging."""
        self._seconds += seconds
        allowed = limits.RUN_SECONDS * max(1, self.steps / 10**6)
        if self._seconds > allowed and not self.outcome:
            self.call_off(f"it took more than {allowed:.0f} seconds to compute")

    def required_move(self) -> int | None:
        """The move that the schedule or the clock demands, if any. This may end the run."""
        state, now = self.state, self.steps
        if now < self._review_at and state.ready:
            return None
        last = self.max_steps or MAX_STEPS
        if now < min(len(self.script.moves), last):
            if can_move(state, move := self.script.moves[now]):
                return move
            self._leave_script()
        is_handover = 0 < now == len(self.script.moves)
        if is_handover:  # so that what follows depends on the seed and this state alone
            self._referee = Referee(self._lookahead, now)
        self.judge(insist=is_handover or now >= last)
        if not self.outcome and now >= last:
            self.call_off(f"it reached the limit of {last:,} steps")
        if self.outcome or self._referee.clock_is_due(state, now):
            return CLOCK
        self._review_at = min(now + (1 if self._referee.lasting_waits else INTERVAL), last)
        return None

    def judge(self, insist: bool) -> None:
        """End the run if it can be proved never to end by itself."""
        if not self.state.ready and not self.state.deadlines:
            self.outcome = "hang"
            return
        may_stop_printer = self.max_steps is None and len(self.printed) >= ENOUGH_LINES
        if proof := self._referee.ending(self.state, self.steps, may_stop_printer, insist):
            self.outcome, self.moving = proof.outcome, proof.moving

    def call_off(self, reason: str) -> None:
        self.outcome, self.stopped = "unfinished", reason

    def _leave_script(self) -> None:
        """The schedule's next move cannot be made."""
        state, move = self.state, self.script.moves[self.steps]
        if self.may_leave_script:
            self.script = Schedule(self.moves.copy(), self.script.draws)
            return
        if state.over:
            reason, fix = "the program has exited", "End the schedule there."
        else:
            reason = (
                "no deadline is set" if move == CLOCK else f"it is {state.threads[move].status}"
            )
            able = ", ".join(map(self.move_name, possible_moves(state)[:20]))
            fix = (
                f"These can move: {able}." if able else "Nothing can move: end the schedule there."
            )
        cause = f"step {self.steps + 1} of the schedule moves {self.move_name(move)}, but {reason}"
        stored = self.program.scenario.schedule
        if stored and stored.place(1) == self.script.place:
            fix += " If you have changed the scenario, delete its `schedule`, or pass --seed."
        raise BadInput([Mistake(cause, fix, self.script.place)])

    def move_name(self, move: int) -> str:
        return "clock" if move == CLOCK else self.state.name(move)

    def take(self, move: int) -> None:
        if move == CLOCK and self.before_clock:
            self.before_clock(self.state)
        self.moves.append(move)
        events = step(self.state, move, self._draw)
        for event in events:
            if event.kind is not FINISHED:
                self._record(event)
        if move == CLOCK:
            self._referee.clock_moved(self.steps)
        if self.on_step:
            self.on_step(move, events)
        if self.state.over:
            self._exit()

    def _exit(self) -> None:
        if self.state.limit:
            self.call_off(self.state.limit)
            return
        if self.steps < len(self.script.moves):
            self._leave_script()
        self.outcome = exit_outcome(self.state)

    def _record(self, event: Event) -> None:
        if event.kind is PRINTED:
            self.printed.append(event.value)
            self.printed_at.append(self.steps)
            self._referee.silence.restart(self.steps)
            self._characters += len(event.value) + 1
            if self._characters > limits.OUTPUT_CHARACTERS:
                self.call_off(f"it printed more than {limits.OUTPUT_CHARACTERS:,} characters")
        elif event.kind is WARNED or event.kind is NOTED:
            self.remarks.append((self.steps, event))

    def _draw(self, count: int) -> float:
        draw = int(self._chance() * 10**7) / 10**7  # short enough to type
        if len(self.draws) < len(self.script.draws):
            draw = self.script.draws[len(self.draws)]
        self.draws.append(draw)
        self.drawn_at.append(self.steps)
        return draw

    def fork(self, steps: int, state: State, move: int) -> "Run":
        """A run that shares this one's first `steps` steps, which led to `state`, and whose
        schedule then has one more move."""
        twin = copy(self)
        lines, draws = bisect_right(self.printed_at, steps), bisect_right(self.drawn_at, steps)
        twin.state, twin.moves = state.copy(), self.moves[:steps]
        twin.draws, twin.drawn_at = self.draws[:draws], self.drawn_at[:draws]
        twin.printed, twin.printed_at = self.printed[:lines], self.printed_at[:lines]
        twin.remarks = [remark for remark in self.remarks if remark[0] <= steps]
        twin.script = Schedule([*twin.moves, move], self.draws[:draws])
        twin._resume()
        for _ in twin.draws:
            twin._chance()
        return twin
