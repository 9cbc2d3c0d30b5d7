"""The short reports: mistakes in a file, and the list of lessons."""

from queuedemo.scenario.mistakes import Mistake
from queuedemo.view.lines import BOLD, FAINT, RED, Line, clipped, paragraph, printable, width_of

_MOST_MISTAKES = 50
_EXCERPT = 100  # columns of a long line


def mistake_lines(mistakes: list[Mistake]) -> list[Line]:
    lines = [line for mistake in mistakes[:_MOST_MISTAKES] for line in _mistake(mistake)]
    more = len(mistakes) - _MOST_MISTAKES
    return lines + ([Line(f"... and {more:,} more mistakes")] if more > 0 else [])


def _mistake(mistake: Mistake) -> list[Line]:
    place = mistake.place
    where = (
        "" if place is None else f"{place.file}:{place.line}: " if place.line else f"{place.file}: "
    )
    lines = [Line(where, BOLD).add("error: ", RED.strong).add(clipped(mistake.cause, 400))]
    if place and place.text.strip():
        start = max(0, place.column - _EXCERPT + 20)
        margin = f"  {place.line} | "
        lines.append(Line(margin, FAINT).add(clipped(place.text[start:], _EXCERPT)))
        offset = width_of(printable(place.text[start : place.column]))
        lines.append(Line(" " * (len(margin) + offset)).add("^", RED.strong))
    return lines + (paragraph(mistake.fix, None, lead=Line("  ")) if mistake.fix else [])


def course_lines(chapters: dict[str, list[tuple[str, str]]]) -> list[Line]:
    """Each chapter's lessons, as names and titles."""
    indent = max(len(name) for lessons in chapters.values() for name, _ in lessons)
    lines = []
    for heading, lessons in chapters.items():
        lines.append(Line(heading, BOLD))
        lines += [Line(f"  {name:<{indent}}  ", BOLD).add(title) for name, title in lessons]
        lines.append(Line())
    return [
        *lines,
        Line("Watch one: queuedemo run NAME    Be the scheduler: queuedemo play NAME", FAINT),
    ]
