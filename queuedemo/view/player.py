"""The lecturer's controls: play, pause, step, rewind, and pick who moves next."""

from collections.abc import Callable

from queuedemo.analysis.timeline import Timeline
from queuedemo.analysis.waits import detail_of, status_of
from queuedemo.engine.state import READY
from queuedemo.engine.step import can_move
from queuedemo.scenario.schedule import CLOCK
from queuedemo.view.frame import Overlay, Painter
from queuedemo.view.lines import BOLD, FAINT, Line, box, exactly, paragraph
from queuedemo.view.pacing import Pace

_FRAME_SECONDS = 1 / 25
SLOWEST, FASTEST = 1 / 16, 1000.0

PICKING_HELP = (
    ("Tab ↓ ↑", "pick a thread, or the clock"),
    ("Enter", "move the one that is picked"),
    ("0-9  c", "move that thread, or the clock, at once"),
)


def key_line(width: int, *keys: tuple[str, str]) -> Line:
    """As many of the keys as fit, and always the last two."""
    shown = list(keys)
    while sum(len(key) + len(what) + 3 for key, what in shown) > width and len(shown) > 2:
        del shown[-3]
    line = Line()
    for key, what in shown:
        line.add(f" {key}", BOLD).add(f" {what} ", FAINT)
    return line


class Controls:
    """What `run` and `play` share: a place on a timeline, picking a move, help and leaving."""

    help: tuple[tuple[str, str], ...] = ()

    def __init__(self, timeline: Timeline, label: str) -> None:
        self.timeline = timeline
        self.painter = Painter(timeline, label)
        self.step = 0
        self.picked: int | None = None
        self.notice = ""
        self.shows_help = self.is_over = False
        self.is_stale = True
        self.actions: dict[str, Callable[[], None]] = {}
        self.bind("tab down", lambda: self._pick(1))
        self.bind("backtab up", lambda: self._pick(-1))
        self.bind("enter", self._move_picked)
        self.bind("c", lambda: self.move(CLOCK))

    def bind(self, keys: str, action: Callable[[], None]) -> None:
        self.actions |= dict.fromkeys(keys.split(), action)

    def press(self, key: str) -> None:
        self.is_stale, self.notice = True, ""
        if key in ("q", "Q"):
            self.is_over = True
        elif self.shows_help:
            self.shows_help = False
        elif key in ("?", "？"):
            self.pause()
            self.shows_help = True
        elif key == "escape":
            self.picked = None
        elif key in tuple("0123456789") and int(key) < len(self.timeline.program.threads):
            self.move(int(key))
        elif key in self.actions:
            self.actions[key]()

    def pause(self) -> None:
        """Only a view that plays by itself has anything to do here."""

    def go_to(self, step: int) -> None:
        self.pause()
        self.step, self.picked = max(0, min(step, self.timeline.steps)), None

    def _pick(self, direction: int) -> None:
        self.pause()
        state = self.timeline.moment(self.step).state
        choices = [who for who in range(len(state.threads)) if state.is_alive(who)]
        choices += [CLOCK] * bool(state.deadlines)
        if choices and not state.over:
            at = (
                choices.index(self.picked) + direction
                if self.picked in choices
                else min(0, direction)
            )
            self.picked = choices[at % len(choices)]
            self.notice = self._prospect(self.picked)

    def _prospect(self, move: int) -> str:
        state = self.timeline.moment(self.step).state
        if state.over:
            return "The program has exited. Go back with ← to try another order."
        if move == CLOCK:
            if not state.deadlines:
                return "The clock has nowhere to go: nobody is asleep or has a timeout."
            return "Enter moves the clock on to the next deadline."
        name, status, detail = state.name(move), status_of(state, move), detail_of(state, move)
        if status is READY:
            return f"Enter lets {name} take its next step: {detail}"
        hint = " Press c to move the clock." if move in state.deadlines else ""
        return f"{name} cannot move. It is {status}{': ' if detail else ''}{detail}.{hint}"

    def _move_picked(self) -> None:
        if self.picked is None:
            self._pick(1)
        else:
            self.move(self.picked)

    def move(self, move: int) -> None:
        self.pause()
        timeline = self.timeline
        if not can_move(timeline.moment(self.step).state, move):
            self.notice = self._prospect(move)
            return
        if timeline.run.moves[self.step : self.step + 1] != [move]:
            timeline.branch(self.step, move)
        self.step = min(self.step + 1, timeline.steps)
        self.picked = None if self.picked is None else move

    def overlay(self, width: int) -> Overlay:
        raise NotImplementedError

    def picture(self, width: int, height: int) -> list[Line]:
        self.is_stale = False
        if self.shows_help:
            rows = [Line(keys, BOLD).pad(16).add(what) for keys, what in self.help]
            lines = box(
                Line("keys", BOLD), rows, min(width, 80), foot=Line("any key goes back", FAINT)
            )
            return [line.fit(width) for line in exactly(lines, height)]
        overlay = self.overlay(width)
        if self.notice and overlay.message is None:
            count = self.painter.message_rows(width, height)
            overlay = overlay._replace(
                message=exactly(paragraph(self.notice, width - 1, BOLD, Line(" ")), count)
            )
        return self.painter.frame(self.step, width, height, overlay)


class Player(Controls):
    help = (
        ("Space", "play or pause"),
        ("→ ←  PgDn PgUp", "one step forward or back (a clicker works)"),
        ("n  p", "next or previous turning point"),
        ("Home End  g G", "start or end"),
        ("+  -", "faster or slower"),
        *PICKING_HELP,
        ("q", "leave, and print the command that replays this"),
        ("", ""),
        ("in the code", "▶ next  ✓ just ran  ■ blocked  z asleep  ✗ died"),
        ("on the bar", "● print  ■ block  ◆ stop or close  ✗ error"),
    )

    def __init__(self, timeline: Timeline, label: str, speed: float, paused: bool) -> None:
        super().__init__(timeline, label)
        self.speed = speed
        self.is_playing = not paused
        self.stays = paused  # at the end, once someone has taken the controls
        self.seeks_end = False  # End was pressed before the end was computed
        self.since_frame = 0.0
        self.pace, self.paced_steps, self.time = Pace(timeline), timeline.steps, 0.0
        self.bind("space", self._toggle)
        self.bind("right pagedown l", lambda: self.go_to(self.step + 1))
        self.bind("left pageup backspace h", lambda: self.go_to(self.step - 1))
        self.bind("n", lambda: self.go_to(timeline.turn_after(self.step)))
        self.bind("p N", lambda: self.go_to(timeline.turn_before(self.step)))
        self.bind("home g", lambda: self.go_to(0))
        self.bind("end G", self._seek_end)
        self.bind("+ =", lambda: self._hurry(2))
        self.bind("- _", lambda: self._hurry(0.5))

    def pause(self) -> None:
        self.is_playing = self.seeks_end = False
        self.stays = True

    def go_to(self, step: int) -> None:
        while self.timeline.steps < step and not self.timeline.run.outcome:
            self.timeline.work()
        super().go_to(step)

    def _toggle(self) -> None:
        if self.is_playing:
            self.pause()
            return
        self.go_to(0 if self._is_at_end else self.step + 1)
        self.is_playing, self.paced_steps = True, -1

    def _seek_end(self) -> None:
        self.go_to(self.timeline.steps)
        self.seeks_end = True

    def _hurry(self, factor: float) -> None:
        self.speed = max(SLOWEST, min(FASTEST, self.speed * factor))

    @property
    def _is_at_end(self) -> bool:
        return bool(self.timeline.run.outcome) and self.step == self.timeline.steps

    def tick(self, seconds: float) -> float | None:
        timeline = self.timeline
        known = timeline.run.outcome, len(timeline.what_ifs)
        is_busy = timeline.work()
        self.is_stale |= known != (timeline.run.outcome, len(timeline.what_ifs))
        if (
            self.seeks_end
            and self.step != timeline.steps
            and (timeline.run.outcome or timeline.steps - self.step > 10_000)
        ):
            self.step, self.is_stale = timeline.steps, True
        wait = self._play(seconds) if self.is_playing else None
        return 0 if is_busy else wait

    def _play(self, seconds: float) -> float | None:
        timeline = self.timeline
        is_outgrown = timeline.run.outcome or timeline.steps > 2 * self.paced_steps
        if self.paced_steps != timeline.steps and is_outgrown:
            self.pace, self.paced_steps = Pace(timeline), timeline.steps
            if self.pace.step_at(self.time) != self.step:
                self.time = self.pace.time_of(self.step)
        self.time += seconds * self.speed
        self.since_frame += seconds
        step = self.pace.step_at(self.time)
        if step > timeline.steps and self._is_at_end:
            self.is_playing, self.is_over, self.is_stale = False, not self.stays, True
            return None
        if min(step, timeline.steps) > self.step and self.since_frame >= _FRAME_SECONDS:
            self.step, self.is_stale, self.since_frame = min(step, timeline.steps), True, 0.0
        due = (self.pace.time_of(self.step + 1) - self.time) / self.speed
        return max(_FRAME_SECONDS, min(0.4, due))

    def overlay(self, width: int) -> Overlay:
        mode = "playing" if self.is_playing else "the end" if self._is_at_end else "paused"
        keys = key_line(
            width,
            ("space", "pause" if self.is_playing else "play"),
            ("← →", "step"),
            ("n p", "event"),
            ("tab", "pick thread"),
            ("+ -", "speed"),
            ("?", "help"),
            ("q", "quit"),
        )
        return Overlay(
            mode + (f" ×{self.speed:g}" if self.speed != 1 else ""), self.picked, keys=keys
        )
