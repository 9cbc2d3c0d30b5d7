from pathlib import Path

import click

from queuedemo.cli import files, options
from queuedemo.scenario import library, limits
from queuedemo.scenario.document import read_document
from queuedemo.scenario.overrides import Overrides
from queuedemo.view.lines import Line
from queuedemo.view.output import Output

_ADVICE = """\
# A copy to edit. Watch it with `queuedemo run FILE`, and test it with `queuedemo check FILE`.
# `queuedemo new OTHER.yaml` writes a scenario that explains every key.
"""
_SCHEDULE_ADVICE = """\
# Its `schedule` fits the code as it is now: delete that key when you change what threads do.
"""


@click.command("new")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--from",
    "source",
    metavar="SCENARIO",
    shell_complete=options.complete_scenario,
    help="Start from this lesson or file.",
)
def command(file: Path, source: str | None) -> None:
    """Write a commented scenario to edit."""
    files.check_free(file, "Choose another name: `new` never replaces a file.")
    if source is None:
        text = Path(__file__).with_name("template.yaml").read_text(encoding="utf-8")
    else:
        scenario = options.choose(source, Overrides()).program.scenario
        data = library.read_bytes(library.locate(source), limits.FILE_BYTES)
        lines = read_document(source, data).document.lines
        text = _ADVICE + _SCHEDULE_ADVICE * bool(scenario.schedule) + "\n".join(lines)
    files.write_whole(file, text)
    watch = options.quoted(["queuedemo", "run", str(file)])
    Output().write([Line(f"Wrote {file}. Watch it with: {watch}")])
