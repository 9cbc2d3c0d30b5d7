"""Writing a file that the user named: never over another unasked, and never half of it."""

import os
from pathlib import Path

from queuedemo.scenario.mistakes import Mistake


def check_free(path: Path, advice: str) -> None:
    if os.path.lexists(path):
        raise Mistake(f"`{path}` exists already", advice)


def write_whole(path: Path, text: str) -> None:
    draft = path.with_name(f".queuedemo-{os.getpid()}.part")
    try:
        try:
            draft.write_text(text, encoding="utf-8")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Mistake(f"cannot write `{path}`: {error.strerror}") from None
