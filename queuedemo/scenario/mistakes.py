"""A user's mistakes: where each one is, what is wrong and how to mend it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

FULL_WIDTH = dict(
    zip("：，；（）［］【】｛｝“”‘’。＝＋！　", ":,;()[][]{}\"\"''.=+! ", strict=True)
)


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
        # Code in a `finally` is compiled several times, and so are its mistakes.
        distinct = {(mistake.place, mistake.cause): mistake for mistake in mistakes}
        self.mistakes = sorted(distinct.values(), key=lambda mistake: mistake.place or Place(""))
        super().__init__("; ".join(mistake.cause for mistake in self.mistakes))


@contextmanager
def noting(mistakes: list[Mistake]) -> Iterator[None]:
    """Keep a mistake and carry on, so that one reading of a file reports them all."""
    try:
        yield
    except Mistake as mistake:
        mistakes.append(mistake)


def suggest(word: str, choices: Iterable[str], what: str = "Choose from") -> str:
    """Name the nearest of `choices`, or list them when none is near."""
    from difflib import get_close_matches

    names = {name.lower(): name for name in choices}
    if near := get_close_matches(word.lower()[:100], names, n=1):
        return f"Did you mean `{names[near[0]]}`?"
    return f"{what}: {', '.join(list(names.values())[:20])}." if names else ""


def keyboard_slip(place: Place) -> Mistake | None:
    """Blame a tab or a full-width character on a line that does not parse."""
    quote = ""
    for column, character in enumerate(place.text):
        here = place._replace(column=column)
        if quote:
            quote = "" if character == quote else quote
        elif character in "'\"":
            quote = character
        elif character == "#":
            break
        elif character == "\t":
            return Mistake("a tab cannot stand here", "Use spaces in place of the tab.", here)
        elif character in FULL_WIDTH:
            plain = FULL_WIDTH[character].strip()
            fix = f"Type `{plain}`" if plain else "Type a plain space"
            cause = f"`{character}` is a full-width character"
            return Mistake(cause, f"{fix}, with the keyboard in English mode.", here)
    return None
