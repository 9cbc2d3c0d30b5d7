"""One moment of a run as a screenful of lines. The terminal and the exports draw these alike."""

from bisect import bisect_left
from typing import NamedTuple

from queuedemo.analysis.phrases import seconds
from queuedemo.analysis.timeline import BLOCK, ERROR, PRINT, STOP, Moment, Timeline
from queuedemo.analysis.wiring import Wiring
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN
from queuedemo.scenario.schedule import CLOCK
from queuedemo.view import time_pane
from queuedemo.view.code_pane import code_pane
from queuedemo.view.ending import verdict_lines, what_if_lines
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
    beside,
    exactly,
    paragraph,
    spread,
    width_of,
)
from queuedemo.view.narration import narrate
from queuedemo.view.output_pane import output_pane
from queuedemo.view.queue_pane import BOXED, FLAT, TALL, queue_pane
from queuedemo.view.thread_pane import thread_pane
from queuedemo.view.words import brief

SMALLEST = 40, 12
_MOST_EARLIER = 12
_TURN_MARKS = {ERROR: ("✗", RED), STOP: ("◆", RED), BLOCK: ("■", ORANGE), PRINT: ("●", GREEN)}


class Overlay(NamedTuple):
    """What a player adds to a frame."""

    mode: str = ""
    picked: int | None = None
    message: list[Line] | None = None  # in place of the step's sentence
    banner: tuple[Line, ...] = ()  # under the title
    keys: Line | None = None
    is_keepsake: bool = False  # left in the scrollback, above an ending that has the rates


class _Layout(NamedTuple):
    each_queue: int
    queues: int  # how many are shown
    threads: int
    time: int
    code: int

    @property
    def height(self) -> int:
        queue_rows = self.queues * self.each_queue + 2 * (
            self.each_queue == FLAT and self.queues > 0
        )
        return queue_rows + self.threads + 2 + self.time + self.code


class Painter:
    def __init__(self, timeline: Timeline, label: str) -> None:
        """`label` says which interleaving this is."""
        self.timeline, self.label = timeline, label
        self.program = program = timeline.program
        self.order = Wiring(program).flow_order()
        touches = {call.op.touch for call in program.calls()}
        self.uses_coord = bool(touches & {Touch.ASK_STOP, Touch.SEE_STOP, Touch.JOIN_ALL})
        self.closes_session = Touch.CLOSE_SESSION in touches
        self.takes_time = Touch.SLEEP in touches
        self.has_rate = self.takes_time and any(
            call.op.touch is Touch.TAKE for call in program.calls(program.routines[MAIN].pcs)
        )
        listings = [routine.listing for routine in program.routines]
        self.code_width = 6 + max(width_of(line) for listing in listings for line in listing)
        self.code_height = 2 + max(map(len, listings))
        self.others_height = 2 + max(map(len, listings[MAIN + 1 :]), default=0)

    def frame(self, step: int, width: int, height: int, overlay: Overlay) -> list[Line]:
        if width < SMALLEST[0] or height < SMALLEST[1]:
            plea = f"Make the window at least {SMALLEST[0]}×{SMALLEST[1]}, or press q."
            return [line.fit(width) for line in exactly(paragraph(plea, width), height)]
        moment = self.timeline.moment(step)
        has_past = not (overlay.is_keepsake or overlay.banner)  # a game has no run to look along
        top = [self._title(step, width, overlay.mode), *overlay.banner, self._shared(moment)]
        bottom = [self._progress(step, width)] * has_past + ([overlay.keys] if overlay.keys else [])
        room = height - len(top) - len(bottom)
        message = (
            self._message(moment, width, height, room)
            if overlay.message is None
            else overlay.message
        )
        message = message[: max(2, room - 4)]
        panes = self._panes(moment, width, room - len(message), overlay)
        spare = room - len(panes) - len(message)
        earlier = self._earlier_steps(step, spare) if has_past else []
        body = exactly(panes + earlier + message, room)
        return [line.fit(width) for line in top + body + bottom]

    def _earlier_steps(self, step: int, rows: int) -> list[Line]:
        """What a tall screen has room for: the sentences before this step's."""
        rows = max(0, min(rows, _MOST_EARLIER))
        steps = range(max(1, step - rows), step)
        lines = [Line(f" {narrate(self.timeline.moment(at))}", FAINT) for at in steps]
        return [Line()] * (rows - len(lines)) + lines

    def _title(self, step: int, width: int, mode: str) -> Line:
        scenario, run = self.program.scenario, self.timeline.run
        name = Line(" ").add(scenario.title or scenario.name, BOLD)
        if scenario.title and name.width + len(scenario.name) + 30 <= width:
            name.add(f"  {scenario.name}", FAINT)
        total = f"/{run.steps:,}" if run.outcome and step < run.steps else ""
        return spread(
            name, Line(f"  step {step:,}{total} ").add(f" {mode} " if mode else "", BOLD), width
        )

    def _shared(self, moment: Moment) -> Line:
        """The variables, the coordinator's flag, the session and the clock."""
        before, state, line = moment.before, moment.state, Line(" ")
        changed = [at for at, value in enumerate(state.variables) if value != before.variables[at]]
        for at in sorted({*range(min(4, len(state.variables))), *changed[:1]}):
            text = f"{self.program.scenario.variables[at].name} = {brief(state.variables[at])}"
            line.add(text, PURPLE.lit if at in changed else PURPLE.strong).add("   ")
        if self.uses_coord:
            is_set, has_changed = (
                state.coordinator.stopped_by is not None,
                before.coordinator != state.coordinator,
            )
            flag, style = ("◆ STOP", RED.strong) if is_set else ("● go on", GREEN.strong)
            kept = f", keeps {state.coordinator.error.name}" if state.coordinator.error else ""
            line.add("coord ").add(flag + kept, style.lit if has_changed else style).add("   ")
        elif self.program.scenario.runners:
            line.add("no coordinator   ", FAINT)
        if self.closes_session:
            word, style = ("open", GREEN.strong) if state.session_open else ("CLOSED", RED.strong)
            line.add("session ").add(
                word, style.lit if before.session_open != state.session_open else style
            ).add("   ")
        if self.takes_time or state.now or state.deadlines.keys() - state.joins.keys():
            line.add("clock ").add(
                seconds(state.now), BLUE.lit if moment.move == CLOCK else BLUE.strong
            )
        return line

    def _is_end(self, moment: Moment) -> bool:
        return bool(self.timeline.run.outcome) and moment.step == self.timeline.steps

    def _ending(self, moment: Moment, width: int, room: int) -> list[Line]:
        """The verdict, with the last step and the what-ifs if they push nothing out of sight."""
        verdict = verdict_lines(self.timeline.run, width - 1)
        last = paragraph(narrate(moment), width - 1, lead=Line(" "))[:2] if moment.step else []
        what_if = what_if_lines(self.timeline, width - 1, only_news=True)

        def shown(lines: list[Line]) -> tuple[int, ...]:
            layout = self._layout(room - len(lines), self.has_rate, is_end=True)
            return layout.queues, layout.threads, layout.time, layout.code > 0

        options = (last + verdict + what_if, verdict + what_if, last + verdict, verdict)
        return next(lines for lines in options if shown(lines) == shown(verdict))

    def _message(self, moment: Moment, width: int, height: int, room: int) -> list[Line]:
        if self._is_end(moment):
            return self._ending(moment, width, room)
        rows = self.message_rows(width, height)
        lines = (
            paragraph(narrate(moment), width - 1, BOLD, Line(" "))
            if moment.step
            else self._intro(width)
        )
        if len(lines) > rows:
            lines[rows - 1] = lines[rows - 1].pad(width).add("…")
        return exactly(lines, rows)

    def _intro(self, width: int) -> list[Line]:
        return paragraph(self.program.scenario.intro[:1000], width - 1, lead=Line(" "))

    def message_rows(self, width: int, height: int) -> int:
        """The same at every step, so that the panes keep still."""
        return max(2, min(len(self._intro(width)), height // 7))

    def _layout(self, room: int, has_rate: bool, is_end: bool) -> _Layout:
        """Start from the most generous layout, and give things up until it fits."""
        queues, threads = len(self.order), len(self.program.threads)
        layout = _Layout(
            TALL, queues, threads, time_pane.ROWS * has_rate, max(5, min(self.code_height, 12))
        )
        concessions = (
            ("code", 8),
            ("each_queue", BOXED),
            ("code", 7),
            ("threads", 12),
            ("code", 5),
            ("time", 1),
            ("threads", 8),
            ("each_queue", FLAT if queues > 1 else BOXED),
            ("code", 0 if is_end else 4),
            ("threads", 4),
            ("time", 0),
            ("queues", 3),
            ("threads", 3),
            ("code", 0),
            ("threads", 2),
            ("queues", 1),
            ("threads", 1),
            ("queues", 0),
        )
        for part, least in concessions:
            while layout.height > room and (value := getattr(layout, part)) > least:
                is_stepwise = part in ("threads", "queues") or (part == "code" and least > 0)
                excess = (layout.height - room) if part != "queues" else 1
                layout = layout._replace(
                    **{part: max(least, value - excess) if is_stepwise else least}
                )
        spare = room - layout.height
        more_threads = min(spare, threads - layout.threads)
        code = layout.code and layout.code + min(
            spare - more_threads,
            max(0, max(self.code_height + self.others_height, 12) - layout.code),
        )
        return layout._replace(threads=layout.threads + more_threads, code=code)

    def _panes(self, moment: Moment, width: int, room: int, overlay: Overlay) -> list[Line]:
        picked, has_rate = overlay.picked, self.has_rate and not overlay.is_keepsake
        layout = self._layout(room, has_rate, self._is_end(moment))
        label = "your own order" if self.timeline.is_branched else self.label
        label = " ".join([label, *self.program.scenario.changes])
        lines = (
            queue_pane(moment, self.order, width, layout.each_queue, layout.queues)
            if layout.queues
            else []
        )
        lines += thread_pane(self.timeline, moment, width, layout.threads, picked, label)
        if layout.code:
            lines += self._code_and_output(moment, width, layout.code, picked)
        rates = time_pane.time_lines(self.timeline, moment.step, width - 1) if layout.time else []
        return lines + exactly([Line(" ").join(line) for line in rates], layout.time)

    def _code_and_output(
        self, moment: Moment, width: int, height: int, picked: int | None
    ) -> list[Line]:
        """The code follows the thread in focus. Where there is room, main's stays in sight too."""
        followed = (picked, None if self._is_end(moment) else moment.move, MAIN)
        who = next(move for move in followed if move is not None and move != CLOCK)
        recent = self.timeline.run.moves[max(0, moment.step - 500) : moment.step]
        other = who or next((move for move in reversed(recent) if move > MAIN), MAIN + 1)
        code_width = max(min(self.code_width, width * 2 // 3), min(width // 2, 40))
        main_height = len(self.program.routines[MAIN].listing) + 2
        has_others = len(self.program.threads) > 1
        if has_others and 2 * code_width + 24 <= width:
            code = beside(*(code_pane(moment, each, code_width, height) for each in (MAIN, other)))
        elif has_others and main_height + min(self.others_height, 7) <= height:
            code = code_pane(moment, MAIN, code_width, main_height)
            code += code_pane(moment, other, code_width, height - main_height)
        else:
            code = code_pane(moment, who, code_width, height)
        return beside(code, output_pane(self.timeline, moment.step, width - code[0].width, height))

    def _progress(self, step: int, width: int) -> Line:
        """A bar with the weightiest turning point in each of its cells."""
        cells, total = width - 3, max(1, self.timeline.steps)
        here, line = step * cells // total, Line(" ")
        for cell in range(cells + 1):
            first, last = -(-cell * total // cells), -(-(cell + 1) * total // cells)
            mark, style = ("━", PLAIN) if cell <= here else ("─", FAINT)
            for kind, look in _TURN_MARKS.items():
                steps = self.timeline.turns_by_kind[kind]
                if bisect_left(steps, first) != bisect_left(steps, last):
                    mark, style = look
                    break
            line.add(*(("█", BOLD) if cell == here else (mark, style)))
        return line
