"""A thread's code, with the line that it has just run and the one that it stands at."""

from queuedemo.analysis.timeline import Moment
from queuedemo.engine.state import BLOCKED, FAILED, SLEEPING
from queuedemo.scenario.program import ERROR_SLOT
from queuedemo.scenario.values import UNSET
from queuedemo.view.lines import BLUE, BOLD, FAINT, GREEN, ORANGE, PLAIN, RED, Line, box, exactly
from queuedemo.view.words import brief

_MARKERS = {BLOCKED: ("■", ORANGE), SLEEPING: ("z", BLUE), FAILED: ("✗", RED)}


def code_pane(moment: Moment, who: int, width: int, height: int) -> list[Line]:
    state, program = moment.state, moment.state.program
    thread, listing = state.threads[who], program.routine_of(who).listing
    has_place = state.is_alive(who) or thread.status is FAILED
    here = program.code[thread.pc].row if has_place else None
    ran = program.code[moment.before.threads[who].pc].row if who == moment.move else None
    rows = height - 2
    focus = next(
        row for row in (ran, here, len(listing) if thread.locals else 0) if row is not None
    )
    top = max(0, min(focus - (rows - 1) // 2, len(listing) - rows))
    body = []
    for row in range(top, min(top + rows, len(listing))):
        marker, style = ("✓", FAINT) if row == ran else (" ", PLAIN)
        if row == here:
            marker, style = _MARKERS.get(thread.status, ("▶", GREEN))
        body.append(
            Line(f"{marker} ", style.strong).join(_code(listing[row], row == ran, row == here))
        )
    part = (
        f"lines {top + 1}-{top + len(body)} of {len(listing)}" if len(body) < len(listing) else ""
    )
    return box(
        Line(state.name(who), BOLD),
        exactly(body, rows),
        width,
        Line(part, FAINT),
        _locals(moment, who),
    )


def _code(text: str, has_run: bool, is_next: bool) -> Line:
    indent, statement = text[: len(text) - len(text.lstrip())], text.strip()
    if has_run:
        return Line(indent).add(statement, BOLD.lit)
    style = FAINT if statement.startswith("#") else PLAIN
    return Line(indent).add(statement, style.strong if is_next else style)


def _locals(moment: Moment, who: int) -> Line:
    line, before = Line(), moment.before.threads[who].locals
    names = moment.state.program.routine_of(who).locals
    for slot, value in enumerate(moment.state.threads[who].locals):
        if (
            slot > ERROR_SLOT
            and value is not UNSET
            and not names[slot].startswith("%")
            and line.width < 120
        ):
            has_changed = not before or before[slot] is not value
            line.add("  " if line.width else "").add(
                f"{names[slot]} = {brief(value, 20)}", BOLD if has_changed else PLAIN
            )
    return line
