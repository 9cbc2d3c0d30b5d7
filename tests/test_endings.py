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
        ("q.enqueue(1)", "t.start(); q.dequeue(); q.dequeue()", "t finished without closing q"),
        ("q.dequeue()", "t.start(); t.join(); q.enqueue(1)", "A deadlock"),
        ("q.enqueue_many([1, 2, 3])", "t.start(); q.dequeue()", "has stopped dequeuing"),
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
