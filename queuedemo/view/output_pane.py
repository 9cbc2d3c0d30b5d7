"""What the program has printed, with the jumps between a counter's values."""

import math

from queuedemo.analysis.patterns import as_number
from queuedemo.analysis.phrases import plural
from queuedemo.analysis.timeline import Timeline
from queuedemo.view.lines import BOLD, FAINT, PURPLE, Line, beside, box, clipped, exactly, width_of

_MOST_COLUMNS = 6


def output_pane(timeline: Timeline, step: int, width: int, height: int) -> list[Line]:
    rows, count, printed = height - 2, timeline.lines_printed(step), timeline.run.printed
    recent = range(max(0, count - rows * _MOST_COLUMNS), count)
    texts = {at: clipped(printed[at], width - 4) for at in recent}
    jumps = {at: _jump(printed, at) if timeline.program.scenario.variables else "" for at in recent}
    text_width = max(map(width_of, texts.values()), default=0)
    jump_width = max(map(len, jumps.values()), default=0)
    column_width = text_width + jump_width + bool(jump_width) + 2
    columns = max(1, min(_MOST_COLUMNS, (width - 2) // column_width))
    # Whole columns scroll, so that a value stays in its row.
    first = (
        max(0, count - rows) if columns == 1 else max(0, math.ceil(count / rows) - columns) * rows
    )
    fresh = timeline.lines_printed(step - 1)
    entries = []
    for at in range(first, count):
        entry = Line(" " * (text_width - width_of(texts[at])) if jump_width else "")
        entry.add(texts[at], BOLD.lit if at >= fresh else BOLD).add(
            jumps[at] and f" {jumps[at]}", PURPLE
        )
        entries.append(entry.pad(column_width if (at - first) // rows < columns - 1 else 0))
    stacks = [
        exactly(entries[start : start + rows], rows) for start in range(0, len(entries) or 1, rows)
    ]
    title = Line("printed", BOLD).add(", +jump" if jump_width else "", PURPLE)
    return box(
        title,
        beside(*stacks),
        width,
        foot=Line(f"after {plural(first, 'line')}" if first else "", FAINT),
    )


def _jump(printed: list[str], at: int) -> str:
    last, this = as_number(printed[at - 1]) if at else None, as_number(printed[at])
    return "" if last is None or this is None else f"{this - last:+.6g}"
