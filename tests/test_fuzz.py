"""Damaged files and senseless code: each is refused or runs, and none breaks the tool.

For a longer hunt, set FUZZ_SEEDS to a number or to a range such as 1000:5000.
"""

import json
import os
import re
from pathlib import Path
from random import Random
from textwrap import indent

import pytest
from support import ran

from queuedemo.analysis.explore import find_outcomes
from queuedemo.scenario.library import build
from queuedemo.scenario.loader import read_scenario
from queuedemo.scenario.mistakes import BadInput, Mistake

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")  # numpy's would reach stderr

SEEDS = range(*map(int, os.environ.get("FUZZ_SEEDS", "150").split(":")))
SAMPLES = [path.read_text() for path in sorted(Path(__file__).parent.glob("data/cases/*.yaml"))]
SCRAPS = [
    *"[]{}():,-#|>&*!?'\"\\\t\n\r\0 ：（\ufeff\u2028\x85\xa0队",
    *("&a ", "*a", "<<: ", "null", "-1", "0", "1e999", "nan", "9" * 30, "[]", "{}", "[[]]", "? "),
    *(
        "!!python/name:os ",
        '"\\ud800"',
        '"a\\nb\\r"',
        "---\n",
        "any",
        "error",
        "BODY",
        "class",
        "q",
    ),
    *(
        "\nschedule: main:2 (clock =0.5)\n",
        "\nschedule: >\n",
        "\nchallenge: {goal: a}\n",
        "|2",
        ">-",
    ),
]


def damaged(chance):
    text = chance.choice(SAMPLES)
    for _ in range(chance.randint(1, 3)):
        pattern = chance.choice([r"(?s).", r"\w+", r"\w+", r".*\n", r"(?<=: ).*"])
        pieces = list(re.finditer(pattern, text))
        piece, other = chance.choice(pieces), chance.choice(pieces)[0]
        scrap = chance.choice(SCRAPS)
        new = chance.choice(["", scrap, scrap + piece[0], other, piece[0] * 2])
        if chance.random() < 0.1:
            text = text.replace(piece[0], new or scrap)
        else:
            text = text[: piece.start()] + new + text[piece.end() :]
    return text.encode()


ATOMS = [
    *(
        "a",
        "b",
        "xs",
        "a",
        "b",
        "xs",
        "0",
        "1",
        "-1",
        "2",
        "0.5",
        "1e308",
        "2**999",
        "70000",
        "None",
    ),
    *("True", "''", "'ab'", "'%s'", "[]", "[1, 2]", "[[1], [2]]", "(1, 2.0)", "range(3)", "c", "n"),
    *("q.size()", "q.dequeue()", "p.dequeue_many(2)", "s.dequeue_up_to(1)", "r.dequeue()"),
    *("random()", "thread_index", "ValueError('x')", "coord.should_stop()", "q.dequeue_many(0)"),
]
EXPRESSIONS = [
    *(f"(E {sign} E)" for sign in ("+", "-", "*", "/", "//", "%", "**", "<", "==", "in", "and")),
    *(f"{name}(E)" for name in ("abs", "int", "float", "len", "list", "max", "range", "round")),
    *(f"{name}(E)" for name in ("sorted", "str", "sum", "enumerate", "KeyError", "-", "+")),
    *("zip(E, E)", "min(E, E)", "round(E, E)", "[E, E]", "(E, E)", "(E)[E]", "(E)[E:E]", "(not E)"),
    *("(E)[:E, E]", "(E if E else E)", "(E < E <= E)", 'f"{a:.2f}{b!r}{xs:{a}}"', "(E).message"),
]
STATEMENTS = [
    *("a = E", "b = E", "a, b = E", "a += E", "xs += E", "xs.append(E)", "print(E)", "assert E, E"),
    *("q.enqueue(V)", "q.enqueue_many(V)", "p.enqueue(V)", "s.enqueue(V)", "r.enqueue((V, V))"),
    *("a = q.dequeue_many(V)", "b = q.dequeue(timeout=V)", "c.assign(V)", "n.assign_add(V)"),
    *("q.enqueue(c)", "r.enqueue((1, c))", "sleep(V)", "q.close(V)", "raise E", "sess.close()"),
    *("coord.request_stop(V)", "coord.join(stop_grace_period_secs=V)", "t.join()"),
]
BLOCKS = ["if E:\nB", "for a in E:\nB", "while E:\nB\n    if E: break", "try:\nB\nfinally:\nB"]
BLOCKS += ["try:\nB\nexcept Exception as e:\n    b = e"] * 12
START = "a, b, xs = 1, [0.5], [2, 1]\n"
FILL = """\
q.enqueue_many([1, 2, 3]); p.enqueue([1]); p.enqueue([2, 3]); s.enqueue_many(['x', 'y'])
r.enqueue((1, 2)); t.start(); qr.create_threads()
"""


def code(chance, depth=2):
    def expression(depth):
        if chance.randrange(3) >= depth:
            return chance.choice(ATOMS)
        return re.sub(r"\bE\b", lambda _: expression(depth - 1), chance.choice(EXPRESSIONS))

    parts = {
        "E": lambda: expression(2),
        "V": lambda: f"(a, {expression(1)})[1]",  # computed: a bad literal would be refused
        "B": lambda: indent(code(chance, depth - 1), "    "),
    }
    forms = chance.choices(BLOCKS if depth == 2 else STATEMENTS + BLOCKS * depth, k=1 + depth)
    return re.sub(r"\b[EVB]\b", lambda found: parts[found[0]](), "\n".join(forms))


def senseless(chance):
    queues = {
        "q": {"capacity": 4},
        "p": {"capacity": -1, "kind": "padding", "dtype": chance.choice(["int16", "uint8"])},
        "s": {"capacity": 3, "kind": "shuffle", "dtype": "string"},
        "r": {"capacity": 2, "kind": "priority"},
    }
    scenario = {
        "queues": queues,
        "variables": {"c": 0.0, "n": 0},
        "runners": {"qr": {"queue": "q", "enqueue_ops": START + code(chance, 0), "epochs": 3}},
        "threads": {"t": {"code": START + code(chance, 1)}},
        "coordinator": chance.random() < 0.5,
        "main": START + FILL + code(chance),
    }
    return json.dumps(scenario).encode()


def check_refusal(mistakes):
    assert mistakes
    for mistake in mistakes:
        assert mistake.cause.encode()
        assert mistake.place.file == "fuzz.yaml"
        assert 0 <= mistake.place.column <= len(mistake.place.text)


def check(data):
    try:
        program, _ = build(*read_scenario("fuzz", "fuzz.yaml", data))
    except (BadInput, Mistake) as refusal:
        check_refusal(refusal.mistakes if isinstance(refusal, BadInput) else [refusal])
        return
    run = ran(program, max_steps=300)
    assert "\n".join(run.printed).encode(errors="replace").decode() == "\n".join(run.printed)
    verdict = find_outcomes(program, 300)
    assert verdict.cut_short or run.outcome in (*verdict.outcomes, "unfinished"), data.decode()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_damaged_file_is_refused_or_runs(seed):
    check(damaged(Random(seed)))


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_senseless_code_is_refused_or_runs(seed):
    check(senseless(Random(seed)))
