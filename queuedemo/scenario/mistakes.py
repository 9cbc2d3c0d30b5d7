"""A user's mistakes: where each one is, what is wrong and how to mend it."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from queuedemo.scenario import limits

# What a Chinese keyboard, or a line copied from a web page, gives in place of plain punctuation.
FULL_WIDTH = {chr(ord(plain) + 0xFEE0): plain for plain in "!\"#%'()*+,-./:;<=>[]_{|}"}
FULL_WIDTH |= zip("【】《》“”‘’。、\u3000\xa0", "[]<>\"\"''.,  ", strict=True)

TOO_BIG = "Make the scenario smaller."


class Place(NamedTuple):
    """A spot in a file. `line` counts from 1 (0: the whole file), `column` from 0."""

    file: str
    line: int = 0
    column: int = 0
    text: str = ""


class Mistake(Exception):
    def __init__(self, cause: str, fix: str = "", place: Place | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.fix = fix
        self.place = place


class BadInput(Exception):
    """Every mistake found in one input."""

    def __init__(self, mistakes: Iterable[Mistake]) -> None:
        self.mistakes = sorted(mistakes, key=lambda mistake: mistake.place or Place(""))
        super().__init__("; ".join(mistake.cause for mistake in self.mistakes))


def note(mistakes: list[Mistake], mistake: Mistake) -> None:
    """Keep a mistake and carry on, so that one reading of a file reports them all."""
    # Code in a `finally`, and what an alias names, is read several times.
    if any((known.place, known.cause) == (mistake.place, mistake.cause) for known in mistakes):
        return
    if len(mistakes) == limits.MISTAKES:
        cause = f"there are more than {limits.MISTAKES} mistakes, and reading stopped here"
        raise BadInput([*mistakes, Mistake(cause, "Mend the others first.", mistake.place)])
    mistakes.append(mistake)


@contextmanager
def noting(mistakes: list[Mistake]) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        note(mistakes, mistake)


def nearest(word: str, choices: Iterable[str]) -> str:
    """The choice that `word` may be a misspelling of, if there is one."""
    from difflib import get_close_matches

    names, word = {name.lower()[-40:]: name for name in choices}, word.lower()[-40:]
    # difflib is slow, so it sees only the names that have most of the word's letters.
    likely = heapq.nsmallest(20, names, key=lambda name: len(set(name) ^ set(word)))
    near = get_close_matches(word, likely, n=1)
    return names[near[0]] if near else ""


def suggest(word: str, choices: Iterable[str], what: str = "Choose from") -> str:
    """Name the nearest of `choices`, or list them when none is near."""
    names = list(choices)
    if near := nearest(word, names):
        return f"Did you mean `{near}`?"
    return f"{what}: {', '.join(names[:20])}." if names else ""


def keyboard_slip(place: Place, first: int = 0, tabs: bool = True) -> Mistake | None:
    """Blame a tab or a full-width character on a line that does not parse."""
    quote = ""
    for column, character in enumerate(place.text[first:], start=first):
        if quote:
            quote = "" if character == quote else quote
        elif character in "'\"":
            quote = character
        elif character == "#":
            break
        elif (tabs and character == "\t") or character in FULL_WIDTH:
            return slip_at(place._replace(column=column))
    return None


def slip_at(place: Place) -> Mistake:
    character = place.text[place.column]
    if character == "\t":
        return Mistake("a tab cannot stand here", "Use spaces in place of the tab.", place)
    if character.isspace():
        cause = f"this is not a plain space, but U+{ord(character):04X}"
        return Mistake(cause, "Delete it, and type a plain space.", place)
    fix = f"Type `{FULL_WIDTH[character]}`, with the keyboard in English mode."
    return Mistake(f"`{character}` is a full-width character", fix, place)
