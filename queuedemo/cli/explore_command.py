import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from queuedemo.analysis import explore
from queuedemo.analysis.outputs import Outputs, find_outputs
from queuedemo.analysis.search import Progress
from queuedemo.cli import options
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.overrides import Overrides
from queuedemo.scenario.program import Program
from queuedemo.scenario.schedule import Schedule, format_schedule


@click.command("explore")
@options.scenario_argument
@options.override_options
@click.option("--prints", metavar="LINE,LINE,...", help="Ask whether the output can begin so.")
@click.option(
    "--max-states",
    type=click.IntRange(min=1),
    metavar="N",
    default=explore.MAX_STATES,
    show_default=True,
    help="Stop after this many states.",
)
@options.json_option
def command(
    scenario: str, overrides: Overrides, prints: str | None, max_states: int, as_json: bool
) -> None:
    """Search every interleaving: can it ever hang?"""
    chosen = options.choose(scenario, overrides)
    if prints is None:
        was_interrupted = _outcomes(chosen, max_states, as_json)
    else:
        was_interrupted = _prints(chosen, prints, max_states, as_json)
    if was_interrupted:
        raise KeyboardInterrupt


@contextmanager
def _progress() -> Iterator[Progress | None]:
    """A count that rewrites its own line on a terminal, once a search has gone on a while."""
    shown = [""]

    def show(states: int) -> None:
        if states > 30_000:
            shown[0] = f"searching: {states:,} states so far (Ctrl-C stops)"
            click.echo(f"\r{shown[0]}", err=True, nl=False)

    try:
        yield show if sys.stderr.isatty() else None
    finally:
        if shown[0]:
            click.echo("\r" + " " * (len(shown[0]) + 2) + "\r", err=True, nl=False)


def _witnesses(program: Program, outcomes: dict[str, Schedule]) -> dict[str, object]:
    return {name: {"schedule": format_schedule(way, program)} for name, way in outcomes.items()}


def _outcomes(chosen: options.Chosen, max_states: int, as_json: bool) -> bool:
    program = chosen.program
    with _progress() as progress:
        verdict = explore.with_samples(
            program, explore.find_outcomes(program, max_states, progress)
        )
        slow = explore.if_threads_are_slow(program, verdict, max_states, progress)
    was_interrupted = verdict.interrupted or slow.interrupted

    def outputs_if_wanted() -> Outputs:
        if was_interrupted:
            return Outputs([], more=False, complete=False)
        return find_outputs(program, exhaustive=not verdict.cut_short)

    if not as_json:
        from queuedemo.view import verdicts
        from queuedemo.view.output import Output

        output = Output()
        output.write(verdicts.verdict_lines(program, verdict, slow, chosen.replay, output.width))
        output.write(verdicts.output_lines(program, outputs_if_wanted(), chosen.replay))
        return was_interrupted
    outputs = outputs_if_wanted()
    result = {
        "complete": not verdict.cut_short,
        "states": verdict.states,
        "outcomes": _witnesses(program, verdict.outcomes),
        "if_threads_are_slow": _witnesses(program, slow.outcomes),
        "slow_complete": not (verdict.cut_short or slow.cut_short),
        "outputs": [
            {"printed": found.printed, "schedule": format_schedule(found.schedule, program)}
            for found in outputs.found
        ],
        "more_outputs": outputs.more,
        "outputs_complete": outputs.complete,
        "stopped": verdict.cut_short or None,
    }
    click.echo(json.dumps(result))
    return was_interrupted


def _prints(chosen: options.Chosen, typed: str, max_states: int, as_json: bool) -> bool:
    import csv

    from queuedemo.analysis.prints import find_prints

    program = chosen.program
    wanted = [line for row in csv.reader(typed.splitlines(), skipinitialspace=True) for line in row]
    with _progress() as progress:
        answer, slow = find_prints(program, wanted, max_states, progress), None
        if answer.possible is False and program.has(Touch.SLEEP):
            slow = find_prints(
                program, wanted, min(max_states, explore.SLOW_STATES), progress, slow=True
            )
    if as_json:
        result = {
            "complete": not answer.cut_short,
            "states": answer.states,
            "possible": answer.possible,
            "schedule": None
            if answer.schedule is None
            else format_schedule(answer.schedule, program),
            "if_threads_are_slow": {"schedule": format_schedule(slow.schedule, program)}
            if slow and slow.schedule
            else {},
            "stopped": answer.cut_short or None,
        }
        click.echo(json.dumps(result))
    else:
        from queuedemo.view.output import Output
        from queuedemo.view.verdicts import prints_lines

        output = Output()
        output.write(prints_lines(wanted, answer, slow, chosen.replay, output.width))
    return answer.interrupted or bool(slow and slow.interrupted)
