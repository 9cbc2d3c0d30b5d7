"""The threads: the state of each, what it does next or waits for, and its lane of past steps."""

from collections import Counter
from collections.abc import Sequence

from queuedemo.analysis.timeline import Moment, Timeline
from queuedemo.analysis.waits import detail_of, status_of
from queuedemo.engine.state import BLOCKED, DONE, FAILED, NEW, READY, SLEEPING
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, NOWHERE, Program
from queuedemo.scenario.schedule import CLOCK
from queuedemo.view.lines import (
    BLUE,
    BOLD,
    FAINT,
    GREEN,
    ORANGE,
    PLAIN,
    PURPLE,
    RED,
    Line,
    box,
    width_of,
)

_LOOKS = {
    NEW: ("○", FAINT),
    READY: ("●", GREEN),
    BLOCKED: ("■", ORANGE),
    SLEEPING: ("z", BLUE),
    DONE: ("✓", PLAIN),
    FAILED: ("✗", RED),
}
_IDLE = {READY: ("·", FAINT), BLOCKED: ("━", ORANGE), SLEEPING: ("z", FAINT)}
_MARK_STYLES = {
    Touch.PUT: BLUE,
    Touch.TAKE: GREEN,
    Touch.WRITE: PURPLE,
    Touch.ASK_STOP: RED,
    Touch.CLOSE: RED,
    Touch.CLOSE_SESSION: RED,
}
_LEGEND = {
    "assign_add": "add",
    "should_stop": "stop?",
    "request_stop": "stop",
    "wait_for_stop": "wait",
    "create_threads": "start",
    "start_queue_runners": "start",
    "count_epoch": "epoch",
    "last_one_out": "leave",
}


def thread_pane(
    timeline: Timeline, moment: Moment, width: int, rows: int, picked: int | None, label: str
) -> list[Line]:
    program = timeline.program
    pane = _Pane(timeline, moment, width - 4, picked)
    focus = moment.move if picked is None else picked
    body = [pane.row(members) for members in _arrange(program, rows, focus)]
    title = Line("threads", BOLD)
    runners = program.scenario.runners
    if len(runners) == 1 and (len(runners[0].ops) > 1 or runners[0].threads_per_op > 1):
        ops = len(runners[0].ops)
        title.add(f"  {ops} op{'s' * (ops > 1)} × {runners[0].threads_per_op}")
    return box(title, body, width, Line(label), pane.legend())


def _arrange(program: Program, rows: int, focus: int | None) -> list[list[int]]:
    """The threads of each row. Where rows are short, the last one holds all the rest."""
    everyone = range(len(program.threads))
    if len(everyone) <= rows:
        return [[who] for who in everyone]
    by_interest = sorted(
        everyone,
        key=lambda who: (who not in (MAIN, focus), program.routine_of(who).role == "closer"),
    )
    return [*([who] for who in sorted(by_interest[: rows - 1])), sorted(by_interest[rows - 1 :])]


class _Pane:
    def __init__(self, timeline: Timeline, moment: Moment, width: int, picked: int | None) -> None:
        self.timeline, self.moment, self.picked = timeline, moment, picked
        self.state, self.program = moment.state, timeline.program
        self.is_numbered = len(self.program.threads) <= 10
        longest = max(width_of(thread.name) for thread in self.program.threads)
        name_width = min(max(longest, 6 if self.is_numbered else 9), width // 4)
        self.name_end = 2 + 2 * self.is_numbered + name_width + 1
        self.status_end = self.name_end + 11
        self.detail_end = self.status_end + min(
            44, max(min(25, width // 3), (width - self.status_end) * 3 // 5 - 2)
        )
        lane_width = max(0, width - self.detail_end)
        self.steps = range(max(1, moment.step - lane_width + 1), moment.step + 1)
        self.marks: dict[str, str] = {}

    def row(self, members: Sequence[int]) -> Line:
        line = self._one(members[0]) if len(members) == 1 else self._many(members)
        return line.cut(self.detail_end - 1).pad(self.detail_end).join(self._lane(members))

    def _one(self, who: int) -> Line:
        status = status_of(self.state, who)
        symbol, style = _LOOKS[status]
        is_mover, is_picked = who == self.moment.move, who == self.picked
        line = Line("▷ " if is_picked else "▶ " if is_mover else "  ", BOLD)
        line.add(f"{who} " if self.is_numbered else "", FAINT)
        line.add(self.state.name(who), BOLD.lit if is_picked else BOLD if is_mover else PLAIN)
        line = line.fit(self.name_end - 1).add(" ")
        has_changed = status != status_of(self.moment.before, who)
        line.add(f"{symbol} {status}", style.lit if has_changed else style.strong).pad(
            self.status_end
        )
        return line.add(detail_of(self.state, who), PLAIN if status is READY else style)

    def _many(self, members: Sequence[int]) -> Line:
        line = (
            Line(f"  all {len(members)}" if MAIN in members else f"  +{len(members)} more", FAINT)
            .fit(self.name_end - 1)
            .add(" ")
        )
        counts = Counter(status_of(self.state, who) for who in members)
        for status, (symbol, style) in _LOOKS.items():
            if counts[status]:
                line.add(f"{symbol} {counts[status]} {status}", style.strong).add("  ")
        return line

    def _lane(self, members: Sequence[int]) -> Line:
        timeline, line = self.timeline, Line()
        statuses = (
            timeline.statuses_over(members[0], self.steps)
            if len(members) == 1
            else [READY] * len(self.steps)
        )
        for step, status in zip(self.steps, statuses, strict=True):
            move, pc = timeline.run.moves[step - 1], timeline.pcs[step - 1]
            if move == CLOCK:
                self.marks["┆"] = "clock"
                line.add("┆", BLUE)
            elif move in members and pc != NOWHERE:
                op = self.program.call_at(pc).op
                self.marks[op.mark] = _LEGEND.get(op.name, op.name.partition("_")[0])
                style = _MARK_STYLES.get(op.touch, PLAIN)
                line.add(op.mark, style.lit if step == self.moment.step else style.strong)
            else:
                if status is BLOCKED:
                    self.marks["━"] = "blocked"
                line.add(*_IDLE.get(status, (" ", PLAIN)))
        return line

    def legend(self) -> Line:
        line = Line()
        for mark, meaning in sorted(self.marks.items(), key=lambda entry: entry[1]):
            line.add(" " * 2 * bool(line.width) + mark, BOLD).add(f" {meaning}", FAINT)
        return line
