"""`explore`: verdicts, witnesses, outputs and `--prints`."""

import json
import shlex
from pathlib import Path

import pytest
from support import compiled

from queuedemo.analysis.explore import find_outcomes
from queuedemo.analysis.outputs import find_outputs
from queuedemo.analysis.prints import find_prints
from queuedemo.analysis.run import Run
from queuedemo.scenario.library import load

CASES = Path(__file__).parent / "data" / "cases"
LARGE = ("examples-and-labels-drift", "threads-reorder-records")
A = "0.0,0.0,6.0,12.0,25.0,29.0,61.0,68.0,74.0,79.0"


def explored(cli, *words):
    return json.loads(cli("explore", *words, "--json").stdout)


@pytest.mark.parametrize("path", [p for p in sorted(CASES.glob("*.yaml")) if p.stem not in LARGE])
def test_each_reported_mistake_has_just_its_outcome(cli, path):
    expect = load(str(path))[0].scenario.expect
    found = explored(cli, path)

    assert found["complete"]
    assert set(found["outcomes"]) == set(expect.outcomes if expect else ["clean", "hang"])


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("runner-no-coord", "always hangs"),
        ("runner-coord", "always exits cleanly"),
        ("size-then-dequeue", "can hang, and can exit cleanly"),
        ("bursty-disk", "not a proof"),
    ],
)
def test_the_verdict_is_in_plain_words(cli, name, words):
    assert words in cli("explore", name).stdout.splitlines()[0]


def test_each_command_that_it_prints_replays_that_outcome(cli):
    lines = cli("explore", "size-then-dequeue").stdout.splitlines()
    commands = [shlex.split(line.partition("queuedemo ")[2]) for line in lines if "Watch" in line]
    runs = [json.loads(cli(*command, "--json").stdout) for command in commands]

    assert [run["outcome"] for run in runs] == ["clean", "hang"]


def test_a_search_that_is_cut_short_claims_nothing(cli):
    verdict = cli("explore", "runner-coord", "--max-states", 50).stdout.split("\n\n")[0]

    assert "not a proof" in verdict
    assert "always" not in verdict
    assert "never" not in verdict
    assert explored(cli, "runner-coord", "--prints", A, "--max-states", 50)["possible"] is None


def test_ctrl_c_keeps_what_was_found():
    def interrupt(states):
        raise KeyboardInterrupt

    program = load(str(CASES / "threads-reorder-records.yaml"))[0]
    verdict = find_outcomes(program, progress=interrupt)

    assert verdict.interrupted
    assert list(verdict.outcomes) == ["clean"]


def test_a_lost_update_gives_one_and_two():
    outputs = find_outputs(load("lost-update")[0])
    assert [output.printed for output in outputs.found] == [("1",), ("2",)]
    assert outputs.complete


def test_a_wide_race_lists_ten_outputs_and_says_that_there_are_more(cli):
    found = explored(cli, "counter-race")
    assert len({tuple(output["printed"]) for output in found["outputs"]}) == 10
    assert found["more_outputs"]


def test_a_sleep_is_not_synchronisation(cli):
    Path("s.yaml").write_text(
        "queues: {q: {capacity: 1}}\nthreads: {feeder: {code: q.enqueue(1)}}\n"
        "main: |\n  feeder.start()\n  sleep(1)\n  assert q.size() == 1\n"
    )
    found = explored(cli, "s.yaml")
    slow = found["if_threads_are_slow"]["error"]["schedule"]

    assert list(found["outcomes"]) == ["clean"]
    assert json.loads(cli("run", "s.yaml", "--schedule", slow, "--json").stdout)["errors"]
    assert "only while a sleep" in cli("explore", "s.yaml").stdout.splitlines()[0]


@pytest.mark.parametrize(("name", "count"), [("runner-no-coord", 10), ("counter-race", 20)])
def test_the_tutorials_numbers_are_found_from_nothing(name, count):
    program = load(name)[0]
    wanted = list(program.scenario.expect.printed)
    answer = find_prints(program, wanted, 20_000)

    assert len(wanted) == count
    assert Run(program, answer.schedule).finish().printed == wanted


@pytest.mark.parametrize(
    ("name", "lines"), [("fifo-basic", "0.3"), ("counter-race", "5,3"), ("runner-no-coord", "1.5")]
)
def test_output_that_cannot_happen_is_proved_so(cli, name, lines):
    found = explored(cli, name, "--prints", lines)
    assert (found["complete"], found["possible"]) == (True, False)


def test_copies_of_a_counter_may_be_printed_out_of_order():
    program = compiled("""
        queues: {q: {capacity: 2, dtype: int32}}
        variables: {n: {value: 0, resource: true}}
        threads:
          adder: {count: 2, code: "q.enqueue(n.assign_add(1))"}
        main: |
          adder.start()
          print(q.dequeue())
          print(q.dequeue())
    """)
    assert find_prints(program, ["2", "1"], 1000).possible


@pytest.mark.parametrize(
    ("use", "outcomes"),
    [
        ("print(x + 1)", {"clean"}),
        ("y = 1 // int(x)", {"clean", "error"}),
        ("y = [7][x]", {"clean", "error"}),
        ("sleep(x - 1)", {"clean", "error"}),
        ("q.dequeue_many(x)", {"clean", "hang"}),
        ("q.enqueue_many([1] * (3 * int(x)))", {"clean", "hang"}),
        ("q.enqueue(x if x else 0.5)", {"clean", "error"}),
    ],
)
def test_a_value_that_can_decide_anything_is_not_erased(use, outcomes):
    program = compiled(f"""
        queues: {{q: {{capacity: 2, dtype: int32}}}}
        variables: {{n: 0}}
        threads: {{writer: {{code: n.assign(1)}}}}
        main: |
          writer.start()
          x = n
          {use}
    """)
    assert find_outcomes(program).outcomes.keys() == outcomes


def test_random_is_split_at_each_constant_that_it_meets():
    verdict = find_outcomes(compiled("main: |\n r = random()\n if r > 0.5:\n  assert r > 0.5001"))
    assert (set(verdict.outcomes), verdict.cut_short) == ({"clean", "error"}, "")


@pytest.mark.parametrize(("capacity", "outcome"), [(49, "hang"), (50, "clean")])
def test_forgetting_the_room_in_a_queue_invents_no_outcome(capacity, outcome):
    text = f"queues: {{q: {{capacity: {capacity}}}}}\nmain: 'for i in range(50): q.enqueue(1)'"
    verdict = find_outcomes(compiled(text))
    assert (list(verdict.outcomes), verdict.cut_short) == ([outcome], "")


def test_a_search_that_is_cut_short_still_reports_what_seeded_runs_meet(cli):
    Path("s.yaml").write_text("main: assert int(random() * 10) != 0 and int(random() * 10) != 9")
    found = explored(cli, "s.yaml")
    assert (found["complete"], set(found["outcomes"])) == (False, {"clean", "error"})


def test_a_batch_that_can_fall_in_countless_ways_cuts_the_search_short():
    program = compiled("""
        queues: {q: {kind: shuffle, capacity: 100}}
        main: q.enqueue_many(range(100)); assert sum(q.dequeue_many(50)) > 0
    """)
    assert "too many moves and draws" in find_outcomes(program, 1000).cut_short
