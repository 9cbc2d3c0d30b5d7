"""Trying every way that a step's random draws can fall.

A shuffle queue can give any of its elements. Of `random()`, one draw between each two constants
that it is compared with is enough.
"""

from collections.abc import Iterator
from itertools import pairwise

from queuedemo.analysis.erasure import Erasure
from queuedemo.scenario.functions import COMPARISONS
from queuedemo.scenario.program import NOWHERE, Assign, Next
from queuedemo.scenario.trees import Apply, Const, Local, Tree

_SAMPLE_DRAWS = [0.25, 0.75]


class Chance:
    """Makes one step's choices from a script, and counts through the scripts like an odometer."""

    def __init__(self, erasure: Erasure) -> None:
        self.erasure = erasure
        self.is_incomplete = False  # some random() was only sampled
        self._telling: dict[int, list[float] | None] = {}
        self.begin(0, [])

    def begin(self, pc: int, script: list[int]) -> None:
        """`script` has the option that each choice takes. Past its end, that is the first."""
        self._pc, self._script = pc, script
        self._counts: list[int] = []
        self.draws: tuple[float, ...] = ()
        self.had_a_choice = False

    def choose(self, count: int) -> int:
        turn = len(self._counts)
        self._counts.append(count)
        self.had_a_choice |= count > 1
        return self._script[turn] if turn < len(self._script) else 0

    def draw(self, count: int) -> float:
        if count:
            draw = round((self.choose(count) + 0.5) / count, len(str(count)) + 1)
        else:
            if self._pc not in self._telling:
                self._telling[self._pc] = _telling_draws(self.erasure, self._pc)
            self.is_incomplete |= self._telling[self._pc] is None
            options = self._telling[self._pc] or _SAMPLE_DRAWS
            draw = options[self.choose(len(options))]
        self.draws += (draw,)
        return draw

    def next_script(self) -> list[int] | None:
        script = self._script + [0] * (len(self._counts) - len(self._script))
        while script and script[-1] + 1 == self._counts[len(script) - 1]:
            script.pop()
        return [*script[:-1], script[-1] + 1] if script else None


def _telling_draws(erasure: Erasure, pc: int) -> list[float] | None:
    """Draws that cover all that the `random()` at `pc` can decide, or None if no list can."""
    program, cuts = erasure.program, {0.0, 1.0}
    pending = [(pc + 1, program.code[pc].slot)] if erasure.wanted[pc] else []
    seen = set()
    while pending:
        at, slot = here = pending.pop()
        if here in seen or not erasure.live[at] >> slot & 1:
            continue
        seen.add(here)
        instruction = program.code[at]
        if isinstance(instruction, Next) and slot == instruction.source:
            return None
        for tree in instruction.trees:
            if isinstance(instruction, Assign) and _is_slot(tree, slot):
                pending.append((at + 1, instruction.slot))
                continue
            for cut in _cuts(tree, slot):
                if cut is None:
                    return None
                cuts.add(min(max(cut, 0.0), 1.0))
        is_replaced = instruction.slot == slot
        pending += [(to, slot) for to in program.after(at) if to != at + 1 or not is_replaced]
        if instruction.handler != NOWHERE:
            pending.append((instruction.handler, slot))
    return [_between(low, high) for low, high in pairwise(sorted(cuts))]


def _between(low: float, high: float) -> float:
    short = round((low + high) / 2, 3)
    return short if low < short < high else low + (high - low) / 4


def _is_slot(tree: Tree, slot: int) -> bool:
    return isinstance(tree, Local) and tree.slot == slot


def _cuts(tree: Tree, slot: int) -> Iterator[float | None]:
    """The constants that the local is compared with, and None for each other use of it."""
    if _is_slot(tree, slot):
        yield None
    elif isinstance(tree, Apply):
        is_ordering = tree.name in COMPARISONS and "Eq" not in tree.name
        numbers = [part.value for part in tree.arguments if isinstance(part, Const)]
        is_cut = is_ordering and len(numbers) == 1 and type(numbers[0]) in (int, float)
        if is_cut and any(_is_slot(part, slot) for part in tree.arguments):
            yield float(numbers[0])
        else:
            for part in tree.arguments:
                yield from _cuts(part, slot)
