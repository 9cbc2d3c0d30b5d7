"""What is past a limit is refused at load, or stops the run, and says which limit it met."""

import math
import re
from pathlib import Path
from textwrap import indent

import pytest
from support import compiled, deaths, ran

from queuedemo.engine.step import begin
from queuedemo.scenario import limits
from queuedemo.scenario.mistakes import BadInput, Mistake

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")  # numpy's would reach stderr

QUEUES = "queues:\n  q: {capacity: -1}\n  rows: {capacity: -1, kind: padding}\n"
BATCH = "q.enqueue_many(range(2000))\nbatch = q.dequeue_many(2000)\n"


def main(code):
    return f"{QUEUES}main: |\n{indent(code, '  ')}"


def numbered(line, count):
    return "".join(line.replace("#", str(number)) for number in range(count))


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)
)
FINALLY_BOMB = "".join(f"{' ' * n}try: pass\n{' ' * n}finally:\n" for n in range(30)) + " " * 30
REFUSED = {
    "file size": ("#" * 300_000, "256,000 bytes"),
    "nesting": ("main: " + "[" * 100, "20 deep"),
    "alias bomb": (ALIAS_BOMB, "aliases written out"),
    "alias of itself": ("main: &a [*a]", "aliases written out"),
    "long alias": (f"title: &a {'x' * 9000}\nintro: [{'*a, ' * 60}]", "aliases written out"),
    "threads": ("main: pass\nthreads: {t: {code: pass, count: 1000000}}", "1 to 1,000"),
    "threads in all": (
        "main: pass\nthreads:\n" + numbered("  t#: {code: pass, count: 600}\n", 2),
        "1,201 threads",
    ),
    "queues": ("main: pass\nqueues:\n" + numbered("  q#: {capacity: 1}\n", 101), "100 queues"),
    "capacity": ("main: pass\nqueues: {q: {capacity: 1e9}}", "to 1,000,000"),
    "components": (
        f"main: pass\nqueues: {{q: {{capacity: 1, dtype: [{'int, ' * 101}]}}}}",
        "100 components",
    ),
    "power": (main("x = 10**10**10"), "1,000 bits"),
    "literal": (main("x = 0x" + "f" * 5000), "1,000 bits"),
    "string": (main("x = 'a' * 10**10"), "1,000,000 numbers"),
    "range": (main("q.enqueue_many(range(10**12))"), "1,000,000 numbers"),
    "width": (main("print(f'{1:9999999999}')"), "below 1,000"),
    "many constants": (main("x = 'a' * 999999\n" * 100), "at one go"),
    "deep code": (main("x = " + "-" * 100 + "1"), "100 deep"),
    "very deep code": (main("x = " + "1+" * 20_000 + "1"), "100 deep"),
    "long code": (main("pass;" * 26_000), "25,000 statements"),
    "copied finally": (main(FINALLY_BOMB + "pass;" * 100), "25,000 statements"),
    "fields": (main(f"print(f'{'{1}' * 11_000}')"), "10,000 fields"),
    "code times threads": (
        f"main: pass\nthreads: {{t: {{count: 999, code: {'pass;' * 1100}}}}}",
        "all the threads together",
    ),
    "locals": (main(numbered("x# = 1\n", 600)), "500 local values"),
    "mistakes": (main(numbered("x#\n", 600)), "more than 50 mistakes"),
}


@pytest.mark.parametrize(("text", "words"), REFUSED.values(), ids=REFUSED)
def test_a_file_past_a_limit_is_refused(text, words):
    with pytest.raises((BadInput, Mistake), match=words):
        compiled(text)


STOPPED = {
    "list": ("x = [1]\nwhile True:\n    x = x + x", "1,000,000 numbers"),
    "string": ("x = 'a'\nwhile True:\n    x += x", "1,000,000 numbers"),
    "tuple": ("x = (1,)\nwhile True:\n    x += x", "1,000,000 numbers"),
    "number": ("x = 2\nwhile True:\n    x *= x", "1,000 bits"),
    "nesting": ("x = []\nwhile True:\n    x = [x]", "16 deep"),
    "step of a range": ("x = range(9)\nwhile True:\n    x = x[::1000]", "1,000 bits"),
    "queue": ("while True:\n    q.enqueue_many([1] * 50000)", "unbounded queue q"),
    "output": ("while True:\n    print('a' * 900000)", "printed more than"),
    "uncatchable": ("n = 10**9\ntry:\n    x = [0] * n\nexcept:\n    pass", "1,000,000 numbers"),
    "broadcast": (BATCH + "x = batch + [[1]] * 2000", "1,000,000 numbers"),
    "broadcast in a list": (BATCH + "x = [batch] == [[[1]] * 2000]", "1,000,000 numbers"),
    "broadcast in sorted": (BATCH + "x = sorted([batch, [[1]] * 2000])", "1,000,000 numbers"),
    "padding": (
        "rows.enqueue([1] * 9000)\nrows.enqueue_many([[1]] * 200)\nrows.dequeue_many(201)",
        "1,000,000 numbers",
    ),
    "computed width": ("n = 10**9\nprint('%*d' % (n, 1))", "below 1,000"),
}


@pytest.mark.parametrize(("code", "words"), STOPPED.values(), ids=STOPPED)
def test_what_grows_stops_the_run_at_its_limit(code, words):
    run = ran(main(code))
    assert run.outcome == "unfinished"
    assert words in run.stopped


def test_a_step_cannot_do_endless_work_on_values_within_the_limit():
    program = compiled(main("x = 'a' * 900000\n" + "y = x + 'b'\n" * 100))
    limits.allow_work()
    try:
        assert "at one go" in begin(program).limit
    finally:
        limits.allow_work(math.inf)


def test_values_within_the_limit_cannot_add_up_past_the_memory_limit(monkeypatch):
    program = compiled(main("n = 900000\nfor i in range(9):\n    x = 'a' * n"))
    monkeypatch.setattr(limits, "MEMORY_MB", 1)
    assert "memory limit" in ran(program).stopped


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("[1][5]", "IndexError"),
        ("(-8) ** 0.5", "ValueError"),
        ("print('%c' % 0xD800)", "ValueError"),
        ("print(f'{0xD800:c}')", "ValueError"),
        (BATCH + "batch[[0, 1]]", "TypeError"),
        (BATCH + "batch + (['a' * 1000] + [''] * 1999)", "TypeError"),
        (BATCH + "if batch: pass", "ValueError"),
    ],
)
def test_an_error_of_the_code_kills_only_its_thread(code, error):
    thread = f"threads:\n t:\n  code: |\n{indent(code, '   ')}"
    run = ran(f"{QUEUES}{thread}\nmain: t.start(); t.join(); print(1)")
    assert [death[:2] for death in deaths(run)] == [("t", error)]
    assert run.printed == ["1"]


def test_overflow_in_a_tensor_is_silent():
    run = ran(
        main("q.enqueue(1e300)\nx = q.dequeue()\nprint(x, x - x, max(x, 1e300), sum([x, -x]))")
    )
    assert run.printed == ["inf nan inf nan"]


def test_the_docs_state_every_limit():
    page = (Path(__file__).parents[1] / "docs" / "scenarios.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+) \|", page, re.MULTILINE)
    stated = {name: int(number.replace(",", "")) for name, number in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}


def test_one_step_cannot_do_work_without_end():
    run = ran("main: |\n n = 300000\n x = list(range(n))\n" + " y = sorted(x)\n" * 100)
    assert run.outcome == "unfinished"
    assert "at one go" in run.stopped


def test_constant_batches_count_towards_the_memory_limit(monkeypatch):
    program = compiled(
        "queues: {q: {capacity: -1}}\nmain: 'for i in range(300): q.enqueue_many([1] * 10000)'\n"
    )
    monkeypatch.setattr(limits, "MEMORY_MB", 0)
    monkeypatch.setattr(limits, "VALUE_SIZE", 20_000)
    assert "memory limit" in ran(program).stopped
