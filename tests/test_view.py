"""Frames, pacing and the player's keys, with no terminal."""

import random
import re

import pytest
from generator import generated
from rich.cells import cell_len
from support import compiled, deaths, ran

from queuedemo.analysis.run import Run, own_schedule
from queuedemo.analysis.timeline import Timeline
from queuedemo.scenario.library import lesson_names, load
from queuedemo.scenario.overrides import Overrides, Setting
from queuedemo.scenario.schedule import format_schedule
from queuedemo.view.game import Game
from queuedemo.view.lines import in_encoding
from queuedemo.view.pacing import Pace
from queuedemo.view.player import Player

CHALLENGES = [name for name in lesson_names() if name.startswith("challenge-")]


def player(program, paused=True):
    program = load(program)[0] if isinstance(program, str) else program
    return Player(Timeline(Run(program, own_schedule(program))).complete(), "label", 1.0, paused)


def screen(controls, *keys, size=(80, 24)):
    for key in keys:
        controls.press(key)
        controls.tick(0)
    lines = [str(line) for line in controls.picture(*size)]
    assert [cell_len(line) for line in lines] == [size[0]] * size[1]
    return "\n".join(lines)


@pytest.mark.parametrize("name", lesson_names())
def test_every_lesson_fills_any_screen_exactly_and_has_an_ascii_form(name):
    controls = player(name)
    for key in ("home", "n", "n", "n", "end", "left"):
        controls.press(key)
        for size in ((80, 24), (120, 40), (60, 20), (40, 12), (20, 5)):
            text = screen(controls, size=size)
            assert in_encoding(text, "ascii").count("?") == text.count("?")


@pytest.mark.parametrize("name", lesson_names())
def test_every_lesson_plays_to_its_end_within_the_time_allowed(name):
    controls, elapsed = player(name, paused=False), 0.0
    wait = controls.tick(0)
    while not controls.is_over:
        elapsed += wait
        wait = controls.tick(wait)
    assert controls.step == controls.timeline.steps
    assert 3 < elapsed < 23


def test_filling_the_queue_goes_fast_and_the_opening_slowly():
    pace = Pace(player("runner-no-coord").timeline)
    assert pace.time_of(1500) - pace.time_of(500) < pace.time_of(10) - pace.time_of(1)


@pytest.mark.parametrize("seed", range(40))
def test_any_keys_on_any_scenario_leave_a_run_that_replays(seed):
    rng, controls = random.Random(seed), player(generated(seed))
    keys = [*controls.actions, "0", "1", "2", "?", "x", "right", "right", "tab", "enter"]
    for _ in range(30):
        screen(controls, rng.choice(keys), size=(rng.randint(40, 130), rng.randint(12, 45)))
    shown = controls.timeline.complete().run

    again = ran(shown.program, format_schedule(shown.script, shown.program))

    assert (again.moves, again.printed, deaths(again)) == (
        shown.moves,
        shown.printed,
        deaths(shown),
    )


def test_going_back_shows_just_what_was_shown_going_forward():
    controls = player("bursty-disk")
    forward = [screen(controls, "n") for _ in range(40)]
    screen(controls, "end")
    for _ in range(len(controls.timeline.turns) - 41):
        controls.press("p")
    assert [screen(controls, "p") for _ in range(40)] == forward[::-1]


def test_picking_another_thread_branches_the_run():
    controls = player("lost-update")
    assert controls.timeline.run.printed == ["1"]

    text = screen(controls, "right", "1", "1", "end")

    assert controls.timeline.run.printed == ["2"]
    assert "your own order" in text


def test_a_blocked_thread_says_why_it_cannot_move():
    assert "main cannot move. It is blocked: q is empty." in screen(
        player("fifo-empty"), "0", "0", "0"
    )


def test_once_paused_the_view_stays_at_the_end():
    controls = player("fifo-int", paused=False)
    screen(controls, "space", "space")
    for _ in range(200):
        controls.tick(0.2)
    assert not controls.is_over
    assert controls.tick(0.2) is None
    assert "CLEAN" in screen(controls)


def test_the_three_runner_lessons_show_their_causes():
    closed, plain, cured = (
        screen(player(f"runner-{end}")) for end in ("session-closed", "no-coord", "coord")
    )
    assert "with tf.Session() as sess:" in closed
    assert "coord.request_stop()" in cured
    assert "coord=coord" in cured
    assert not any(word in plain for word in ("tf.Session", "coord=", "request_stop"))


def test_a_half_collected_batch_and_the_shuffle_floor_are_shown():
    assert "holds 2 of 3: 1, 2" in screen(player("batching"), "0", "0", "1", "1")
    assert "floor: keeps 2 back" in screen(player("shuffle-queue"))


def test_queues_are_drawn_in_the_order_that_data_flows():
    text = screen(
        player(
            compiled("""
        queues: {last: {capacity: 1}, first: {capacity: 1}}
        threads: {mover: {code: last.enqueue(first.dequeue())}}
        main: first.enqueue(1)
    """)
        )
    )
    assert text.index("first  FIFO") < text.index("last  FIFO")


def test_sixty_four_threads_are_all_accounted_for():
    controls = player(load("runner-no-coord", Overrides(threads=(Setting(32),)))[0])
    text = screen(controls, "right")
    rows = len(re.findall(r"qr-\d+ +● ready", text))
    assert re.search(rf"\+{64 - rows} more +● {64 - rows} ready", text)


@pytest.mark.parametrize("name", CHALLENGES)
def test_following_the_hints_wins_at_par(name):
    game = Game(Timeline(Run(load(name)[0])))
    game.tick(0)
    text = screen(game, *["h", "enter"] * game.par)
    assert f"SOLVED  in {game.par} steps" in text


def test_the_game_says_when_the_goal_is_out_of_reach_and_undo_brings_it_back():
    game = Game(Timeline(Run(load("challenge-lost-update")[0])))
    assert "OUT OF REACH" in screen(game, "0", "1", "1")
    assert "OUT OF REACH" not in screen(game, "u")
