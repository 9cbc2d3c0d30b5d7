"""The full-screen loop. It gives the terminal back however it ends."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from rich.control import Control

from queuedemo.view.keyboard import Keyboard
from queuedemo.view.lines import Line
from queuedemo.view.output import Output

if sys.platform == "win32":
    _ENDS, _SUSPENDS, _RESIZES = [signal.SIGTERM], list[signal.Signals](), list[signal.Signals]()
else:
    _ENDS, _SUSPENDS, _RESIZES = (
        [signal.SIGTERM, signal.SIGQUIT],
        [signal.SIGTSTP],
        [signal.SIGWINCH],
    )


class Show(Protocol):
    is_over: bool
    is_stale: bool  # its picture has changed since it was last drawn

    def picture(self, width: int, height: int) -> list[Line]: ...

    def press(self, key: str) -> None: ...

    def tick(self, seconds: float) -> float | None:
        """Let time pass, and say how long it can wait for a key: None is for ever."""


def present(show: Show, output: Output) -> None:
    keyboard = Keyboard()
    while not show.is_over:
        with _signals() as suspensions, keyboard.listening(), _full_screen(output):
            _loop(show, output, keyboard, suspensions)
        # Ctrl-Z is acted on here, with the terminal given back. It returns after `fg`.
        for number in suspensions[:1]:
            os.kill(os.getpid(), number)


def _loop(show: Show, output: Output, keyboard: Keyboard, suspensions: list[int]) -> None:
    assert output.console is not None
    drawn: list[object] = []  # what is on each row now
    size, last = output.console.size, time.monotonic()
    while not (show.is_over or suspensions):
        if size != (size := output.console.size):
            drawn.clear()
        if show.is_stale or not drawn:
            _draw(show.picture(*size), drawn, output)
        elapsed, last = time.monotonic() - last, time.monotonic()
        wait = show.tick(elapsed)
        for key in keyboard.keys(0 if show.is_stale or show.is_over or suspensions else wait):
            show.press(key)
        if wait is None:  # a pause is not playing time
            last = time.monotonic()


def _draw(lines: list[Line], drawn: list[object], output: Output) -> None:
    """Rewrite only the rows that differ, all in one write, so that nothing flickers."""
    assert output.console is not None
    before = list(drawn)
    drawn[:] = [line.spans for line in lines]
    with output.console:
        for row, line in enumerate(lines):
            if row >= len(before) or before[row] != line.spans:
                output.console.control(Control.move_to(0, row))
                output.write([line], end="")


@contextmanager
def _full_screen(output: Output) -> Iterator[None]:
    assert output.console is not None
    try:
        output.console.set_alt_screen(True)
        output.console.show_cursor(False)
        yield
    finally:
        output.console.show_cursor(True)
        output.console.set_alt_screen(False)


@contextmanager
def _signals() -> Iterator[list[int]]:
    """Gives a list that Ctrl-Z adds to. A handler cannot draw: it may interrupt a frame."""
    suspensions: list[int] = []

    def handle(number: int, _: object) -> None:
        if number in _ENDS:
            sys.exit(128 + number)  # through every `finally`
        if number in _SUSPENDS:
            suspensions.append(number)

    previous = {number: signal.signal(number, handle) for number in _ENDS + _SUSPENDS + _RESIZES}
    try:
        yield suspensions
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
