"""Virtual time: when the clock moves, rates against theory, and `sweep`."""

import json
from pathlib import Path

import pytest
from support import compiled, ran

from queuedemo.analysis.meter import Meter
from queuedemo.analysis.run import Run
from queuedemo.scenario.library import load
from queuedemo.scenario.overrides import Overrides, Setting


def reading(program, seed=0):
    meter = Meter(program)
    return meter.reading(meter.watch(Run(program, seed=seed)).finish().steps)


def swept(cli, *words):
    return json.loads(cli("sweep", *words, "--json").stdout)["cells"]


def test_reading_and_training_in_turn_gives_25_items_a_second():
    assert reading(load("serial-input")[0]).items_per_second == pytest.approx(25)


def test_readers_help_until_main_is_the_bottleneck(cli):
    cells = swept(cli, "slow-disk", "--threads", "1,2,3,4")

    rates = [cell["items_per_second"] for cell in cells]
    assert rates == pytest.approx([33.3, 66.7, 100, 100], rel=0.05)
    assert cells[0]["main_waiting"] == pytest.approx(2 / 3, abs=0.01)
    assert "stop helping at 3" in cli("sweep", "slow-disk", "--threads", "1,2,3,4").stdout


@pytest.mark.parametrize(
    ("name", "overrides", "words"),
    [
        ("slow-disk", Overrides(threads=(Setting(1),)), "reader"),
        ("slow-disk", Overrides(threads=(Setting(4),)), "main's own work"),
        ("bursty-disk", Overrides(capacity=(Setting(1),)), "room in q"),
    ],
)
def test_the_bottleneck_is_named(name, overrides, words):
    assert words in reading(load(name, overrides)[0]).bottleneck()


def test_an_m_m_1_k_queue_matches_its_closed_form():
    arrivals, services, places = 8, 10, 3  # one place is main's hands
    program = compiled(f"""
        queues: {{q: {{capacity: {places - 1}}}}}
        threads:
          source:
            daemon: true
            code: |
              while True:
                  sleep(-log(1 - random()) / {arrivals})
                  if q.size() < {places - 1}:
                      q.enqueue(1)
        main: |
          source.start()
          for i in range(10000):
              q.dequeue()
              sleep(-log(1 - random()) / {services})
    """)
    load_factor = arrivals / services
    idle = (1 - load_factor) / (1 - load_factor ** (places + 1))
    measured = reading(program)

    assert measured.items_per_second == pytest.approx(services * (1 - idle), rel=0.03)
    assert measured.main_waiting == pytest.approx(idle, rel=0.05)


def test_room_helps_uneven_reads_and_the_spread_is_shown(cli):
    small, large = swept(cli, "bursty-disk", "--threads", 1, "--capacity", "64,1")
    assert large["items_per_second"] > 1.3 * small["items_per_second"]
    assert small["spread"] > 0


def test_a_cell_that_hangs_has_no_rate(cli):
    stuck, fine = swept(cli, "slow-disk", "--threads", 1, "--capacity", "0,1")
    assert (stuck["outcome"], stuck["items_per_second"]) == ("hang", None)
    assert fine["outcome"] == "clean"


def test_a_scenario_that_takes_no_time_is_told_what_to_add(cli):
    assert "sleep(" in cli("sweep", "runner-coord", status=2).stderr


def test_a_timeout_that_is_always_fed_never_fires_even_where_the_cycle_is_too_large_to_see():
    case = Path(__file__).parent / "data" / "cases" / "timeout-that-is-always-fed.yaml"
    program = load(str(case), Overrides(capacity=(Setting(5000),)))[0]
    assert {Run(program, seed=seed).finish().outcome for seed in range(3)} == {"clean"}


def test_long_work_is_not_a_hang():
    assert ran("main: |\n i = 0\n while i < 20000:\n  i += 1").outcome == "clean"


def test_a_program_that_prints_for_ever_is_unfinished_and_says_so():
    run = ran("main: 'while True: print(1)'")
    assert (run.outcome, run.stopped) == ("unfinished", "")
    assert ran("main: 'while True: print(1)'", max_steps=500).steps == 500


@pytest.mark.parametrize(("rescue", "outcome"), [("pass", "hang"), ("q.enqueue(1)", "clean")])
def test_a_hang_is_proved_beside_random_sleeps_but_only_if_nobody_could_help(rescue, outcome):
    run = ran(f"""
        queues: {{q: {{capacity: 1}}}}
        threads:
          t:
            code: |
              for i in range(20000):
                  sleep(random())
              {rescue}
        main: t.start(); q.dequeue()
    """)
    assert run.outcome == outcome
    assert (run.steps < 60_000) == (outcome == "hang")
