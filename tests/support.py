"""Shortcuts that the tests share."""

from textwrap import dedent

from queuedemo.analysis.run import Run
from queuedemo.scenario.library import build
from queuedemo.scenario.loader import read_scenario
from queuedemo.scenario.mistakes import Place
from queuedemo.scenario.model import Code
from queuedemo.scenario.schedule import parse_schedule


def compiled(text, overrides=None):
    scenario, mistakes = read_scenario("test", "test.yaml", dedent(text).encode())
    return build(scenario, mistakes, overrides)[0]


def ran(text, schedule="", seed=0, max_steps=None):
    """Run a scenario, given as text or as a program, to its outcome."""
    program = compiled(text) if isinstance(text, str) else text
    script = parse_schedule(Code(schedule, (Place("schedule"),)), program)
    return Run(program, script, seed, max_steps).finish()


def deaths(run):
    return [(run.state.name(who), error.name, error.message) for who, error in run.state.deaths]
