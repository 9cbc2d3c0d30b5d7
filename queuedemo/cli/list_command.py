import click

from queuedemo.scenario import library
from queuedemo.view.output import Output
from queuedemo.view.reports import course_lines


@click.command("list")
def command() -> None:
    """List the lessons and challenges in teaching order."""
    chapters = {
        heading: [(name, library.read(name)[0].title) for name in names]
        for heading, names in library.course().items()
    }
    Output().write(course_lines(chapters))
