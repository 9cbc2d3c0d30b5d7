"""The built-in lessons: each does what it says, and the tutorials' give the published results."""

from functools import cache
from itertools import pairwise

import pytest

from queuedemo.analysis.checks import check
from queuedemo.analysis.explore import find_outcomes
from queuedemo.analysis.goals import Goal
from queuedemo.analysis.run import Run, own_schedule
from queuedemo.scenario.library import lesson_folder, lesson_names, load
from queuedemo.scenario.overrides import Overrides, Setting

LESSONS = lesson_names()
CHALLENGES = [name for name in LESSONS if name.startswith("challenge-")]
RUNNER_LESSONS = ["runner-session-closed", "runner-no-coord", "runner-coord"]
NANOSECONDS = 10**9


@cache
def program(name):
    return load(name)[0]


@cache
def replayed(name):
    return Run(program(name), own_schedule(program(name))).finish()


def messages(run):
    return [f"{error.name}: {error.message}" for _, error in run.state.deaths]


def items_per_second(name, items, **overrides):
    run = Run(load(name, Overrides(**overrides))[0]).finish()
    assert run.printed == [f"trained on {items} items"]
    return items * NANOSECONDS / run.state.now


def test_the_course_lists_every_file_once():
    assert sorted(LESSONS) == sorted(path.stem for path in lesson_folder().glob("*.yaml"))


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_meets_its_expectation(name):
    expect = program(name).scenario.expect
    assert expect.outcomes

    report = check(program(name), expect)

    assert report.status == "ok", report.detail


@pytest.mark.parametrize("name", [name for name in LESSONS if name != "bursty-disk"])
def test_a_lesson_expects_exactly_the_outcomes_that_are_possible(name):
    verdict = find_outcomes(program(name), max_states=40_000)

    assert not verdict.cut_short
    assert set(verdict.outcomes) == set(program(name).scenario.expect.outcomes)


@pytest.mark.parametrize("name", LESSONS)
def test_a_lessons_texts_fit_the_screen_and_end_with_today(name):
    scenario = program(name).scenario
    *paragraphs, last = scenario.takeaway.strip().split("\n")

    assert 0 < len(scenario.title) <= 48
    assert 0 < len(scenario.intro.strip()) <= 150
    assert paragraphs
    assert last.startswith("Today: ")


@pytest.mark.parametrize(
    ("name", "printed"), [("fifo-basic", ["0.2", "0.3", "4.0"]), ("fifo-int", ["1", "2"])]
)
def test_the_one_thread_programs_print_their_values(name, printed):
    assert (replayed(name).outcome, replayed(name).printed) == ("clean", printed)


@pytest.mark.parametrize(
    ("name", "outcome", "errors"),
    [
        ("runner-session-closed", "error", ["CancelledError: Session has been closed."] * 4),
        ("runner-no-coord", "hang", []),
        ("runner-coord", "clean", []),
    ],
)
def test_the_runner_lessons_print_the_same_ten_values_and_end_differently(name, outcome, errors):
    run = replayed(name)

    assert " ".join(run.printed) == "0.0 0.0 6.0 12.0 25.0 29.0 61.0 68.0 74.0 79.0"
    assert (run.outcome, messages(run)) == (outcome, errors)


def test_the_runner_lessons_differ_only_in_their_cause():
    def essence(name):
        scenario = program(name).scenario
        (runner,) = scenario.runners
        ops = tuple(op.text for op in runner.ops)
        return scenario.queues, scenario.variables, runner._replace(ops=ops), scenario.main.text

    scenarios = [program(name).scenario for name in RUNNER_LESSONS]
    causes = [(scenario.close_session, scenario.coordinator) for scenario in scenarios]

    assert len({essence(name) for name in RUNNER_LESSONS}) == 1
    assert causes == [(True, False), (False, False), (False, True)]


def test_counter_race_prints_its_twenty_values():
    assert " ".join(replayed("counter-race").printed) == (
        "10.0 19.0 69.0 125.0 146.0 165.0 197.0 228.0 305.0 322.0 "
        "335.0 347.0 370.0 386.0 401.0 416.0 448.0 471.0 492.0 518.0"
    )


@pytest.mark.parametrize(
    ("name", "errors"),
    [
        ("async-no-coord", ["CancelledError: Enqueue operation was cancelled"] * 2),
        ("async-coord", []),
    ],
)
def test_the_async_values_jump_and_then_rise_one_by_one(name, errors):
    run = replayed(name)
    jumps = [float(later) - float(earlier) for earlier, later in pairwise(run.printed)]
    full = jumps.index(1)

    assert len(run.printed) == 300
    assert " ".join(run.printed[:7]) == "2.0 19.0 43.0 68.0 88.0 108.0 135.0"
    assert " ".join(run.printed[-3:]) == "1298.0 1299.0 1300.0"
    assert min(jumps[:full]) > 10
    assert set(jumps[full:]) == {1}
    assert messages(run) == errors


@pytest.mark.parametrize(
    ("name", "capacity", "threads"),
    [
        ("runner-session-closed", 1000, "qr-0 qr-1 qr-2 qr-3"),
        ("runner-no-coord", 1000, "qr-0 qr-1 qr-2 qr-3"),
        ("runner-coord", 1000, "qr-0 qr-1 qr-2 qr-3 qr-closer"),
        ("counter-race", 20, "qr-0 qr-1 qr-2 qr-3 qr-closer"),
        ("async-no-coord", 1000, "qr-0 qr-1"),
        ("async-coord", 1000, "qr-0 qr-1 qr-closer"),
    ],
)
def test_a_tutorial_keeps_its_size_and_all_its_threads_take_part_early(name, capacity, threads):
    run = replayed(name)
    names = ["main", *threads.split()]

    assert [queue.capacity for queue in program(name).queues] == [capacity]
    assert [thread.name for thread in program(name).threads] == names
    assert {run.move_name(move) for move in run.moves[:30]} == set(names)
    assert run.printed_at[0] <= 36


def test_only_an_unregistered_runner_draws_the_warning():
    assert replayed("runners-not-registered").warnings == [
        "`tf.train.start_queue_runners()` was called when no queue runners were defined. "
        "You can safely remove the call to this deprecated function."
    ]
    assert replayed("runners-registered").warnings == []
    assert replayed("runners-not-started").warnings == []


@pytest.mark.parametrize(
    ("name", "thread"),
    [
        ("fifo-full", "main"),
        ("fifo-empty", "main"),
        ("one-producer", "main"),
        ("one-producer", "producer"),
        ("shuffle-queue", "main"),
        ("batching", "main"),
        ("worker-loop", "worker-1"),
        ("stop-does-not-wake", "feeder"),
    ],
)
def test_a_lesson_about_waiting_shows_a_thread_blocked_on_the_queue(name, thread):
    run, waited = Run(program(name), own_schedule(program(name))), set()
    while not run.outcome:
        run.advance(1)
        (queue,) = run.state.queues
        waited |= {run.move_name(call[0]) for call in (*queue.puts, *queue.takes)}

    assert thread in waited


@pytest.mark.parametrize(
    ("name", "outcome"), [("stop-does-not-wake", "error"), ("size-then-dequeue", "hang")]
)
def test_a_pitfall_that_may_end_well_shows_the_bad_ending(name, outcome):
    assert replayed(name).outcome == outcome


def test_one_thread_reads_and_trains_25_items_a_second():
    assert items_per_second("serial-input", 200) == 25


@pytest.mark.parametrize(("readers", "rate"), [(1, 33), (2, 67), (3, 100), (4, 100)])
def test_more_readers_help_until_main_is_the_bottleneck(readers, rate):
    measured = items_per_second("slow-disk", 200, threads=(Setting(readers),))

    assert measured == pytest.approx(rate, rel=0.05)


def test_more_capacity_helps_when_reads_are_uneven():
    rates = [items_per_second("bursty-disk", 1000, capacity=(Setting(n),)) for n in (1, 8, 64)]

    assert all(larger > 1.15 * smaller for smaller, larger in pairwise(rates))


def goal(name):
    return Goal(program(name), program(name).scenario.challenge.target)


@cache
def shortest_way(name):
    return goal(name).shortest_way(Run(program(name)).state, [], max_states=2000).schedule


@pytest.mark.parametrize("name", CHALLENGES)
def test_a_challenge_can_be_won(name):
    assert shortest_way(name) is not None
    run = Run(program(name), shortest_way(name)).finish()
    assert goal(name).is_reached(run.outcome, run.printed)


@pytest.mark.parametrize("name", CHALLENGES)
def test_a_challenge_can_be_lost(name):
    runs = (Run(program(name), seed=seed).finish() for seed in range(20))
    lost = next(run for run in runs if not goal(name).is_reached(run.outcome, run.printed))

    assert goal(name).shortest_way(lost.state, lost.printed, max_states=2000).possible is False


def test_the_challenges_come_last_with_rising_pars():
    pars = [len(shortest_way(name).moves) for name in CHALLENGES]

    assert len(CHALLENGES) >= 6
    assert LESSONS[-len(CHALLENGES) :] == CHALLENGES
    assert [name for name in LESSONS if program(name).scenario.challenge] == CHALLENGES
    assert pars == sorted(pars)
    assert 5 <= pars[0] < pars[-1] <= 25
