"""`play`: the student is the scheduler, with a goal, a par and hints."""

from queuedemo.analysis.goals import Goal
from queuedemo.analysis.phrases import plural
from queuedemo.analysis.search import Answer
from queuedemo.analysis.timeline import Timeline
from queuedemo.scenario.model import Challenge, Expectation
from queuedemo.scenario.schedule import CLOCK
from queuedemo.view.frame import Overlay
from queuedemo.view.lines import BOLD, FAINT, GREEN, ORANGE, Line, exactly, paragraph
from queuedemo.view.narration import narrate
from queuedemo.view.player import PICKING_HELP, Controls, key_line

_MAX_STATES = 10_000  # for each move, so that the keys stay lively
_FREE_PLAY = Challenge(
    "Take the program to its end, in any order that you like.",
    Expectation(("clean", "error", "hang")),
)


class Game(Controls):
    help = (
        *PICKING_HELP,
        ("u  ←", "undo a move"),
        ("r", "start again"),
        ("h", "a hint: the next move on a shortest way"),
        ("q", "leave"),
    )

    def __init__(self, timeline: Timeline) -> None:
        super().__init__(timeline, "your own order")
        self.challenge = timeline.program.scenario.challenge or _FREE_PLAY
        self.goal = Goal(timeline.program, self.challenge.target)
        self.ways: dict[int, Answer] = {}  # by step, along the moves made so far
        self.bind("u left pageup backspace", lambda: self.go_to(self.step - 1))
        self.bind("r home", lambda: self.go_to(0))
        self.bind("h", self._hint)
        self.bind("space right pagedown", self._move_picked)

    @property
    def outcome(self) -> str:
        return self.timeline.run.outcome if self.step == self.timeline.steps else ""

    @property
    def printed(self) -> list[str]:
        return self.timeline.run.printed[: self.timeline.lines_printed(self.step)]

    @property
    def is_won(self) -> bool:
        return self.goal.is_reached(self.outcome, self.printed)

    @property
    def par(self) -> int | None:
        way = self.ways.get(0)
        return len(way.schedule.moves) if way and way.schedule else None

    def move(self, move: int) -> None:
        if self.is_won:
            return
        self.ways = {step: way for step, way in self.ways.items() if step <= self.step}
        super().move(move)
        if self.step == self.timeline.steps and not self.timeline.run.outcome:
            self.timeline.run.judge(insist=True)

    def _way(self, step: int) -> Answer:
        if step not in self.ways:
            printed = self.timeline.run.printed[: self.timeline.lines_printed(step)]
            self.ways[step] = self.goal.shortest_way(
                self.timeline.moment(step).state, printed, _MAX_STATES
            )
            self.is_stale = True
        return self.ways[step]

    def tick(self, seconds: float) -> float | None:
        # The move is drawn first, and the search for what can follow it comes after.
        if self._way(0).possible is not None:
            self._way(self.step)
        return None

    def _hint(self) -> None:
        way = self._way(self.step)
        if way.schedule is None:
            self.notice = "No order reaches the goal from here. Undo with u."
            if way.cut_short:
                self.notice = "No hint: from here there are too many orders to try."
        elif way.schedule.moves:
            self.picked = move = way.schedule.moves[0]
            name = "the clock" if move == CLOCK else self.timeline.run.move_name(move)
            distance = plural(len(way.schedule.moves), "step")
            self.notice = f"Hint: move {name} (Enter). The goal is {distance} away."

    def result(self) -> Line:
        score = plural(self.step, "step") + (
            f"; par is {self.par}." if self.par is not None else "."
        )
        if self.is_won:
            praise = " No order is shorter." if self.step == self.par else ""
            return Line(" SOLVED ", GREEN.lit).add(f" in {score}{praise}", BOLD)
        return Line(f" Not solved, after {score}")

    def overlay(self, width: int) -> Overlay:
        banner = paragraph(
            self.challenge.goal[:500], width - 1, BOLD, Line(" GOAL ", BOLD.lit).add(" ")
        )[:3]
        moment, way = self.timeline.moment(self.step), self.ways.get(self.step)
        text = narrate(moment) if self.step else self.timeline.program.scenario.intro
        message = paragraph(text[:500], width - 1, lead=Line(" "))
        if self.is_won:
            status = self.result()
        elif 0 in self.ways and self.ways[0].possible is False:
            status = Line(" IMPOSSIBLE ", ORANGE.lit).add(
                " No order at all reaches this goal.", BOLD
            )
        elif self.outcome or (way and way.possible is False):
            reason = (
                f"The run has ended ({self.outcome})."
                if self.outcome
                else "No order leads there from here."
            )
            status = Line(" OUT OF REACH ", ORANGE.lit).add(f" {reason} Undo with u.", BOLD)
        else:
            status = Line(" Press a thread's number to let it take one step.", FAINT)
        keys = key_line(
            width,
            ("0-9", "move"),
            ("u", "undo"),
            ("h", "hint"),
            ("r", "restart"),
            ("tab enter", "pick, move"),
            ("?", "help"),
            ("q", "quit"),
        )
        if self.notice:
            message = paragraph(self.notice, width - 1, BOLD, Line(" "))
        mode = "" if self.par is None else f"par {self.par}"
        return Overlay(mode, self.picked, [*exactly(message, 2), status], tuple(banner), keys)
