"""TensorFlow's rules for timeouts, sessions, runners, the coordinator and exit, step by step."""

import pytest
from support import compiled, deaths, ran

from queuedemo.engine.step import begin, step
from queuedemo.scenario.mistakes import Place
from queuedemo.scenario.model import Code
from queuedemo.scenario.schedule import parse_schedule

TIMED_OUT = "Timed out waiting for notification"


def statuses(text, schedule):
    """Each thread's status after exactly these moves."""
    program = compiled(text)
    state = begin(program)
    for move in parse_schedule(Code(schedule, (Place("schedule"),)), program).moves:
        step(state, move, lambda _: 0.0)
    return {state.name(who): thread.status for who, thread in enumerate(state.threads)}


def main(*lines, queue="{capacity: 2, dtype: int32}", keys=""):
    return f"queues:\n  q: {queue}\n{keys}\nmain: |\n" + "".join(f"  {line}\n" for line in lines)


def runner(op="q.enqueue(1)", more="", coordinator=False):
    declared = f"runners:\n  qr: {{queue: q, enqueue_ops: ['{op}'], {more}}}"
    return f"{declared}\ncoordinator: {coordinator}"


def thread(*lines, name="t", daemon=False):
    code = "".join(f"\n      {line}" for line in lines)
    return f"threads:\n  {name}:\n    daemon: {daemon}\n    code: |{code}"


def caught(line):
    return "try:", f"    {line}", "except Exception as error:", "    print([error])"


# Timeouts


def test_a_timed_out_call_fails_and_the_queue_stays_usable():
    text = main(*caught("q.dequeue(timeout=0.5)"), "q.enqueue(7)", "print(q.dequeue())")
    run = ran(text, "main clock main:4")
    assert run.printed == [f"[DeadlineExceededError('{TIMED_OUT}')]", "7"]
    assert run.warnings == ["q: Skipping cancelled dequeue attempt with queue not closed"]
    assert run.state.now == 500_000_000


@pytest.mark.parametrize(
    ("queue", "item", "left"),
    [("{capacity: 2}", "1", "0"), ("{capacity: 2, kind: priority}", "(1, 1)", "1")],
)
def test_a_timed_out_batch_loses_what_it_held(queue, item, left):
    lines = f"q.enqueue({item})", *caught("q.dequeue_many(2, timeout=1)"), "print(q.size())"
    assert ran(main(*lines, queue=queue), "main:2 clock").printed[-1] == left


def test_a_timed_out_enqueue_many_leaves_what_it_had_stored():
    text = main(
        *caught("q.enqueue_many([1, 2, 3], timeout=1)"), "print(q.dequeue_many(2), q.size())"
    )
    assert ran(text, "main clock").printed[-1] == "[1 2] 0"


def test_a_timeout_lets_the_next_in_line_be_served():
    keys = thread("print(q.dequeue())")
    queue = "{capacity: 2, kind: priority}"
    text = main(
        "t.start()", "q.enqueue((1, 5))", "q.dequeue_many(2, timeout=1)", queue=queue, keys=keys
    )
    assert statuses(text, "main:3 t") == {"main": "blocked", "t": "blocked"}
    assert ran(text, "main:3 t clock t").printed == ["(1, 5.0)"]


# Closing the session


def test_closing_the_session_cancels_a_waiting_runner():
    run = ran(main("qr.create_threads()", "sess.close()", keys=runner()), "main qr-0:3 main")
    assert deaths(run) == [("qr-0", "CancelledError", "Enqueue operation was cancelled")]
    assert run.warnings == ["q: Skipping cancelled enqueue attempt with queue not closed"]


def test_a_runner_that_comes_later_finds_the_session_closed():
    run = ran(main("qr.create_threads()", keys=runner() + "\nclose_session: true"), "main:2 qr-0")
    assert deaths(run) == [("qr-0", "CancelledError", "Session has been closed.")]
    assert (run.outcome, run.warnings) == ("error", [])


def test_a_later_call_of_hand_written_code_is_a_runtime_error():
    run = ran(main("sess.close()", "q.size()"), "main:2")
    assert deaths(run) == [("main", "RuntimeError", "Attempted to use a closed Session.")]


def test_the_with_block_closes_the_session_when_main_dies():
    keys = thread("q.dequeue()") + "\nclose_session: true"
    run = ran(main("t.start()", "1 / 0", keys=keys), "main t main")
    assert ("t", "CancelledError", "Dequeue operation was cancelled") in deaths(run)
    assert ("main", "ZeroDivisionError", "division by zero") in deaths(run)


# Runners


def test_a_runner_has_a_thread_for_each_op_and_a_closer_under_a_coordinator():
    program = compiled("""
        queues: {q: {capacity: 1}}
        runners:
          qr: {queue: q, enqueue_ops: [q.enqueue(1), q.enqueue(2)], threads_per_op: 2}
        coordinator: true
        main: pass
    """)
    names = [thread.name for thread in program.threads]
    assert names == ["main", "qr-0", "qr-1", "qr-2", "qr-3", "qr-closer"]
    routines = [thread.routine for thread in program.threads]
    assert routines[1] == routines[3] != routines[2] == routines[4]


def test_threads_made_with_start_false_wait_for_start():
    text = main("qr.create_threads(start=False)", "qr.start()", keys=runner())
    assert statuses(text, "main")["qr-0"] == "created"
    assert statuses(text, "main:2")["qr-0"] == "ready"


def test_create_threads_does_nothing_while_its_workers_live():
    text = main("qr.create_threads()", "qr.create_threads()", keys=runner())
    assert statuses(text, "main qr-0:3 main")["qr-0"] == "blocked"


def test_the_closer_frees_a_blocked_worker_silently():
    text = main("qr.create_threads()", keys=runner(coordinator=True))
    blocked = "main qr-closer qr-0:6 main:2"
    assert statuses(text, blocked) == {"main": "blocked", "qr-0": "blocked", "qr-closer": "ready"}
    run = ran(text, f"{blocked} qr-closer qr-0")
    assert (run.outcome, run.warnings) == ("clean", [])


def test_only_the_last_worker_to_run_out_closes_the_queue():
    lines = "qr.create_threads()", "print(q.is_closed())", "print(q.is_closed())"
    text = main(*lines, keys=runner(more="epochs: 1, threads_per_op: 2"))
    run = ran(text, "main qr-0:4 main:2 qr-1:3 main:2")
    assert (run.printed, run.outcome) == (["False", "True"], "clean")


def test_cancelling_a_runners_queue_by_hand_is_an_error():
    text = main("qr.create_threads()", "q.close(cancel_pending_enqueues=True)", keys=runner())
    run = ran(text, "main:2 qr-0")
    assert deaths(run) == [("qr-0", "CancelledError", "FIFOQueue 'q' is closed.")]


def test_with_no_coordinator_a_workers_error_leaves_main_waiting():
    text = main("qr.create_threads()", "q.dequeue()", keys=runner('q.enqueue(int("x"))'))
    run = ran(text, "main:2")
    assert (run.outcome, run.state.queues[0].closed) == ("hang", False)
    assert [death[:2] for death in deaths(run)] == [("qr-0", "ValueError")]


def test_with_a_coordinator_a_workers_error_looks_like_the_end_until_join():
    keys = runner('q.enqueue(int("x"))', coordinator=True)
    run = ran(
        main("qr.create_threads()", *caught("q.dequeue()"), keys=keys), "main:2 qr-0:2 qr-closer:2"
    )
    assert "OutOfRangeError" in run.printed[0]
    assert [death[:2] for death in deaths(run)] == [("main", "ValueError")]


def test_start_queue_runners_warns_when_no_runner_is_registered():
    run = ran(main("start_queue_runners()", keys=runner(more="registered: false")), "main")
    assert "no queue runners were defined" in run.warnings[0]
    assert run.state.threads[1].status == "new"


# The coordinator


def report(error):
    return "try:", f"    raise {error}", "except Exception as e:", "    coord.request_stop(e)"


@pytest.mark.parametrize(
    ("schedule", "errors"), [("main t main", [("main", "ValueError", "x")]), ("main main t", [])]
)
def test_the_first_stop_request_wins(schedule, errors):
    keys = thread(*report("ValueError('x')"))
    text = main("t.start()", "coord.request_stop()", "coord.join()", keys=keys)
    assert deaths(ran(text, schedule)) == errors


def test_the_end_of_the_data_is_a_clean_stop():
    run = ran(main(*report("OutOfRangeError"), "print(coord.should_stop())", "coord.join()"))
    assert (run.printed, run.outcome) == (["True"], "clean")


def test_every_join_raises_the_kept_error():
    run = ran(main(*report("ValueError('x')"), *caught("coord.join()"), *caught("coord.join()")))
    assert run.printed == ["[ValueError('x')]"] * 2


def test_an_error_reported_after_join_is_raised_in_its_caller():
    run = ran(main("coord.join()", *report("ValueError('late')")), "main:2")
    assert deaths(run) == [("main", "ValueError", "late")]


def test_reporting_an_error_outside_an_except_block_fails_and_stops_nothing():
    run = ran(main(*caught("coord.request_stop(ValueError('x'))"), "print(coord.should_stop())"))
    assert run.printed[0].startswith("[TypeError(")
    assert run.printed[1] == "False"


def test_the_grace_period_starts_at_the_stop_and_kills_nobody():
    keys = thread("sleep(500)", "coord.request_stop()", "q.dequeue()")
    run = ran(main("t.start()", "coord.join()", keys=keys), "main:2 t clock t:2 clock")
    message = "Coordinator stopped with threads still running: t"
    assert deaths(run) == [("main", "RuntimeError", message)]
    assert (run.outcome, run.state.now) == ("hang", 620 * 10**9)


def test_a_thread_starts_only_once_and_is_joined_only_after_that():
    lines = *caught("t.join()"), "t.start()", *caught("t.start()")
    assert ran(main(*lines, keys=thread("pass"))).printed == [
        "[RuntimeError('cannot join thread before it is started')]",
        "[RuntimeError('threads can only be started once')]",
    ]


# Exit

NEVER_STOPS = "if False: coord.request_stop()"  # keeps `coordinator: true` from adding the stop


@pytest.mark.parametrize(
    ("lines", "keys", "outcome"),
    [
        (["qr.create_threads()"], runner(), "hang"),
        (["qr.create_threads()", "1 / 0"], runner(), "hang"),
        (["qr.create_threads(daemon=True)"], runner(), "clean"),
        (["start_queue_runners()"], runner(), "clean"),
        (["qr.create_threads()", "sess.close()"], runner(), "error"),
        (["qr.create_threads()", "sess.close()", NEVER_STOPS], runner(coordinator=True), "clean"),
        (["qr.create_threads()"], runner(more="epochs: 2"), "clean"),
        (
            ["qr.create_threads()", "sleep(1)", "sess.close()", NEVER_STOPS],
            runner(more="epochs: 2", coordinator=True),
            "hang",
        ),
    ],
)
def test_python_waits_for_threads_that_are_not_daemons(lines, keys, outcome):
    assert {ran(main(*lines, keys=keys), seed=seed).outcome for seed in range(5)} == {outcome}


# Live references and steps


@pytest.mark.parametrize(
    ("variable", "lap", "printed"),
    [
        ("0.0", "c.assign_add(1); q.enqueue(c)", "[3. 3. 3.]"),
        ("0.0", "q.enqueue(c.assign_add(1))", "[3. 3. 3.]"),
        ("0.0", "c.assign_add(1); q.enqueue(c + 0)", "[3. 3. 3.]"),
        ("0.0", "q.enqueue(c.assign_add(1) + 0)", "[1. 2. 3.]"),
        ("0.0", "c.assign_add(1); q.enqueue(c + 0.5)", "[1.5 2.5 3.5]"),
        ("0.0", "c.assign_add(1); x = c; q.enqueue(x)", "[1. 2. 3.]"),
        ("0.0", "q.enqueue(sess.run(c.assign_add(1)))", "[1. 2. 3.]"),
        ("{value: 0.0, resource: true}", "c.assign_add(1); q.enqueue(c)", "[1. 2. 3.]"),
        ("{value: 0.0, resource: true}", "q.enqueue(c.assign_add(1))", "[1. 2. 3.]"),
    ],
)
def test_a_variable_is_queued_as_itself_and_anything_else_as_a_copy(variable, lap, printed):
    lines = f"for i in range(3): {lap}", "print(q.dequeue_many(3))"
    text = main(*lines, queue="{capacity: 3}", keys=f"variables: {{c: {variable}}}")
    assert ran(text).printed == [printed]


@pytest.mark.parametrize(
    ("code", "steps"),
    [
        ("x = sorted([2, 1])[0] + 1", 0),
        ("q.enqueue(c)", 1),
        ("q.enqueue(c.assign_add(1))", 2),
        ("q.enqueue(c + 1)", 2),
        ("c.assign(c + c)", 3),
        ("print(random(), coord.should_stop())", 3),
        ("sleep(0)", 1),
        ("sleep(1)", 2),  # and the clock's move
        ("for i in range(5): x = i", 5),
        ("for i in range(5): print(i)", 5),
        ("x = 0 and q.size()", 0),
    ],
)
def test_only_shared_operations_and_empty_laps_are_steps(code, steps):
    assert ran(main(code, keys="variables: {c: 0}")).steps == steps
