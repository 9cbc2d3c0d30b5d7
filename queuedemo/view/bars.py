"""A frame's single rows: the title, the state that all threads share, and the progress bar."""

from bisect import bisect_left

from queuedemo.analysis.phrases import seconds
from queuedemo.analysis.timeline import BLOCK, ERROR, PRINT, STOP, Moment, Timeline
from queuedemo.scenario.operations import Touch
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
    Style,
    spread,
)
from queuedemo.view.words import brief

_TURN_MARKS = {ERROR: ("✗", RED), STOP: ("◆", RED), BLOCK: ("■", ORANGE), PRINT: ("●", GREEN)}
_MOST_VARIABLES = 4  # and the one that has just changed


def title_bar(timeline: Timeline, step: int, width: int, mode: str) -> Line:
    scenario, run = timeline.program.scenario, timeline.run
    name = Line(" ").add(scenario.title or scenario.name, BOLD)
    if scenario.title and name.width + len(scenario.name) + 30 <= width:
        name.add(f"  {scenario.name}", FAINT)
    total = f"/{run.steps:,}" if run.outcome and step < run.steps else ""
    place = Line(f"  step {step:,}{total} ").add(f" {mode} " if mode else "", BOLD)
    return spread(name, place, width)


def shared_bar(moment: Moment, touches: set[Touch]) -> Line:
    """The variables, the stop flag, the session and the clock, where the program uses them."""
    before, state, line = moment.before, moment.state, Line(" ")
    scenario = state.program.scenario

    def add(label: str, text: str, style: Style, has_changed: bool) -> None:
        line.add(label).add(text, style.lit if has_changed else style.strong).add("   ")

    changed = [at for at, value in enumerate(state.variables) if value != before.variables[at]]
    for at in sorted({*range(min(_MOST_VARIABLES, len(state.variables))), *changed[:1]}):
        add(
            "",
            f"{scenario.variables[at].name} = {brief(state.variables[at])}",
            PURPLE,
            at in changed,
        )
    if touches & {Touch.ASK_STOP, Touch.SEE_STOP, Touch.JOIN_ALL}:
        stopped_by, error, _ = state.coordinator
        flag, style = ("● go on", GREEN) if stopped_by is None else ("◆ STOP", RED)
        kept = f", keeps {error.name}" if error else ""
        add("coord ", flag + kept, style, before.coordinator.stopped_by != stopped_by)
    elif scenario.runners:
        line.add("no coordinator   ", FAINT)
    if Touch.CLOSE_SESSION in touches:
        word, style = ("open", GREEN) if state.session_open else ("CLOSED", RED)
        add("session ", word, style, before.session_open != state.session_open)
    if Touch.SLEEP in touches or state.now or state.deadlines.keys() - state.joins.keys():
        add("clock ", seconds(state.now), BLUE, moment.move == CLOCK)
    return line


def progress_bar(timeline: Timeline, step: int, width: int) -> Line:
    """Each cell shows the weightiest turning point that falls in it."""
    cells, total = width - 3, max(1, timeline.steps)
    here, line = step * cells // total, Line(" ")
    for cell in range(cells + 1):
        first, last = -(-cell * total // cells), -(-(cell + 1) * total // cells)
        mark, style = ("━", PLAIN) if cell <= here else ("─", FAINT)
        for kind, look in _TURN_MARKS.items():
            steps = timeline.turns_by_kind[kind]
            if bisect_left(steps, first) != bisect_left(steps, last):
                mark, style = look
                break
        line.add(*(("█", BOLD) if cell == here else (mark, style)))
    return line
