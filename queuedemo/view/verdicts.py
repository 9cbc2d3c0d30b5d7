"""What `explore` found, in words. It says "always" and "never" only after a complete search."""

from collections.abc import Callable

from queuedemo.analysis.endings import explain
from queuedemo.analysis.explore import Verdict
from queuedemo.analysis.outputs import Outputs
from queuedemo.analysis.phrases import plural
from queuedemo.analysis.run import Run
from queuedemo.analysis.search import Answer
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import Program
from queuedemo.scenario.schedule import Schedule
from queuedemo.view.ending import OUTCOME_STYLES, badge, explanation_lines
from queuedemo.view.lines import BOLD, FAINT, Line, clipped, paragraph

Replay = Callable[[Schedule | int], str]  # the command that replays a schedule, or a seed

_DOES = {
    "hang": "hangs",
    "error": "ends in an error",
    "unfinished": "prints for ever",
    "clean": "exits cleanly",
}
_CAN = {
    "hang": "hang",
    "error": "end in an error",
    "unfinished": "print for ever",
    "clean": "exit cleanly",
}


def _can(outcomes: dict[str, Schedule]) -> str:
    return ", and ".join(f"can {verb}" for outcome, verb in _CAN.items() if outcome in outcomes)


def _no_proof(reason: str) -> str:
    return f"This is not a proof: the search stopped because {reason}."


def headline(verdict: Verdict, slow: Verdict) -> str:
    if verdict.cut_short:
        found = f"It {_can(verdict.outcomes)}." if verdict.outcomes else "No ending was found."
        return f"{found} {_no_proof(verdict.cut_short)}"
    if len(verdict.outcomes) == 1:
        text = f"It always {_DOES[next(iter(verdict.outcomes))]}"
    else:
        text = f"It {_can(verdict.outcomes)}"
    if slow.outcomes:
        text += ", but only while a sleep outlasts another thread's work."
        return f"{text} If threads are slow it {_can(slow.outcomes)}."
    return text + ("." if len(verdict.outcomes) == 1 else ": the interleaving decides.")


def _watch(command: str) -> Line:
    return Line(" Watch  ", BOLD).add(command)


def verdict_lines(
    program: Program, verdict: Verdict, slow: Verdict, replay: Replay, width: int | None
) -> list[Line]:
    lines = paragraph(f"{program.scenario.name}: {headline(verdict, slow)}", width, BOLD)
    states = plural(verdict.states, "state")
    searched = (
        f"{states} searched."
        if verdict.cut_short
        else f"Every interleaving was searched, in {states}."
    )
    if (
        not verdict.cut_short
        and "hang" not in {*verdict.outcomes, *slow.outcomes}
        and not slow.cut_short
    ):
        searched += " It never hangs."
    if slow.cut_short:
        searched += f" Slow threads were tried for {slow.states:,} states only, "
        searched += "so it may still rely on a sleep."
    lines += paragraph(searched, width, FAINT)
    for is_slow, outcomes in enumerate((verdict.outcomes, slow.outcomes)):
        for outcome, schedule in outcomes.items():
            explanation = explain(Run(program, schedule).finish())
            summary = "If threads are slow: " * is_slow + explanation.headline
            lines += [
                Line(),
                *paragraph(summary, width, OUTCOME_STYLES[outcome].strong, badge(outcome)),
            ]
            lines += [*explanation_lines(explanation, width), _watch(replay(schedule))]
    return lines


def _lines(printed: tuple[str, ...] | list[str]) -> str:
    return clipped(" | ".join(printed[:50]), 76) if printed else "(nothing)"


def output_lines(program: Program, outputs: Outputs, replay: Replay) -> list[Line]:
    count = len(outputs.found)
    if count == 0:
        return []
    is_alone = len(program.threads) == 1
    if count == 1:
        always = "Its output is always"
        if not outputs.complete:
            always = "Only one output was found, in a search that was not complete"
        elif program.has(Touch.SLEEP) and not is_alone:
            always = "Unless threads are slow, its output is always"
        return [Line(), Line(f"{always}: ", BOLD).add(_lines(outputs.found[0].printed))]
    amount = f"more than {count}" if outputs.more else f"at least {count}"
    reason = "Chance" if is_alone else "A race, or chance" if program.is_random else "A race"
    heading = f"{reason}: it can print {count if outputs.complete else amount} different outputs."
    lines = [Line(), Line(heading, BOLD)]
    for output in outputs.found:
        command = replay(output.schedule if output.seed is None else output.seed)
        lines += [Line(f"  {_lines(output.printed)}"), Line(f"      {command}", FAINT)]
    return lines


def prints_lines(
    wanted: list[str], answer: Answer, slow: Answer | None, replay: Replay, width: int | None
) -> list[Line]:
    start, states = _lines(wanted), plural(answer.states, "state")
    if answer.schedule is not None:
        return [
            Line("Yes: the output can begin ", BOLD).add(start),
            _watch(replay(answer.schedule)),
        ]
    if answer.cut_short:
        text = f"Not found in {states}. {_no_proof(answer.cut_short)}"
        return paragraph(text, width, BOLD)
    if slow and slow.schedule is not None:
        text = "Only if threads are slow: a sleep that outlasts their work is all that prevents it."
        return [*paragraph(text, width, BOLD), _watch(replay(slow.schedule))]
    proof = Line(f"Every interleaving was searched, in {states}.", FAINT)
    return [Line("No: the output can never begin ", BOLD).add(start), proof]
