import re
from pathlib import Path

import click

from queuedemo.analysis.run import Run
from queuedemo.analysis.timeline import Timeline
from queuedemo.cli import files, options
from queuedemo.scenario.mistakes import Mistake
from queuedemo.scenario.overrides import Overrides
from queuedemo.view.frame import SMALLEST, Overlay, Painter
from queuedemo.view.lines import Line
from queuedemo.view.output import Output
from queuedemo.view.pictures import to_html, to_svg

_LARGEST = 200, 60


@click.command("export")
@options.scenario_argument
@click.option(
    "-o",
    "--output",
    "path",
    type=click.Path(path_type=Path),
    required=True,
    metavar="FILE",
    help="A .html, .svg or .py file.",
)
@options.override_options
@options.interleaving_options
@click.option(
    "--at",
    type=click.IntRange(min=0),
    metavar="STEP",
    help="The step that an .svg shows.  [default: the end]",
)
@click.option(
    "--size", default="80x24", show_default=True, metavar="COLSxROWS", help="Of the frames."
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def command(
    scenario: str,
    path: Path,
    overrides: Overrides,
    seed: int | None,
    schedule: str | None,
    max_steps: int | None,
    at: int | None,
    size: str,
    force: bool,
) -> None:
    """Write a page for slides, a picture, or a real TensorFlow program."""
    kind = path.suffix.lower()
    if kind not in (".html", ".htm", ".svg", ".py"):
        raise Mistake(
            f"cannot tell what to write to `{path}`", "End its name in .html, .svg or .py."
        )
    if at is not None and kind != ".svg":
        raise Mistake("--at picks the one step of a picture", "Leave it out, or write an .svg.")
    if not force:
        files.check_free(path, "Add --force to replace it.")
    program = options.choose(scenario, overrides).program
    if kind == ".py":
        from queuedemo.view.tensorflow_script import to_tensorflow

        if seed is not None or schedule is not None:
            click.echo("note: on real TensorFlow the operating system picks the order.", err=True)
        text = to_tensorflow(program)
    else:
        script, label = options.interleaving(program, seed, schedule)
        painter = Painter(Timeline(Run(program, script, seed or 0, max_steps)).complete(), label)
        text = (
            _picture(painter, at, *_size(size))
            if kind == ".svg"
            else to_html(painter, *_size(size))
        )
    files.write_whole(path, text)
    Output().write([Line(f"Wrote {path}")])


def _size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,4})[x×]([0-9]{1,4})", text.lower())
    width, height = map(int, found.groups()) if found else (0, 0)
    if not (SMALLEST[0] <= width <= _LARGEST[0] and SMALLEST[1] <= height <= _LARGEST[1]):
        raise Mistake("--size is from {}x{} to {}x{}".format(*SMALLEST, *_LARGEST))
    return width, height


def _picture(painter: Painter, at: int | None, width: int, height: int) -> str:
    last, scenario = painter.timeline.steps, painter.program.scenario
    if at is not None and at > last:
        raise Mistake(
            f"there is no step {at:,}: the run has {last:,}", f"Give --at from 0 to {last}."
        )
    lines = painter.frame(last if at is None else at, width, height, Overlay())
    return to_svg(lines, scenario.title or scenario.name)
