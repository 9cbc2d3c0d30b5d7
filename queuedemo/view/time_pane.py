"""For a scenario that takes time: its rate, where main's time goes, and the queue's level."""

from queuedemo.analysis.meter import Reading
from queuedemo.analysis.phrases import seconds
from queuedemo.analysis.timeline import Timeline
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, Call
from queuedemo.view.lines import BLUE, BOLD, FAINT, Line

ROWS = 3
_HEIGHTS = "_▁▂▃▄▅▆▇█"


def time_lines(timeline: Timeline, step: int, width: int) -> list[Line]:
    """Up to ROWS lines; none until some time has passed."""
    reading = timeline.meter.reading(step)
    if reading is None:
        return []
    head = Line(
        f"{reading.items_per_second:,.1f} items/s" if reading.items else "main dequeued nothing",
        BOLD,
    )
    head.add(f" in {seconds(reading.totals.now)}")
    if reading.items and (bottleneck := reading.bottleneck()):
        head.add("   bottleneck: ", FAINT).add(bottleneck, BOLD)
    shares = [
        f"{share:.0%} {_activity(reading, call)}"
        for call, share in reading.shares(MAIN)[:4]
        if share >= 0.005
    ]
    lines = [head, Line("main's time  ", FAINT).add(", ".join(shares))] if shares else [head]
    if timeline.program.queues:
        lines.append(_level(timeline, step, width))
    return lines


def _activity(reading: Reading, call: Call) -> str:
    if call.op.owner == "queue":
        wish = "items from" if call.op.touch is Touch.TAKE else "room in"
        return f"waiting for {wish} {reading.program.queues[call.subject].name}"
    comment = reading.program.comment_on(call)
    return f"in {call.text}" + (f" ({comment})" if comment else "")


def _level(timeline: Timeline, step: int, width: int) -> Line:
    """The queue that main takes from, or else the first."""
    program = timeline.program
    number = next(iter(program.main_inputs), 0)
    spec = program.queues[number]
    line = Line(f"{spec.name} over time", FAINT).pad(12).add(" ")
    levels = timeline.meter.levels(number, step, max(4, min(60, width - line.width - 14)))
    top = max(1, spec.capacity if 0 < spec.capacity <= 8 * max(1, *levels) else round(max(levels)))
    heights = (min(8, round(8 * level / top + 0.45)) for level in levels)
    return line.add("".join(_HEIGHTS[height] for height in heights), BLUE).add(
        f" 0 to {top:,}", FAINT
    )
