"""The command group. Each command's module is imported only when it is called."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from queuedemo import __version__
from queuedemo.scenario.mistakes import BadInput, Mistake, suggest

_COMMANDS = ("list", "run", "play", "explore", "sweep", "export", "new", "check")
BAD_INPUT, INTERRUPTED = 2, 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            if not ctx.resilient_parsing:
                ctx.fail(f"No such command {cmd_name!r}. {suggest(cmd_name, _COMMANDS)}")
            return None
        command: click.Command = import_module(f"queuedemo.cli.{cmd_name}_command").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (BadInput, Mistake) as bad:
            from queuedemo.view.output import Output
            from queuedemo.view.reports import mistake_lines

            mistakes = bad.mistakes if isinstance(bad, BadInput) else [bad]
            Output(sys.stderr).write(mistake_lines(mistakes))
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            # The reader has all that it wants. Python would complain when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="queuedemo")
def queuedemo() -> None:
    """Watch TensorFlow 1's queues, QueueRunner and Coordinator, one step at a time.

    Start with `queuedemo run fifo-basic`, then `queuedemo run runner-no-coord`.
    """
