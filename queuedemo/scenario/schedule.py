"""Schedules as text: `main qr-1:10 (qr-0:2 main:2):250 clock =0.05`.

A name moves that thread, `:N` repeats, `clock` moves time on to the next deadline, and `=X` is
the next random draw.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from queuedemo.scenario import limits
from queuedemo.scenario.mistakes import FULL_WIDTH, Mistake, Place, keyboard_slip, suggest
from queuedemo.scenario.model import Code
from queuedemo.scenario.program import Program

CLOCK = -1  # the move that is no thread's

_TOKEN = re.compile(r"#.*|(?P<word>\(|\)|[^\s,():#]+)(?P<repeat>:[^\s,()#]*)?|(?P<stray>:)")
_DRAW = re.compile(r"=(0|0?\.[0-9]+|[0-9](\.[0-9]+)?e-[0-9]+)")
_COUNT_ADVICE = "Write main:3, with no space."
_LONGEST_PATTERN = 12


class Schedule(NamedTuple):
    moves: Sequence[int] = ()  # thread numbers, and CLOCK
    draws: Sequence[float] = ()  # in the order that the moves ask for them
    place: Place | None = None


def parse_schedule(code: Code, program: Program) -> Schedule:
    reader = _Reader(program)
    for line_number, line in enumerate(code.text.split("\n"), start=1):
        for token in _TOKEN.finditer(line):
            try:
                reader.read(token, (line_number, token.start()))
            except Mistake as mistake:
                mistake.place = code.place(line_number, token.start())
                is_slip = any(character in FULL_WIDTH for character in token[0])
                raise (is_slip and keyboard_slip(mistake.place)) or mistake from None
    if reader.opened:
        place = code.place(*reader.opened[-1][1])
        raise Mistake("this `(` is never closed", "Add a `)`, as in (main qr-0):3.", place)
    return Schedule(reader.moves, reader.draws, code.place(1))


class _Reader:
    def __init__(self, program: Program) -> None:
        self.numbers = {thread.name: at for at, thread in enumerate(program.threads)}
        self.numbers["clock"] = CLOCK
        self.moves: list[int] = []
        self.draws: list[float] = []
        # For each open bracket: how many moves and draws precede it, and its line and column.
        self.opened: list[tuple[tuple[int, int], tuple[int, int]]] = []
        self.steps = 0  # what a `:0` has dropped counts too: it took time to make

    def read(self, token: re.Match[str], position: tuple[int, int]) -> None:
        word, start = token["word"], (len(self.moves), len(self.draws))
        if token["stray"] or (word == "(" and token["repeat"]):
            raise Mistake("a `:` must follow a name or a `)`", _COUNT_ADVICE)
        if word == "(":
            self.opened.append((start, position))
        elif word == ")":
            if not self.opened:
                raise Mistake("this `)` closes nothing", "Delete it, or add a `(`.")
            start = self.opened.pop()[0]
        elif word:
            self._add(word)
        if token["repeat"]:
            self._repeat(*start, token["repeat"][1:])

    def _add(self, word: str) -> None:
        self.steps += 1
        if word in self.numbers:
            self.moves.append(self.numbers[word])
        elif not word.startswith("="):
            raise Mistake(f"there is no thread `{word[:40]}`", suggest(word, self.numbers))
        elif _DRAW.fullmatch(word) and float(word[1:]) < 1:
            self.draws.append(float(word[1:]))
        else:
            raise Mistake("a draw is a number from 0 up to 1", "Write it like =0.25.")

    def _repeat(self, first_move: int, first_draw: int, digits: str) -> None:
        if not re.fullmatch("[0-9]+", digits):
            raise Mistake("a `:` must be followed by a count", _COUNT_ADVICE)
        more = int(digits.lstrip("0")[:12] or 0) - 1
        self.steps += max(0, more) * (len(self.moves) - first_move + len(self.draws) - first_draw)
        if self.steps > limits.SCHEDULE_STEPS:
            cause = f"a schedule may have at most {limits.SCHEDULE_STEPS:,} steps"
            raise Mistake(cause, "End it sooner: the seeded scheduler takes over from there.")
        if more < 0:
            del self.moves[first_move:], self.draws[first_draw:]
        elif more > 0:
            self.moves += self.moves[first_move:] * more
            self.draws += self.draws[first_draw:] * more


def format_schedule(schedule: Schedule, program: Program) -> str:
    names = [*(thread.name for thread in program.threads), "clock"]  # CLOCK indexes the last
    words = _counted([names[move] for move in schedule.moves])
    return " ".join(_folded(words) + _counted([f"={draw}" for draw in schedule.draws]))


def _counted(words: list[str]) -> list[str]:
    runs = ((word, len(list(run))) for word, run in groupby(words))
    return [word if count == 1 else f"{word}:{count}" for word, count in runs]


def _folded(words: list[str]) -> list[str]:
    """Write a pattern that comes three times or more as `(pattern):N`."""
    folded, at = [], 0
    while at < len(words):
        word, size, count = words[at], 1, 1
        may_recur = word in words[at + 2 : at + _LONGEST_PATTERN + 1]  # a quick way out
        longest = min(_LONGEST_PATTERN, (len(words) - at) // 3) if may_recur else 0
        for width in range(2, longest + 1):
            if words[at + width] == word and (found := _repeats(words, at, width)) >= 3:
                size, count = width, found
                break
        folded.append(word if count == 1 else f"({' '.join(words[at : at + size])}):{count}")
        at += size * count
    return folded


def _repeats(words: list[str], at: int, width: int) -> int:
    pattern, count = words[at : at + width], 1
    while words[at + count * width : at + (count + 1) * width] == pattern:
        count += 1
    return count
