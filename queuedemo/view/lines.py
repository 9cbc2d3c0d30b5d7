"""Lines of styled text, which every picture and report is made of.

All text enters through `Line.add`, which defuses control characters. Nothing here is ever read as
markup, so a scenario's text stays text in a terminal, a page or a picture.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size


class Style(NamedTuple):
    colour: int | None = None  # of the 256; each is a mid-tone that reads on light and on dark
    bold: bool = False
    reverse: bool = False

    @property
    def lit(self) -> "Style":
        """The same, picked out as what has just changed."""
        return Style(self.colour, True, True)

    @property
    def strong(self) -> "Style":
        return self._replace(bold=True)


PLAIN, BOLD, FAINT = Style(), Style(bold=True), Style(244)
BLUE, GREEN, ORANGE, RED, PURPLE = map(Style, (32, 29, 166, 196, 134))

_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_GLYPHS = "╭╮╰╯┌┐└┘┬┴─━│┃┆◀▶▷●○■✓✗◆→←↑↓×·…░█±▁▂▃▄▅▆▇"
_ASCII = str.maketrans(_GLYPHS, "++++++++++-=||:<>>*o#vx!><^vx.~.#~__--==#")


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\t", "    "))


def width_of(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def in_encoding(text: str, encoding: str) -> str:
    """For output that is not UTF-8: ASCII for the drawing, and `?` for what else it lacks."""
    text = text.translate(_ASCII)
    return (
        text
        if text.isascii()
        else "".join(
            character if character.encode(encoding, "ignore") else "?" * cell_len(character)
            for character in text
        )
    )


def clipped(text: str, width: int) -> str:
    text = printable(text[: 4 * max(0, width) + 1])
    if width_of(text) <= width:
        return text
    return set_cell_size(text, width - 1) + "…" if width > 0 else ""


class Line:
    def __init__(self, text: str = "", style: Style = PLAIN) -> None:
        self.spans: list[tuple[str, Style]] = []
        self.width = 0
        self.add(text, style)

    def add(self, text: str, style: Style = PLAIN) -> "Line":
        if text := printable(text):
            self.width += width_of(text)
            if self.spans and self.spans[-1][1] == style:
                text = self.spans.pop()[0] + text
            self.spans.append((text, style))
        return self

    def join(self, *others: "Line") -> "Line":
        for other in others:
            self.spans += other.spans
            self.width += other.width
        return self

    def pad(self, width: int, fill: str = " ", style: Style = PLAIN) -> "Line":
        return self.add(fill * (width - self.width), style)

    def cut(self, width: int) -> "Line":
        if self.width <= width:
            return Line().join(self)
        line = Line()
        for text, style in self.spans:
            if line.width + width_of(text) >= width:
                return line.add(clipped(text + "  ", width - line.width), style)
            line.add(text, style)
        return line

    def fit(self, width: int) -> "Line":
        return self.cut(width).pad(width)

    def __str__(self) -> str:
        return "".join(text for text, _ in self.spans)


def spread(left: Line, right: Line, width: int, fill: str = " ", style: Style = PLAIN) -> Line:
    """One line at each edge. The left one gives way first."""
    right = right.cut(width)
    return left.cut(width - right.width).pad(width - right.width, fill, style).join(right)


def paragraph(
    text: str, width: int | None, style: Style = PLAIN, lead: Line | None = None
) -> list[Line]:
    """Wrap text after a lead, such as a label. With no width each line stays whole."""
    lead = lead or Line()
    rows = [
        row
        for part in text.split("\n")
        for row in _wrapped(printable(part), width and max(10, width - lead.width))
    ]
    leads = [lead] + [Line(" " * lead.width)] * len(rows)
    return [Line().join(start).add(row, style) for start, row in zip(leads, rows, strict=False)]


def _wrapped(text: str, width: int | None) -> list[str]:
    if not width or width_of(text) <= width:
        return [text]
    rows, used = [""], 0
    # A Chinese character is a word: there are no spaces to break at.
    for word in re.findall(r" *(?:[^ \u2e80-\uffef]+|[^ ][，。、；：！？）]?)", text):
        if used + width_of(word) <= width:
            rows[-1] += word
        else:
            rows[len(rows) - (not used) :] = chop_cells(word.lstrip(), width)
        used = width_of(rows[-1])
    return rows


def box(
    title: Line,
    body: Iterable[Line],
    width: int,
    corner: Line | None = None,
    foot: Line | None = None,
) -> list[Line]:
    """A frame with a title, an optional note at its top right, and one along its bottom."""

    def edge(left: str, text: Line | None, note: Line | None, right: str) -> Line:
        start, end = Line(left + "─", FAINT), Line()
        if text and text.width:
            start.add(" ").join(text.cut(width - 6)).add(" ")
        if note and note.width and (room := width - start.width - 5) > 8:
            end.add(" ").join(note.cut(room)).add(" ")
        return spread(start, end.add("─" + right, FAINT), width, "─", FAINT)

    rows = [Line("│ ", FAINT).join(line.fit(width - 4)).add(" │", FAINT) for line in body]
    return [edge("╭", title, corner, "╮"), *rows, edge("╰", foot, None, "╯")]


def exactly(lines: list[Line], height: int) -> list[Line]:
    return lines[:height] + [Line() for _ in range(height - len(lines))]


def beside(*columns: list[Line]) -> list[Line]:
    return [Line().join(*row) for row in zip(*columns, strict=True)]


def bar(share: float, width: int, style: Style = BLUE) -> Line:
    """A gauge that looks empty only at 0, and full only at 1."""
    filled = min(max(round(share * width), share > 0), width - (share < 1))
    return Line("█" * filled, style).add("░" * (width - filled), FAINT)
