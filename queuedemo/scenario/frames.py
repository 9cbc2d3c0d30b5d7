"""The code that a scenario's keys put round its own: a runner's loop, the closer, main's ending.

It is ordinary thread code, compiled like any other. BODY stands for the scenario's code. After a
`#` comes what the screen shows for a line, where that differs; a bare `#` hides the line.
"""

import ast
import re

from queuedemo.scenario.emitter import Source
from queuedemo.scenario.model import Code, RunnerSpec, Scenario


def main_frame(scenario: Scenario, add_stop: bool) -> list[str]:
    lines, shown = ["BODY"], "    " if scenario.close_session else ""
    lines[0] += f"  #{shown}BODY"
    if add_stop:
        lines = _finally(
            lines,
            f"coord.request_stop()  #{shown}coord.request_stop()",
            f"coord.join()  #{shown}coord.join(threads)",
        )
    if scenario.close_session:
        opening = "pass  #with tf.Session() as sess:"
        lines = [opening, *_finally(lines, "sess.close()  ## the with block ends: sess.close()")]
    return lines


def _finally(body: list[str], *ending: str) -> list[str]:
    return ["try:  #", *_indented(body), "finally:  #", *_indented(list(ending))]


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def worker_frame(scenario: Scenario, runner: RunnerSpec, can_run_out: bool) -> list[str]:
    loop = ["while not coord.should_stop():" if scenario.coordinator else "while True:"]
    if runner.epochs:
        loop.append("    count_epoch()")
    loop.append("    BODY")
    handlers = []
    if can_run_out:
        handlers += ["except OutOfRangeError:", "    if last_one_out():"]
        handlers += _indented(_indented(_quietly(f"{runner.queue}.close()", "        ")))
    if scenario.coordinator:
        handlers += ["except Exception as error:", "    coord.request_stop(error)"]
    return ["try:", *_indented(loop), *handlers] if handlers else loop


def closer_frame(runner: RunnerSpec) -> list[str]:
    return [
        "coord.wait_for_stop()",
        *_quietly(f"{runner.queue}.close(cancel_pending_enqueues=True)"),
    ]


def _quietly(call: str, indent: str = "") -> list[str]:
    """TensorFlow swallows any error from a runner's own close."""
    return ["try:  #", f"    {call}  #{indent}{call}", "except Exception:  #", "    pass  #"]


def assemble(
    frame: list[str], code: Code, body: list[ast.stmt], coordinator: bool
) -> tuple[Source, Source, tuple[str, ...]]:
    """The frame, the code inside it, and the listing that shows the two as one."""
    own_lines = code.text.split("\n")
    listing: list[str] = []
    frame_rows, own_rows = [], []
    for line in frame:
        compiled, is_marked, shown = line.partition("  #")
        shown = shown if is_marked else compiled
        frame_rows.append(len(listing) if shown else max(0, len(listing) - 1))
        if shown.strip() == "BODY":
            own_rows = list(range(len(listing), len(listing) + len(own_lines)))
            indent = shown.removesuffix("BODY")
            listing += [indent + _show_coord(own, coordinator) for own in own_lines]
        elif shown:
            listing.append(shown)
    frame_source = Source(
        ast.parse("\n".join(frame)).body, [line.encode() for line in frame], frame_rows
    )
    own_source = Source(body, [line.encode(errors="replace") for line in own_lines], own_rows, code)
    return frame_source, own_source, tuple(listing)


def _show_coord(line: str, coordinator: bool) -> str:
    """Show whether runners are handed `coord`, which is what the `coordinator` key decides."""

    def spelled_out(call: re.Match[str]) -> str:
        arguments = [part.strip() for part in call[2].split(",") if part.strip()]
        arguments = [part for part in arguments if not re.fullmatch(r"(coord *= *)?coord", part)]
        if coordinator:
            arguments.insert(arguments[:1] == ["sess"], "coord=coord")
        if call[1] == "create_threads" and "start" not in call[2]:
            arguments.append("start=True")
        return f"{call[1]}({', '.join(arguments)})"

    return re.sub(r"\b(create_threads|start_queue_runners)\(([^()]*)\)", spelled_out, line)
