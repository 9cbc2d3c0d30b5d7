"""The arguments and options that several commands share, and the scenario that they choose."""

import functools
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click
from click.shell_completion import CompletionItem

from queuedemo.analysis.run import own_schedule
from queuedemo.scenario import library, limits
from queuedemo.scenario.mistakes import Mistake, Place
from queuedemo.scenario.model import Code
from queuedemo.scenario.overrides import Overrides, Setting
from queuedemo.scenario.program import Program
from queuedemo.scenario.schedule import Schedule, format_schedule, parse_schedule

Command = Callable[..., None]
_LONGEST_INLINE = 200  # characters of a schedule in a command
_SCHEDULE_BYTES = 50_000_000


def complete_scenario(
    ctx: click.Context, param: click.Parameter, start: str
) -> list[CompletionItem]:
    lessons = [name for name in library.lesson_names() if name.startswith(start)]
    return [CompletionItem(name) for name in lessons] or [CompletionItem(start, type="file")]


class Settings(click.ParamType):  # type: ignore[type-arg]
    """`N` or `NAME=N`; for a sweep, `1,2,4` or `NAME=1,2,4`."""

    def __init__(self, low: int, high: int, several: bool = False) -> None:
        self.numbers = click.IntRange(low, high)
        self.several = several
        self.name = "[NAME=]N,N,..." if several else "[NAME=]N"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        name, _, numbers = value.rpartition("=")
        texts = numbers.replace("，", ",").strip(",").split(",") if self.several else [numbers]
        settings = [Setting(self.numbers(text, param, ctx), name) for text in texts]
        # Unbounded, which is written as a negative capacity, is the most room of all.
        in_order = sorted(set(settings), key=lambda setting: (setting.value < 0, setting.value))
        return in_order if self.several else settings[0]


CAPACITY = -limits.CAPACITY, limits.CAPACITY
THREADS = 1, limits.THREADS


def quoted(words: list[str]) -> str:
    """A command as the user's shell wants it typed."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(f'"{word}"' if set(word) & set(" ()") or not word else word for word in words)


class Chosen(NamedTuple):
    """A scenario as the command line gave it."""

    name: str
    program: Program

    def replay(
        self, how: Schedule | int | None, seed: int = 0, max_steps: int | None = None
    ) -> str:
        """The `run` command for a schedule or a seed. None: the scenario's own schedule."""
        words = ["queuedemo", "run", self.name]
        words += [word for change in self.program.scenario.changes for word in change.split(" ")]
        if isinstance(how, Schedule) and not (how.moves or how.draws):
            how = seed
        if isinstance(how, Schedule):
            words += ["--schedule", self._schedule_argument(how)]
        if isinstance(how, int) or seed:
            words += ["--seed", str(how if isinstance(how, int) else seed)]
        if max_steps:
            words += ["--max-steps", str(max_steps)]
        return quoted(words)

    def _schedule_argument(self, schedule: Schedule) -> str:
        text = format_schedule(schedule, self.program)
        if len(text) <= _LONGEST_INLINE:
            return text
        from hashlib import sha256

        # Named after its content, so that it never replaces another.
        name = f"{Path(self.name).stem}-{sha256(text.encode()).hexdigest()[:8]}.schedule"
        path = Path(click.get_app_dir("queuedemo"), name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n", encoding="utf-8")
        except OSError:
            return text
        return str(path)


def switch_options(command: Command) -> Command:
    command = click.option(
        "--close-session/--no-close-session",
        default=None,
        help="Put main inside `with tf.Session()`, or not.",
    )(command)
    return click.option(
        "--coordinator/--no-coordinator", default=None, help="Hand the runners `coord`, or not."
    )(command)


def override_options(command: Command) -> Command:
    """Gives the command one `overrides` in place of four options."""

    @click.option(
        "--capacity", type=Settings(*CAPACITY), multiple=True, help="Of every queue, or of one."
    )
    @click.option(
        "--threads",
        type=Settings(*THREADS),
        multiple=True,
        help="For each op of every runner, or for one runner or thread.",
    )
    @switch_options
    @functools.wraps(command)
    def with_overrides(**options: Any) -> None:
        overrides = Overrides(*(options.pop(name) for name in Overrides._fields))
        command(overrides=overrides, **options)

    return with_overrides


scenario_argument = click.argument("scenario", shell_complete=complete_scenario)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
ascii_option = click.option("--ascii", "ascii_only", is_flag=True, help="Draw with ASCII only.")


def choose(name: str, overrides: Overrides) -> Chosen:
    program, notes = library.load(name, overrides)
    for note in notes:
        click.echo(f"note: {note}", err=True)
    return Chosen(name, program)


def interleaving_options(command: Command) -> Command:
    command = click.option(
        "--max-steps",
        type=click.IntRange(1, limits.SCHEDULE_STEPS),
        metavar="N",
        help="Stop after this many steps.  [default: 1000000]",
    )(command)
    command = click.option(
        "--schedule", metavar="TEXT_OR_FILE", help="Replay this order, such as 'main qr-1:10'."
    )(command)
    return click.option(
        "--seed", type=click.IntRange(min=0), metavar="N", help="Play another interleaving."
    )(command)


def interleaving(program: Program, seed: int | None, typed: str | None) -> tuple[Schedule, str]:
    """The schedule to start from, and what to call this interleaving on screen."""
    if typed is not None:
        return parse_schedule(
            _schedule_code(typed), program
        ), f"your schedule, then seed {seed or 0}"
    if seed is None and program.scenario.schedule:
        return own_schedule(program), "stored schedule"
    return Schedule(), f"seed {seed or 0}"


def _schedule_code(typed: str) -> Code:
    file, text = "--schedule", typed
    if os.path.isfile(typed):
        file, data = typed, library.read_bytes(Path(typed), _SCHEDULE_BYTES)
        if len(data) > _SCHEDULE_BYTES:
            raise Mistake(
                f"a schedule may have at most {_SCHEDULE_BYTES:,} bytes", place=Place(file)
            )
        from json import detect_encoding  # PowerShell's > writes UTF-16

        text = data.decode(detect_encoding(data), errors="replace")
    elif typed.endswith((".schedule", ".txt")) or "/" in typed or "\\" in typed:
        raise Mistake(f"there is no schedule file `{typed}`")
    lines = enumerate(text.split("\n"), start=1)
    return Code(text, tuple(Place(file, number, 0, line.rstrip()) for number, line in lines))
