"""A whole run as a short text, with its repetitive stretches folded."""

from collections import Counter

from queuedemo.analysis.phrases import plural
from queuedemo.analysis.timeline import Timeline
from queuedemo.scenario.program import NOWHERE
from queuedemo.view.ending import ending_lines
from queuedemo.view.lines import BOLD, FAINT, Line, paragraph
from queuedemo.view.narration import narrate
from queuedemo.view.pacing import key_steps

_MOST_STEPS = 40
_MOST_LINES, _FIRST_LINES, _LAST_LINES = 40, 15, 10


def transcript(timeline: Timeline, label: str) -> list[Line]:
    scenario = timeline.program.scenario
    lines = [Line(scenario.name, BOLD).add(f": {scenario.title}" if scenario.title else "")]
    lines += paragraph(scenario.intro, None) if scenario.intro else []
    lines += [
        Line(),
        Line(f"Steps ({' '.join([label, *scenario.changes])})", BOLD),
        *_steps(timeline),
    ]
    if timeline.run.printed:
        lines += [Line(), Line("Printed", BOLD), *printed_lines(timeline.run.printed)]
    return [*lines, Line(), *ending_lines(timeline, None)]


def printed_lines(printed: list[str]) -> list[Line]:
    if len(printed) <= _MOST_LINES:
        return [Line(text) for text in printed]
    gap = Line(f"... {plural(len(printed) - _FIRST_LINES - _LAST_LINES, 'more line')} ...", FAINT)
    return [*map(Line, printed[:_FIRST_LINES]), gap, *map(Line, printed[-_LAST_LINES:])]


def _steps(timeline: Timeline) -> list[Line]:
    dwell = key_steps(timeline)
    # A print that is no news is in the output below, and need not be told twice.
    wanted = [step for step, seconds in dwell.items() if step and seconds > 0.5]
    if len(wanted) > _MOST_STEPS:
        wanted = wanted[: _MOST_STEPS - 10] + wanted[-10:]
    lines, told, digits = [], 0, len(str(timeline.steps)) + 2
    for step in wanted:
        if step - told > 3:
            lines.append(Line(f"{'...':>{digits}}  {_summary(timeline, told, step - 1)}", FAINT))
            told = step - 1
        lines += [
            Line(f"{at:>{digits}}  {narrate(timeline.moment(at))}")
            for at in range(told + 1, step + 1)
        ]
        told = step
    return lines


def _summary(timeline: Timeline, start: int, stop: int) -> str:
    program, calls = timeline.program, Counter[str]()
    for pc, count in Counter(timeline.pcs[start:stop]).items():
        calls["the clock" if pc == NOWHERE else program.call_at(pc).text] += count
    parts = [f"{text} x{count:,}" for text, count in calls.most_common(3)]
    return f"{plural(stop - start, 'step')}: {', '.join(parts)}" + (
        ", ..." if len(calls) > 3 else ""
    )
