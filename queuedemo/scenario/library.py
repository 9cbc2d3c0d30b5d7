"""Finding a scenario: a built-in lesson by its name, or a file by its path."""

import os
from collections.abc import Collection
from pathlib import Path

from queuedemo.scenario import limits
from queuedemo.scenario.compiler import compile_scenario
from queuedemo.scenario.loader import read_scenario
from queuedemo.scenario.mistakes import BadInput, Mistake, Place, nearest, noting
from queuedemo.scenario.model import Scenario
from queuedemo.scenario.overrides import Overrides, apply_overrides
from queuedemo.scenario.program import Program

SUFFIXES = (".yaml", ".yml")


def lesson_folder() -> Path:
    """Inside the package once it is installed, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return (package if (package / "scenarios").is_dir() else package.parent) / "scenarios"


def course() -> dict[str, list[str]]:
    """The built-in lessons' names in teaching order, by chapter."""
    chapters: dict[str, list[str]] = {}
    for block in (lesson_folder() / "course.txt").read_text(encoding="utf-8").split("\n\n"):
        heading, *names = block.strip().split("\n")
        chapters[heading] = [name.strip() for name in names]
    return chapters


def lesson_names() -> list[str]:
    return [name for names in course().values() for name in names]


def locate(name: str) -> Path:
    if name in lesson_names():
        return lesson_folder() / f"{name}.yaml"
    for path in (name, *(name + suffix for suffix in SUFFIXES)):
        if os.path.exists(path) and not os.path.isdir(path):
            return Path(path)
    if os.path.isdir(name):
        raise Mistake(f"`{name}` is a folder", "Name a scenario file in it.")
    folder = Path(name).parent
    nearby = [str(path) for path in folder.glob("*.y*ml")] if os.path.isdir(folder) else []
    near = nearest(name, [*nearby, *lesson_names()])
    fix = f"Did you mean `{near}`?" if near else "`queuedemo list` shows the lessons."
    raise Mistake(f"there is no lesson or file `{name}`", fix)


def read_bytes(path: Path, most: int) -> bytes:
    """Up to one byte more than `most`, so that the caller can tell that there was too much."""
    try:
        with path.open("rb") as file:
            return file.read(most + 1)
    except OSError as error:
        raise Mistake(f"cannot read it: {error.strerror}", place=Place(str(path))) from None


def read(name: str, ignored: Collection[str] = ()) -> tuple[Scenario, list[Mistake]]:
    """A scenario whose code is not checked yet, and the mistakes in its keys."""
    path = locate(name)
    shown = path.name if name in lesson_names() else str(path)
    return read_scenario(name, shown, read_bytes(path, limits.FILE_BYTES), ignored)


def load(name: str, overrides: Overrides | None = None) -> tuple[Program, list[str]]:
    """A lesson or file, compiled, and notes on overrides that did nothing. Raises BadInput."""
    try:
        return build(*read(name), overrides)
    except Mistake as mistake:
        raise BadInput([mistake]) from None


def build(
    scenario: Scenario, mistakes: list[Mistake], overrides: Overrides | None = None
) -> tuple[Program, list[str]]:
    notes: list[str] = []
    with noting(mistakes):
        scenario, notes = apply_overrides(scenario, overrides or Overrides())
    return compile_scenario(scenario, mistakes), notes
