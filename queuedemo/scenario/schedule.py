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
_LONGEST_PATTERN = 12


class Schedule(NamedTuple):
    moves: Sequence[int] = ()  # thread numbers, and CLOCK
    draws: Sequence[float] = ()  # in the order that the moves ask for them
    place: Place | None = None


def parse_schedule(code: Code, program: Program) -> Schedule:
    numbers = {thread.name: at for at, thread in enumerate(program.threads)} | {"clock": CLOCK}
    items: list[int | float] = []
    opened: list[tuple[int, Place]] = []
    for line_number, line in enumerate(code.text.split("\n"), start=1):
        for token in _TOKEN.finditer(line):
            word, start = token["word"], len(items)
            try:
                if token["stray"] or (word == "(" and token["repeat"]):
                    raise Mistake(
                        "a `:` must follow a name or a `)`", "Write main:3, with no space."
                    )
                if word == "(":
                    opened.append((start, code.place(line_number, token.start())))
                elif word == ")":
                    if not opened:
                        raise Mistake("this `)` closes nothing")
                    start = opened.pop()[0]
                elif word:
                    items.append(_item(word, numbers))
                if token["repeat"]:
                    _repeat(items, start, token["repeat"][1:])
            except Mistake as mistake:
                mistake.place = code.place(line_number, token.start())
                is_slip = any(character in FULL_WIDTH for character in token[0])
                raise (is_slip and keyboard_slip(mistake.place)) or mistake from None
    if opened:
        raise Mistake("this `(` is never closed", place=opened[-1][1])
    moves = [item for item in items if isinstance(item, int)]
    return Schedule(moves, [item for item in items if isinstance(item, float)], code.place(1))


def _item(word: str, numbers: dict[str, int]) -> int | float:
    if word in numbers:
        return numbers[word]
    if not word.startswith("="):
        raise Mistake(f"there is no thread `{word[:40]}`", suggest(word, numbers))
    if not re.fullmatch(r"=(0|0?\.[0-9]+|[0-9](\.[0-9]+)?e-[0-9]+)", word) or float(word[1:]) >= 1:
        raise Mistake("a draw is a number from 0 up to 1", "Write it like =0.25.")
    return float(word[1:])


def _repeat(items: list[int | float], start: int, count: str) -> None:
    if not re.fullmatch("[0-9]+", count):
        raise Mistake("a `:` must be followed by a count", "Write main:3, with no space.")
    if len(count) > 12 or start + (len(items) - start) * int(count) > limits.SCHEDULE_STEPS:
        raise Mistake(f"a schedule may have at most {limits.SCHEDULE_STEPS:,} steps")
    if int(count) == 0:
        del items[start:]
    elif int(count) > 1:
        items += items[start:] * (int(count) - 1)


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
        for width in range(2, min(_LONGEST_PATTERN, (len(words) - at) // 3) + 1):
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
