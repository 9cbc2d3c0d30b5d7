"""A finished run's ending, as lines: the verdict, the cause, and what else was tried."""

from collections import Counter

from queuedemo.analysis.endings import Explanation, explain
from queuedemo.analysis.run import Run
from queuedemo.analysis.timeline import Timeline
from queuedemo.engine.state import WARNED
from queuedemo.view.lines import (
    BOLD,
    FAINT,
    GREEN,
    ORANGE,
    PLAIN,
    RED,
    Line,
    Style,
    paragraph,
    width_of,
)
from queuedemo.view.time_pane import time_lines

OUTCOME_STYLES = {"clean": GREEN, "error": RED, "hang": ORANGE, "unfinished": ORANGE}
_MOST_LISTED = 6


def badge(outcome: str) -> Line:
    return Line(f" {outcome.upper()} ", OUTCOME_STYLES[outcome].lit).add(" ")


def labelled(label: str, text: str, width: int | None, style: Style = PLAIN) -> list[Line]:
    return paragraph(text, width, style, Line(f" {label:<6} ", BOLD))


def _some(items: list[list[Line]]) -> list[Line]:
    lines = [line for item in items[:_MOST_LISTED] for line in item]
    more = len(items) - _MOST_LISTED
    return lines + ([Line(f"   and {more:,} more", FAINT)] if more > 0 else [])


def explanation_lines(explanation: Explanation, width: int | None) -> list[Line]:
    lines = _some([paragraph(error[:500], width, RED, Line("   ")) for error in explanation.errors])
    if explanation.situation:
        lines += paragraph(explanation.situation, width, lead=Line(" "))
    indent = min(24, max((width_of(names) for names, _ in explanation.threads), default=0))
    lines += _some(
        [
            paragraph(fate, width, lead=Line(f"   {names}", BOLD).pad(indent + 3).add("  "))
            for names, fate in explanation.threads
        ]
    )
    if cause := explanation.cause:
        lines += labelled("Cause", cause.text, width) + labelled("Fix", cause.fix, width)
    return lines


def verdict_lines(run: Run, width: int | None) -> list[Line]:
    explanation = explain(run)
    return paragraph(explanation.headline, width, BOLD, badge(run.outcome)) + explanation_lines(
        explanation, width
    )


def remark_lines(run: Run, width: int | None) -> list[Line]:
    remarks = Counter(
        ("WARNING" if event.kind is WARNED else "Note", event.value) for _, event in run.remarks
    )
    return _some(
        [
            paragraph(
                text + (f" (x{count})" if count > 1 else ""),
                width,
                ORANGE,
                Line(f" {label}: ", ORANGE.strong),
            )
            for (label, text), count in remarks.items()
        ]
    )


def what_if_lines(timeline: Timeline, width: int | None, only_news: bool = False) -> list[Line]:
    """`only_news` leaves out the options that lead to the same outcome."""
    lines, usual = [], _in_short(timeline.run)
    indent = max((len(option) for option, _ in timeline.what_ifs), default=0)
    for option, run in timeline.what_ifs:
        lead = Line(f"  {option:<{indent}} ")
        lead.add(f"{run.outcome:<5}", OUTCOME_STYLES[run.outcome].strong).add(" ")
        if not only_news or run.outcome != timeline.run.outcome:
            text = _in_short(run)
            lines += paragraph("no change" if text == usual else text, width, lead=lead)
    heading = Line(" What if", BOLD).add(
        " (each was run, in the same order as far as it could go)", FAINT
    )
    return [heading, *lines] if lines else []


def _in_short(run: Run) -> str:
    explanation = explain(run)
    if run.outcome == "error":
        first = run.state.deaths[0][1]
        count = sum(error.message == first.message for _, error in run.state.deaths)
        text = explanation.errors[0].removesuffix(
            f" ({first.name} in {run.state.name(run.state.deaths[0][0])})"
        )
        return text[:200].removesuffix(".") + (f" (x{count})" if count > 1 else "")
    if run.outcome == "hang" and explanation.cause:
        return explanation.cause.text
    return explanation.headline.removeprefix("The program exits: ")


def ending_lines(timeline: Timeline, width: int | None) -> list[Line]:
    """All that follows the last picture."""
    run = timeline.run
    lines = remark_lines(run, width) + verdict_lines(run, width)
    lines += [
        Line(" ").join(line).cut(width or 200)
        for line in time_lines(timeline, run.steps, (width or 80) - 1)
    ]
    lines += what_if_lines(timeline, width)
    return lines + takeaway_lines(timeline, width)


def takeaway_lines(timeline: Timeline, width: int | None) -> list[Line]:
    scenario = timeline.program.scenario
    if not scenario.takeaway:
        return []
    # The text was written for the scenario as it stands in its file.
    heading = Line(" Takeaway", BOLD).add(
        f" (without {' '.join(scenario.changes)})" if scenario.changes else "", FAINT
    )
    return [Line(), heading, *paragraph(scenario.takeaway, width, lead=Line("   "))]
