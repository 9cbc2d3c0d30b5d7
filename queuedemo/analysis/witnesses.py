"""Making a schedule that the search found easy to follow: fewer switches, no idle steps.

Each change is tried on the engine, and kept only if it arrives where the original did.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby, takewhile

from queuedemo.analysis.space import Node, Space
from queuedemo.engine.state import State
from queuedemo.engine.step import can_move
from queuedemo.scenario.schedule import CLOCK, Schedule

_EFFORT = 8000  # steps to spend on trying small changes


def tidy_schedule(space: Space, end: Node) -> Schedule:
    space.on_progress = None  # the search is over, and so are its limits
    root, *nodes = end.path()
    last, schedule = root, list[int]()
    effort_ends = space.steps + _EFFORT + len(nodes)
    # Steps stay on their own side of every clock move and draw, so that those mean the same.
    for is_fixed, group in groupby(nodes, key=lambda node: node.move == CLOCK or bool(node.draws)):
        stretch = list(group)
        moves = [node.move for node in stretch]
        schedule += moves if is_fixed else _tidy(space, last, moves, stretch[-1], effort_ends)
        last = stretch[-1]
    return Schedule(schedule, end.schedule().draws)


def _tidy(space: Space, start: Node, moves: list[int], end: Node, effort_ends: int) -> list[int]:
    def arrives(candidate: list[int]) -> bool:
        left = candidate[::-1]
        last = space.replay(
            start, lambda state: left.pop() if left and can_move(state, left[-1]) else None
        )
        return not left and last is not None and _same(last, end)

    if _switches(moves) > 1:
        longest, last = _longest_bursts(space, start, moves)
        if last and _same(last, end):
            moves = min(moves, longest, key=_switches)
    while space.steps < effort_ends and _switches(moves):
        candidates = takewhile(lambda _: space.steps < effort_ends, _small_changes(moves))
        if (better := next(filter(arrives, candidates), None)) is None:
            break
        moves = better
    return moves


def _same(one: Node, other: Node) -> bool:
    """Alike down to which twin is which, since the steps that follow name them."""
    if one.state.over and other.state.over:
        deaths = [{error.kind for _, error in node.state.deaths} for node in (one, other)]
        return deaths[0] == deaths[1] and one.position == other.position
    return one.key == other.key and _details(one) == _details(other)


def _details(node: Node) -> object:
    state = node.state
    lines = [queue.waiting for queue in state.queues]
    bags = [
        repr(queue.store.first(queue.size))
        for queue in state.queues
        if queue.spec.kind == "shuffle"
    ]
    return [thread.key for thread in state.threads], state.deadlines, lines, bags


def _switches(moves: list[int]) -> int:
    return sum(1 for _ in groupby(moves)) - 1


def _longest_bursts(space: Space, start: Node, moves: list[int]) -> tuple[list[int], Node | None]:
    """Give each thread the same number of steps, but let it run until it has to stop."""
    left, result = Counter(moves), list[int]()

    def pick(state: State) -> int | None:
        able = (who for who in chain(result[-1:], left) if left[who] and can_move(state, who))
        if (move := next(able, None)) is not None:
            left[move] -= 1
            result.append(move)
        return move

    return result, space.replay(start, pick)


def _small_changes(moves: list[int]) -> Iterator[list[int]]:
    """Drop a burst, or join it to the next or the last burst of the same thread."""
    bursts = [list(burst) for _, burst in groupby(moves)]
    for at, burst in enumerate(bursts[:50]):
        before, after = bursts[:at], bursts[at + 1 :]
        options = [before + after]
        later = next((to for to, other in enumerate(after) if other[0] == burst[0]), None)
        if later is not None:
            between, twin, rest = after[:later], after[later], after[later + 1 :]
            options += [
                [*before, burst, twin, *between, *rest],
                [*before, *between, burst, twin, *rest],
            ]
        for option in options:
            yield [move for part in option for move in part]
