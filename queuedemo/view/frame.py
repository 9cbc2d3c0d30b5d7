"""One moment of a run as a screenful of lines. The terminal and the exports draw these alike."""

from typing import NamedTuple

from queuedemo.analysis.timeline import Moment, Timeline
from queuedemo.analysis.wiring import Wiring
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN
from queuedemo.scenario.schedule import CLOCK
from queuedemo.view import time_pane
from queuedemo.view.bars import progress_bar, shared_bar, title_bar
from queuedemo.view.code_pane import code_pane
from queuedemo.view.ending import verdict_lines, what_if_lines
from queuedemo.view.layout import Layout, fitted
from queuedemo.view.lines import (
    BOLD,
    FAINT,
    Line,
    beside,
    exactly,
    paragraph,
    width_of,
)
from queuedemo.view.narration import narrate
from queuedemo.view.output_pane import output_pane
from queuedemo.view.queue_pane import TALL, queue_pane
from queuedemo.view.thread_pane import thread_pane

SMALLEST = 40, 12
_MOST_EARLIER = 12


class Overlay(NamedTuple):
    """What a player adds to a frame."""

    mode: str = ""
    picked: int | None = None
    message: list[Line] | None = None  # in place of the step's sentence
    banner: tuple[Line, ...] = ()  # under the title
    keys: Line | None = None
    is_keepsake: bool = False  # left in the scrollback, above an ending that has the rates


class Painter:
    def __init__(self, timeline: Timeline, label: str) -> None:
        """`label` says which interleaving this is."""
        self.timeline, self.label = timeline, label
        self.program = program = timeline.program
        self.order = Wiring(program).flow_order()
        self.touches = {call.op.touch for call in program.calls()}
        self.has_rate = Touch.SLEEP in self.touches and bool(program.main_inputs)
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
        top = [title_bar(self.timeline, step, width, overlay.mode), *overlay.banner]
        top.append(shared_bar(moment, self.touches))
        bottom = [progress_bar(self.timeline, step, width)] if has_past else []
        bottom += [overlay.keys] if overlay.keys else []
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

    def _layout(self, room: int, has_rate: bool, is_end: bool) -> Layout:
        code, time = max(5, min(self.code_height, 12)), time_pane.ROWS * has_rate
        wish = Layout(TALL, len(self.order), len(self.program.threads), time, code)
        return fitted(wish, room, max(self.code_height + self.others_height, 12), is_end)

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
