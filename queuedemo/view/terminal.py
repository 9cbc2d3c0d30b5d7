"""The full-screen loop. It gives the terminal back however it ends."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Protocol

from rich.control import Control

from queuedemo.view.keyboard import Keyboard
from queuedemo.view.lines import Line
from queuedemo.view.output import Output


class Show(Protocol):
    is_over: bool
    is_stale: bool  # its picture has changed since it was last drawn

    def picture(self, width: int, height: int) -> list[Line]: ...

    def press(self, key: str) -> None: ...

    def tick(self, seconds: float) -> float | None:
        """Let time pass, and say how long it can wait for a key: None is for ever."""


def present(show: Show, output: Output) -> None:
    console, keyboard = output.console, Keyboard()
    assert console is not None
    drawn: list[object] = []  # what is on each row now

    def enter() -> None:
        keyboard.enter()
        console.set_alt_screen(True)
        console.show_cursor(False)
        drawn.clear()

    def leave() -> None:
        console.show_cursor(True)
        console.set_alt_screen(False)
        keyboard.leave()

    with keyboard.listening(), _signals(enter, leave):
        try:
            enter()
            size, last = console.size, time.monotonic()
            while not show.is_over:
                if size != (size := console.size):
                    drawn.clear()
                if show.is_stale or not drawn:
                    _draw(show.picture(*size), drawn, output)
                # Time spent suspended, or waiting while paused, is not playing time.
                elapsed, last = min(0.5, time.monotonic() - last), time.monotonic()
                wait = show.tick(elapsed)
                keys = keyboard.keys(0 if show.is_stale or show.is_over else wait)
                last = time.monotonic() if wait is None else last
                for key in keys:
                    show.press(key)
        finally:
            leave()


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
def _signals(enter: Callable[[], None], leave: Callable[[], None]) -> Iterator[None]:
    def terminate(number: int, _: FrameType | None) -> None:
        sys.exit(128 + number)  # through every `finally`

    handlers: dict[int, Callable[[int, FrameType | None], None]] = {signal.SIGTERM: terminate}
    if sys.platform != "win32":

        def suspend(number: int, _: FrameType | None) -> None:
            leave()
            signal.signal(number, signal.SIG_DFL)
            os.kill(os.getpid(), number)  # this returns after `fg`
            signal.signal(number, suspend)
            enter()

        handlers |= {
            signal.SIGTSTP: suspend,
            signal.SIGQUIT: terminate,
            signal.SIGWINCH: lambda *_: None,
        }
    previous = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
