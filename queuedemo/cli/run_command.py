import json
import math

import click

from queuedemo.analysis.run import Run
from queuedemo.analysis.waits import detail_of, status_of
from queuedemo.cli import options
from queuedemo.scenario.overrides import Overrides
from queuedemo.scenario.schedule import format_schedule
from queuedemo.scenario.values import TICKS_PER_SECOND


@click.command("run")
@options.scenario_argument
@options.override_options
@options.interleaving_options
@click.option("--real-threads", is_flag=True, help="Let the operating system pick the order.")
@click.option("--step", "paused", is_flag=True, help="Start paused.")
@click.option(
    "--speed",
    type=click.FloatRange(0.01, 1000),
    default=1.0,
    metavar="X",
    help="Play X times as fast.",
)
@click.option("--plain", is_flag=True, help="Print a transcript at once.")
@options.json_option
@options.ascii_option
def command(
    scenario: str,
    overrides: Overrides,
    seed: int | None,
    schedule: str | None,
    max_steps: int | None,
    real_threads: bool,
    paused: bool,
    speed: float,
    plain: bool,
    as_json: bool,
    ascii_only: bool,
) -> None:
    """Replay a lesson or a scenario file."""
    if real_threads and schedule is not None:
        raise click.UsageError("--real-threads and --schedule both pick the order: give one.")
    if math.isnan(speed):
        raise click.BadParameter("nan is not a speed.", param_hint="--speed")
    chosen = options.choose(scenario, overrides)
    script, label = options.interleaving(chosen.program, seed, schedule)
    if real_threads:
        from queuedemo.analysis.real_threads import run_on_real_threads

        recorded = run_on_real_threads(Run(chosen.program, None, seed or 0, max_steps))
        script, label = recorded.schedule, "real threads"
    run = Run(chosen.program, script, seed or 0, max_steps)
    if as_json:
        click.echo(json.dumps(_as_json(run.finish())))
        return

    from queuedemo.analysis.timeline import Timeline
    from queuedemo.view.lines import BOLD, Line
    from queuedemo.view.output import Output

    timeline, output = Timeline(run), Output(plain=plain, ascii_only=ascii_only)

    if output.can_animate:
        from queuedemo.view.keyboard import can_type
        from queuedemo.view.live import play_live

        play_live(timeline, label, speed, paused and can_type(), output)
    else:
        from queuedemo.view.transcript import transcript

        output.write(transcript(timeline.complete(), label))
    if output.can_animate or real_threads:
        is_own = seed is None and schedule is None and not real_threads and not timeline.is_branched
        how = None if is_own else timeline.run.script
        output.write([Line(), Line(" Replay ", BOLD).add(chosen.replay(how, run.seed, max_steps))])


def _as_json(run: Run) -> dict[str, object]:
    state = run.state
    return {
        "outcome": run.outcome,
        "printed": run.printed,
        "warnings": run.warnings,
        "notes": run.notes,
        "steps": run.steps,
        "time": state.now / TICKS_PER_SECOND,
        "errors": [
            {"thread": state.name(who), "type": error.name, "message": error.message}
            for who, error in state.deaths
        ],
        "threads": [
            {
                "name": state.name(who),
                "state": status_of(state, who),
                "detail": detail_of(state, who),
            }
            for who in range(len(state.threads))
        ],
        "stopped": run.stopped or None,
        "seed": run.seed,
        "schedule": format_schedule(run.schedule, run.program),
    }
