"""Writing lines out: with colours to a terminal, and as plain text to anything else."""

import sys
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, TextIO

from queuedemo.view.lines import Line, Style, in_encoding

if TYPE_CHECKING:
    import rich.console
    import rich.style


class Output:
    def __init__(
        self, stream: TextIO | None = None, plain: bool = False, ascii_only: bool = False
    ) -> None:
        self.stream = stream or sys.stdout
        self.encoding = "ascii" if ascii_only else self.stream.encoding or "utf-8"
        self.console: rich.console.Console | None = None
        if not plain and self.stream.isatty():
            from rich.console import Console  # a third of the start-up, so only for a terminal

            self.console = Console(file=self.stream)

    @property
    def width(self) -> int | None:
        """None where nobody is watching, so that no line is ever broken for a script."""
        return min(self.console.width, 110) - 1 if self.console else None

    @property
    def can_animate(self) -> bool:
        return self.console is not None and not self.console.is_dumb_terminal

    def text(self, text: str) -> str:
        return text if self.encoding.lower().startswith("utf") else in_encoding(text, self.encoding)

    def write(self, lines: Iterable[Line], end: str = "\n") -> None:
        if not (lines := list(lines)):
            return
        if self.console is None:
            self.stream.write("\n".join(self.text(str(line)).rstrip() for line in lines) + end)
            self.stream.flush()
            return
        from rich.segment import Segment, Segments

        segments = []
        for line in lines:
            segments += [Segment(self.text(text), rich_style(style)) for text, style in line.spans]
            segments.append(Segment.line())
        segments[-1] = Segment(end)
        self.console.print(Segments(segments), end="", crop=False)


@cache
def rich_style(style: Style) -> "rich.style.Style":
    from rich.style import Style as RichStyle

    colour = None if style.colour is None else f"color({style.colour})"
    return RichStyle(color=colour, bold=style.bold or None, reverse=style.reverse or None)
