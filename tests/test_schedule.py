"""Schedules as text."""

from random import Random

import pytest
from support import compiled, ran

from queuedemo.scenario.mistakes import BadInput, Mistake, Place
from queuedemo.scenario.model import Code
from queuedemo.scenario.schedule import CLOCK, Schedule, format_schedule, parse_schedule

TEXT = "threads:\n  t: {count: 2, code: print(thread_index)}\nmain: t.start()\n"
PROGRAM = compiled(TEXT)


def parsed(text):
    return parse_schedule(Code(text, (Place("schedule", 1, 0, text),)), PROGRAM)


@pytest.mark.parametrize(
    ("text", "moves", "draws"),
    [
        ("", [], []),
        ("main t-1:2, clock", [0, 2, 2, CLOCK], []),
        ("(main (t-0 t-1):2):2", [0, 1, 2, 1, 2] * 2, []),
        ("main:0 t-0 # why\n(t-1):0", [1], []),
        ("(main =0.25):2 =.5 =1e-07", [0, 0], [0.25, 0.25, 0.5, 1e-07]),
    ],
)
def test_names_counts_brackets_and_draws(text, moves, draws):
    assert parsed(text)[:2] == (moves, draws)


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("main mian", 5, "Did you mean `main`?"),
        ("main :3", 5, "must follow a name"),
        ("main:x", 0, "followed by a count"),
        ("main (t-0", 5, "never closed"),
        ("main)", 4, "closes nothing"),
        ("=1.5", 0, "from 0 up to 1"),
        ("main：3", 4, "full-width"),
        ("((main:1000):1000):1000", 17, "at most 10,000,000 steps"),
        ("main:" + "9" * 5000, 0, "at most 10,000,000 steps"),
        ("(main:6000000):0 (main:6000000):0", 18, "at most 10,000,000 steps"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_points_at_its_word(text, column, words):
    with pytest.raises(Mistake) as caught:
        parsed(text)
    assert words in f"{caught.value.cause} {caught.value.fix}"
    assert caught.value.place.column == column


def test_a_repeated_pattern_is_written_once():
    schedule = Schedule([0, *[1, 1, 2] * 5, CLOCK], [0.5, 0.5])
    assert format_schedule(schedule, PROGRAM) == "main (t-0:2 t-1):5 clock =0.5:2"


@pytest.mark.parametrize("seed", range(20))
def test_what_is_written_reads_back(seed):
    chance, moves = Random(seed), []
    for _ in range(10):
        moves += chance.choices([0, 1, 2, CLOCK], k=chance.randint(1, 4)) * chance.randint(1, 5)
    draws = [chance.random() ** 20 for _ in range(5)]
    assert parsed(format_schedule(Schedule(moves, draws), PROGRAM))[:2] == (moves, draws)


def test_a_schedule_decides_the_order():
    assert ran(PROGRAM, "main t-1 t-0").printed == ["1", "0"]


def test_naming_a_thread_that_cannot_move_says_which_can():
    with pytest.raises(BadInput) as caught:
        ran(PROGRAM, "main main")
    assert caught.value.mistakes[0].fix == "These can move: t-0, t-1."


@pytest.mark.parametrize("style", "|>")
def test_a_stored_schedule_is_checked_at_load(style):
    with pytest.raises(BadInput) as caught:
        compiled(f"{TEXT}schedule: {style}\n  main\n  t-0 t-2\ntitle: x\n")
    assert caught.value.mistakes[0].place[1:3] == (6, 6)
