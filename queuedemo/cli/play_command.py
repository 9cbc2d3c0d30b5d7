import click

from queuedemo.analysis.run import Run
from queuedemo.analysis.timeline import Timeline
from queuedemo.cli import options
from queuedemo.scenario.mistakes import Mistake
from queuedemo.scenario.overrides import Overrides
from queuedemo.scenario.schedule import Schedule
from queuedemo.view.keyboard import can_type
from queuedemo.view.lines import BOLD, Line
from queuedemo.view.live import play_game
from queuedemo.view.output import Output


@click.command("play")
@options.scenario_argument
@options.override_options
@options.ascii_option
def command(scenario: str, overrides: Overrides, ascii_only: bool) -> None:
    """Be the scheduler, and reach a challenge's goal."""
    chosen, output = options.choose(scenario, overrides), Output(ascii_only=ascii_only)
    if not (output.can_animate and can_type()):
        fix = "Run it in one. In a script, `queuedemo run --schedule` picks the order."
        raise Mistake("`play` needs a terminal, to draw on and to read keys from", fix)
    game = play_game(Timeline(Run(chosen.program)), output)
    run = game.timeline.run
    played = Schedule(run.moves[: game.step], run.draws)
    output.write([Line(), Line(" Replay ", BOLD).add(chosen.replay(played))] if game.step else [])
