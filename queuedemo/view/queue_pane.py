"""The queues: their slots, how full they are, and who stands in their lines."""

from typing import NamedTuple

from queuedemo.analysis.phrases import names_of
from queuedemo.analysis.timeline import Moment
from queuedemo.engine.queues import Queue
from queuedemo.engine.state import FINISHED, WAITS, State
from queuedemo.scenario.model import QUEUE_CLASSES
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.tensors import Element
from queuedemo.scenario.values import Link
from queuedemo.view.lines import (
    BLUE,
    BOLD,
    FAINT,
    ORANGE,
    PURPLE,
    RED,
    Line,
    Style,
    bar,
    box,
    spread,
    width_of,
)
from queuedemo.view.words import brief, brief_element, brief_elements

TALL, BOXED, FLAT = 5, 3, 1  # the rows that one queue can take


class _Slot(NamedTuple):
    text: str
    style: Style = FAINT


def queue_pane(moment: Moment, order: list[int], width: int, each: int, most: int) -> list[Line]:
    """`most` limits the queues shown when each has one row."""
    if each != FLAT:
        return [line for number in order for line in _boxed(moment, number, width, each == TALL)]
    state = moment.state
    changed = [at for at, number in enumerate(order) if _arrivals(moment, number) is not None]
    first = max(0, (changed or [0])[0] - most + 1)
    shown = order[first : first + most]
    name_width = min(14, max(width_of(state.queues[number].spec.name) for number in order))
    rows = [_flat(moment, number, width - 4, name_width) for number in shown]
    hidden = Line(
        f"{len(order) - len(shown)} more not shown" if len(shown) < len(order) else "", FAINT
    )
    return box(Line("queues", BOLD), rows, width, foot=hidden)


def _fill(queue: Queue) -> str:
    capacity = queue.spec.capacity
    return f"{queue.size}/{capacity}" if capacity >= 0 else f"{queue.size}, unbounded"


def _gauge(queue: Queue, width: int) -> Line:
    capacity = queue.spec.capacity
    if capacity <= 0:
        return Line()
    return bar(min(1, queue.size / capacity), width, ORANGE if queue.size >= capacity else BLUE)


def _condition(queue: Queue) -> Line:
    if queue.closed:
        return Line(" CLOSED", RED.strong)
    return Line(" FULL", ORANGE.strong) if 0 <= queue.spec.capacity <= queue.size else Line()


def _boxed(moment: Moment, number: int, width: int, is_tall: bool) -> list[Line]:
    state, queue = moment.state, moment.state.queues[number]
    spec = queue.spec
    title = (
        Line(spec.name, BLUE.strong).add(f"  {QUEUE_CLASSES[spec.kind]}  ").add(_fill(queue), BOLD)
    )
    left, right = Line("out ◀ "), Line(" ◀ in") if not queue.closed else Line(" ✗ in", RED)
    if spec.kind == "shuffle":
        left = Line("any ◀ ")
    slots = _slots(moment, number, width - 4 - left.width - right.width, 5 if is_tall else 3)
    body = [Line().join(left, _row(queue, slots), right)]
    if is_tall:
        body = [_edge("┌┬┐", slots, left.width), *body, _edge("└┴┘", slots, left.width)]
    return box(
        title.join(_condition(queue)),
        body,
        width,
        _gauge(queue, min(20, width // 5)),
        _footnote(state, queue),
    )


def _flat(moment: Moment, number: int, width: int, name_width: int) -> Line:
    queue = moment.state.queues[number]
    left = (
        Line(queue.spec.name, BLUE.strong)
        .fit(name_width + 1)
        .add(_fill(queue), BOLD)
        .pad(name_width + 7)
        .add(" ")
    )
    right = _condition(queue)
    if queue.held:
        right.add(f" holds {len(queue.held)}/{queue.wanted}", ORANGE)
    if queue.waiting:
        right.add(f" ■ {names_of(moment.state, queue.waiting)}", ORANGE)
    right = right.cut(width // 3)
    slots = _slots(moment, number, width - left.width - right.width, 3)
    return spread(left.join(_row(queue, slots)), right, width)


def _arrivals(moment: Moment, number: int) -> int | None:
    """Roughly how many elements this step stored. None if it did not touch the queue."""
    count = None
    for event in moment.state.events if moment.move is not None else ():
        if event.kind is FINISHED or event.kind is WAITS:
            call = moment.state.program.call_at(event.thread.pc)
            if call.op.owner == "queue" and call.subject == number:
                is_stored = call.op.touch is Touch.PUT and event.kind is FINISHED
                count = (count or 0) + (len(event.thread.arguments[0]) if is_stored else 0)
    if count is None:
        return None
    before, after = moment.before.queues[number], moment.state.queues[number]
    return max(0, count + after.sent - before.sent)


def _slots(moment: Moment, number: int, width: int, least: int) -> list[_Slot]:
    """As many slots as fit: the head and the tail of a long queue, and the empty ones."""
    queue = moment.state.queues[number]
    size, capacity = queue.size, queue.spec.capacity
    most = max(3, (width - 1) // (least + 1))
    head, tail = queue.store.first(most), queue.store.last(most)
    texts = [brief_element(element, 18) for element in head + tail]
    inner = max([least, *(width_of(text) + 2 for text in texts)])
    room = max(1, (width - 1) // (inner + 1))
    newest = _newest(moment, number)

    def slot(element: Element, at: int) -> _Slot:
        text = brief_element(element, 18)
        style = PURPLE if Link in map(type, element) else BLUE
        is_new = (
            id(element) in newest if queue.spec.kind == "priority" else at >= size - len(newest)
        )
        spare = inner - width_of(text)
        return _Slot(
            " " * (spare // 2) + text + " " * (spare - spare // 2),
            style.lit if is_new else style.strong,
        )

    if size > room:
        gap = f" {size} ".center(inner)
        shown = max(0, (width - 2 - len(gap) - 5) // (inner + 1))
        front, back = (shown + 1) // 2, shown // 2
        slots = [slot(element, at) for at, element in enumerate(head[:front])]
        slots.append(_Slot(f" {size - shown} more "))
        return slots + [
            slot(element, size - back + at) for at, element in enumerate(tail[len(tail) - back :])
        ]
    slots = [slot(element, at) for at, element in enumerate(head)]
    slots += [_Slot(" " * inner)] * (min(room, capacity if capacity >= 0 else room) - size)
    if not 0 <= capacity <= room and len(slots) > size:
        slots[-1] = _Slot("…".center(inner))
    return slots


def _newest(moment: Moment, number: int) -> list[int]:
    """One entry for each element that this step stored: for a priority queue, its identity."""
    queue, count = moment.state.queues[number], _arrivals(moment, number) or 0
    if queue.spec.kind != "priority" or not count:
        return [0] * min(count, 200)
    stored = (event.thread.arguments for event in moment.state.events if event.thread.arguments)
    return [
        id(element)
        for arguments in stored
        if type(arguments[0]) is tuple
        for element in arguments[0][:200]
    ]


def _row(queue: Queue, slots: list[_Slot]) -> Line:
    floor = 0 if queue.closed else queue.spec.min_after_dequeue
    line = Line("│", FAINT)
    for at, slot in enumerate(slots, start=1):
        is_floor = at == floor and not any("more" in slot.text for slot in slots[:at])
        line.add(*slot).add(*(("┃", ORANGE.strong) if is_floor else ("│", FAINT)))
    return line


def _edge(corners: str, slots: list[_Slot], indent: int) -> Line:
    middle = corners[1].join("─" * width_of(slot.text) for slot in slots)
    return Line(" " * indent).add(corners[0] + middle + corners[2], FAINT)


def _footnote(state: State, queue: Queue) -> Line:
    notes = []
    if queue.takes:
        notes.append(
            Line(f"■ waiting to take: {names_of(state, [take[0] for take in queue.takes])}", ORANGE)
        )
    if queue.held:
        held = f"holds {len(queue.held)} of {queue.wanted}: {brief_elements(queue.held)}"
        notes.append(Line(held, ORANGE.strong))
    if queue.puts:
        names = names_of(state, [put[0] for put in queue.puts])
        offered = queue.puts[0][1] or ()
        is_shown = len(queue.puts) == 1 and offered and Link not in map(type, offered[-1])
        rest = (
            f" with {brief_elements(offered[queue.sent : queue.sent + 5])}"
            if is_shown and len(offered) - queue.sent < 5
            else ""
        )
        notes.append(Line(f"■ waiting to put: {names}{rest}", ORANGE))
    if queue.spec.min_after_dequeue:
        floor = (
            "closed: the floor is gone"
            if queue.closed
            else f"┃ floor: keeps {queue.spec.min_after_dequeue} back"
        )
        notes.append(Line(floor, ORANGE))
    links = [part for element in queue.store.first(1) for part in element if type(part) is Link]
    if links:
        name = state.program.scenario.variables[links[0].variable].name
        notes.append(
            Line(
                f"→ live link to {name}: reads {brief(state.variables[links[0].variable])} now",
                PURPLE,
            )
        )
    if queue.spec.kind == "padding" and not notes:
        notes.append(Line("rows are stored as they came; a batch pads them", FAINT))
    line = Line()
    for note in notes:
        line.add("  " if line.width else "").join(note)
    return line
