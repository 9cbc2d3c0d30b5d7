"""A live showing from start to finish: the full screen, and then what it leaves behind."""

from queuedemo.analysis.timeline import Timeline
from queuedemo.view.ending import ending_lines, takeaway_lines
from queuedemo.view.frame import Overlay
from queuedemo.view.game import Game
from queuedemo.view.lines import Line
from queuedemo.view.output import Output
from queuedemo.view.player import Controls, Player
from queuedemo.view.terminal import present


def play_live(timeline: Timeline, label: str, speed: float, paused: bool, output: Output) -> None:
    # A schedule that cannot be followed is reported before the screen is taken over.
    while timeline.steps < len(timeline.run.script.moves) and not timeline.run.outcome:
        timeline.work()
    player = Player(timeline, label, speed, paused)
    present(player, output)
    is_at_end = bool(timeline.run.outcome) and player.step == timeline.steps
    output.write(_last_picture(player, output, [] if is_at_end else None))
    if is_at_end:
        output.write(ending_lines(timeline.complete(), output.width))


def play_game(timeline: Timeline, output: Output) -> Game:
    game = Game(timeline)
    present(game, output)
    output.write([*_last_picture(game, output, []), game.result()])
    output.write(takeaway_lines(timeline, output.width) if game.is_won else [])
    return game


def _last_picture(controls: Controls, output: Output, message: list[Line] | None) -> list[Line]:
    assert output.console is not None
    width, height = output.console.size
    overlay = Overlay(message=message, is_keepsake=True)
    lines = controls.painter.frame(controls.step, width, max(12, height - 3), overlay)
    while not str(lines[-1]).strip():
        lines.pop()
    return lines
