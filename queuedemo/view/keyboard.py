"""Reading keys as they are pressed, with a timeout, on POSIX and on Windows."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

_NAMES = {
    "\r": "enter",
    "\n": "enter",
    "\t": "tab",
    " ": "space",
    "\x7f": "backspace",
    "\b": "backspace",
    "\x1b": "escape",
    "[A": "up",
    "[B": "down",
    "[C": "right",
    "[D": "left",
    "[H": "home",
    "[F": "end",
    "[Z": "backtab",
    "[1~": "home",
    "[7~": "home",
    "[4~": "end",
    "[8~": "end",
    "[5~": "pageup",
    "[6~": "pagedown",
}
_WINDOWS_NAMES = dict(
    zip(
        "HPMKGOIQ",
        ("up", "down", "right", "left", "home", "end", "pageup", "pagedown"),
        strict=True,
    )
)
_KEY = re.compile(r"\x1b(?:\[|O)([0-9;]*[A-Za-z~])|(.)", re.DOTALL)


def can_type() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def key_names(typed: str) -> list[str]:
    return [
        _NAMES.get(f"[{code}", "") if code else _NAMES.get(single, single)
        for code, single in _KEY.findall(typed)
    ]


if sys.platform == "win32":
    import msvcrt

    class Keyboard:
        @contextmanager
        def listening(self) -> Iterator[None]:
            yield

        def keys(self, timeout: float | None) -> list[str]:
            # Windows has no signal for a resize, so even a paused view looks up now and then.
            deadline = time.monotonic() + (0.5 if timeout is None else timeout)
            while not msvcrt.kbhit():
                if time.monotonic() >= deadline:
                    return []
                time.sleep(0.01)
            if (character := msvcrt.getwch()) in "\0\xe0":
                return [_WINDOWS_NAMES.get(msvcrt.getwch(), "")]
            return ["q"] if character == "\x03" else key_names(character)

else:
    import select
    import signal
    import termios
    import tty

    class Keyboard:
        def __init__(self) -> None:
            self.inputs = [sys.stdin.fileno()] if can_type() else []

        @contextmanager
        def listening(self) -> Iterator[None]:
            """Keys arrive unechoed, and any signal ends a wait for them, such as a resize."""
            saved = {fd: termios.tcgetattr(fd) for fd in self.inputs}
            self.alarm, bell = os.pipe()
            os.set_blocking(bell, False)
            previous = signal.set_wakeup_fd(bell, warn_on_full_buffer=False)
            try:
                for fd in self.inputs:
                    tty.setcbreak(fd, termios.TCSANOW)
                yield
            finally:
                for fd, settings in saved.items():
                    termios.tcsetattr(fd, termios.TCSAFLUSH, settings)
                signal.set_wakeup_fd(previous)
                os.close(bell)
                os.close(self.alarm)

        def keys(self, timeout: float | None) -> list[str]:
            names = []
            for fd in select.select([*self.inputs, self.alarm], [], [], timeout)[0]:
                typed = os.read(fd, 4096)
                if fd != self.alarm:
                    names += key_names(typed.decode(errors="ignore")) if typed else ["q"]
            return names
