import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from queuedemo.analysis import checks
from queuedemo.analysis.explore import MAX_STATES
from queuedemo.cli import options
from queuedemo.scenario import library
from queuedemo.scenario.mistakes import BadInput, Mistake, Place
from queuedemo.scenario.model import Expectation
from queuedemo.scenario.overrides import Overrides
from queuedemo.view.lines import BOLD, FAINT, GREEN, ORANGE, RED, Line
from queuedemo.view.output import Output
from queuedemo.view.reports import mistake_lines

_STYLES = {"ok": GREEN, "mismatch": RED, "unproved": ORANGE, "invalid": RED}


@click.command("check")
@click.argument("scenarios", nargs=-1, required=True, shell_complete=options.complete_scenario)
@options.override_options
@click.option(
    "--against",
    metavar="SCENARIO",
    help="Use this one's `expect`, and ignore the others' `expect` and `schedule`.",
)
@click.option(
    "--max-states",
    type=click.IntRange(min=1),
    metavar="N",
    default=MAX_STATES,
    show_default=True,
    help="For each search.",
)
def command(
    scenarios: tuple[str, ...], overrides: Overrides, against: str | None, max_states: int
) -> None:
    """Validate files or folders, and compare them with `expect`."""
    standard, output, tally = _standard(against), Output(), Counter[str]()
    for name in (name for given in scenarios for name in _expanded(given)):
        try:
            status, detail, notes = _check(name, overrides, standard, max_states)
        except (BadInput, Mistake) as bad:
            status, detail = "invalid", ""
            notes = mistake_lines(bad.mistakes if isinstance(bad, BadInput) else [bad])
        tally[status] += 1
        head = (
            Line(f"{status:<9}", _STYLES[status].strong)
            .add(name, BOLD)
            .add(f": {detail}" if detail else "")
        )
        output.write([head, *(Line("    ").join(note) for note in notes)])
    if tally.total() > 1:
        output.write(
            [
                Line(),
                Line(
                    ", ".join(f"{tally[status]} {status}" for status in _STYLES if tally[status]),
                    BOLD,
                ),
            ]
        )
    click.get_current_context().exit(2 if tally["invalid"] else int(tally["ok"] < tally.total()))


def _standard(against: str | None) -> Expectation | None:
    if against is None:
        return None
    expect = library.load(against)[0].scenario.expect
    if expect is None or expect == Expectation():
        raise Mistake("it has no `expect` to check the others against", "Add one.", Place(against))
    return expect


def _expanded(name: str) -> Iterator[str]:
    """The scenario files in a folder and below it, or else the name itself."""
    found = []
    if os.path.isdir(name) and name not in library.lesson_names():
        for path in sorted(Path(name).rglob("*")):
            is_hidden = any(part.startswith(".") for part in path.relative_to(name).parts)
            if path.suffix.lower() in library.SUFFIXES and not is_hidden and path.is_file():
                found.append(str(path))
    yield from found or [name]


def _check(
    name: str, overrides: Overrides, standard: Expectation | None, max_states: int
) -> tuple[str, str, list[Line]]:
    ignored = ("expect", "schedule") if standard else ()
    program, notes = library.build(*library.read(name, ignored), overrides)
    report = checks.check(program, standard or program.scenario.expect, max_states)
    lines = [Line(f"note: {note}", FAINT) for note in notes]
    if report.witness is not None:
        lines.append(
            Line("Watch  ", BOLD).add(options.Chosen(name, program).replay(report.witness))
        )
    return report.status, report.detail, lines
