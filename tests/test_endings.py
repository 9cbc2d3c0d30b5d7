"""An ending names the root cause, and what to change."""

from pathlib import Path

import pytest
from support import ran

from queuedemo.analysis.endings import explain
from queuedemo.analysis.run import Run
from queuedemo.scenario.library import load

CASES = Path(__file__).parent / "data" / "cases"


@pytest.mark.parametrize(
    ("name", "cause", "fix"),
    [
        ("bad-record-looks-like-end", "parser-0 raised InvalidArgumentError on line 17", "line"),
        ("batch-needs-shapes", "declared shape", "`shape`"),
        ("feeder-crashes", "feeder died of ValueError", "finally"),
        ("join-without-request-stop", "nobody calls coord.request_stop()", "before join"),
        ("last-partial-batch-lost", "cannot fill a batch", "dequeue_up_to"),
        ("polling-an-empty-queue", "no other thread ever enqueues", "Enqueue first"),
        ("runner-dies-without-coordinator", "batcher-0 died", "coordinator: true"),
        ("runners-never-started", "never started", "start_queue_runners()"),
        ("session-closed-under-runner", "session was closed", "request_stop()"),
        ("shuffle-floor-blocks", "min_after_dequeue", "q.close()"),
        ("sleeping-daemon-blocked-main", "no other thread ever enqueues", "Enqueue first"),
        ("stop-does-not-wake-feeder", "only sets a flag", "cancel_pending_enqueues=True"),
    ],
)
def test_the_reported_mistakes(name, cause, fix):
    program = load(str(CASES / f"{name}.yaml"))[0]
    for seed in range(10):
        found = explain(Run(program, seed=seed).finish()).cause
        assert cause in found.text
        assert fix in found.fix


@pytest.mark.parametrize(
    ("worker", "main", "cause"),
    [
        (
            "q.enqueue(1)",
            "t.start(); q.dequeue(); q.dequeue()",
            "t will enqueue no more, but q is still open",
        ),
        (
            "q.dequeue()",
            "t.start(); t.join(); q.enqueue(1)",
            "main waits for t to end; t waits for main to enqueue to q",
        ),
        ("q.dequeue()", "t.start(); t.join(); q.close()", "would close q only after its join"),
        ("'while q.size() < 2: pass'", "t.start(); q.enqueue(1); t.join()", "t loops on q.size()"),
        ("q.enqueue_many([1, 2, 3])", "t.start(); q.dequeue()", "main will dequeue no more"),
        ("q.enqueue(1)", "q.dequeue()", "t was never started"),
        ("'while not coord.should_stop(): pass'", "t.start()", "Nobody calls coord.request_stop"),
        ("'while True: pass'", "t.start()", "loop that nothing ends"),
    ],
)
def test_hangs_that_no_lesson_shows(worker, main, cause):
    run = ran(f"queues: {{q: {{capacity: 1}}}}\nthreads:\n  t:\n    code: {worker}\nmain: {main}")
    assert run.outcome == "hang"
    assert cause in explain(run).cause.text


def test_a_worker_that_checked_the_size_is_blamed_and_not_the_join():
    program = load(str(CASES / "check-size-then-dequeue.yaml"))[0]
    run = ran(program, "main:3 worker-0 worker-1:7")
    assert "worker-0 checked q.size()" in explain(run).cause.text


def test_a_deadlock_names_its_ring_and_not_the_thread_that_joins_it():
    run = ran(
        """
        queues: {a: {capacity: 1}, b: {capacity: 1}}
        threads:
          t1: {code: a.dequeue(); b.enqueue(1)}
          t2: {code: b.dequeue(); a.enqueue(1)}
        main: t1.start(); t2.start(); t1.join()
        """
    )
    ring = "t1 waits for t2 to enqueue to a; t2 waits for t1 to enqueue to b"
    assert explain(run).cause.text == f"A deadlock: {ring}."


@pytest.mark.parametrize(
    ("queue", "coordinator", "cause"),
    [("q", False, "qr was never handed `coord`"), ("other", True, "closes only that runner's")],
)
def test_running_out_of_grace_is_a_symptom_and_not_a_cause(queue, coordinator, cause):
    run = ran(f"""
        queues: {{q: {{capacity: 1}}, other: {{capacity: 1}}}}
        runners: {{qr: {{queue: {queue}, enqueue_ops: [q.enqueue(1)]}}}}
        coordinator: {coordinator}
        main: qr.create_threads(); q.dequeue(); sleep(1); coord.request_stop(); coord.join()
    """)
    assert cause in explain(run).cause.text


@pytest.mark.parametrize(
    "ending", ["finally: q.close()", "except ValueError as e: coord.request_stop(e)"]
)
def test_a_producers_error_is_the_cause_however_it_is_passed_on(ending):
    run = ran(f"""
        queues: {{q: {{capacity: 1}}}}
        threads:
          t:
            code: |
              try: q.enqueue(int("x"))
              {ending}
        main: t.start(); q.dequeue()
    """)
    assert "ValueError on line 6" in explain(run).cause.text


def test_the_priority_queues_lost_batch_is_called_a_bug_of_tensorflows():
    run = ran(
        "queues: {q: {kind: priority, capacity: 3}}\n"
        "main: q.enqueue((1, 1)); q.close(); q.dequeue_up_to(2)"
    )
    assert "bug of TensorFlow's" in explain(run).cause.text
