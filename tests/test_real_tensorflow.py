"""Exported scripts, run on real TensorFlow and compared with the engine.

Opt-in: QUEUEDEMO_TF_PYTHON=/path/to/python pytest -m tensorflow
"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import compiled

from queuedemo.analysis.explore import find_outcomes, if_threads_are_slow
from queuedemo.analysis.outputs import find_outputs
from queuedemo.analysis.run import Run
from queuedemo.scenario.library import lesson_names, load
from queuedemo.scenario.mistakes import BadInput
from queuedemo.scenario.values import TICKS_PER_SECOND
from queuedemo.view.tensorflow_script import to_tensorflow

pytestmark = pytest.mark.tensorflow

PYTHON = os.environ.get("QUEUEDEMO_TF_PYTHON", sys.executable)
CASES = sorted(map(str, (Path(__file__).parent / "data" / "cases").glob("*.yaml")))
MAX_STATES = 50_000  # a shorter search finds fewer outcomes, which only makes the test stricter
PATIENCE = 120  # seconds, for a script that is sure to end

# What the lessons leave untried. Each has one possible output.
TRANSLATIONS = {
    "printing": """
        queues:
          q: {capacity: 9}
          words: {capacity: 9, dtype: string}
          pairs: {capacity: 9, dtype: [int32, string], shape: [[2], []]}
        threads:
          lister:
            code: print([q.dequeue(), q.dequeue()])
        main: |
          q.enqueue_many([0.2, 0.1, 0.3, 0.05, 0.7])
          x = q.dequeue()
          print(f"{x} {x:.2f} {'it' + 's'} {{x}}", q.is_closed() is False, sep="|")
          lister.start()
          lister.join()
          sleep(q.dequeue())
          print(q.dequeue(timeout=x))
          words.enqueue_many(["a", "b", "ç"])
          print(words.dequeue(), words.dequeue_many(2))
          pair = ([1, 2], "one")
          for i in range(3):
              pairs.enqueue(pair)
          print(pairs.dequeue())
          rows, labels = pairs.dequeue_up_to(2)
          print(rows, labels)
        """,
    "references-and-copies": """
        queues:
          q: {capacity: 9}
        variables:
          a: 0.0
          b: {value: 0.0, resource: true}
        main: |
          for i in range(1, 3):
              q.enqueue(a.assign_add(i))
              q.enqueue(sess.run(a))
              q.enqueue(a + 0.5)
              q.enqueue(b.assign_add(1))
          print(q.dequeue_many(8))
        """,
    "order-inside-an-op": """
        queues:
          source: {capacity: 9, dtype: int32}
          pairs: {capacity: 9, dtype: [int32, int32]}
          q: {capacity: 9, dtype: [int32, int32, int32, int32]}
        variables:
          a: 0
          b: {value: 0, resource: true}
        runners:
          pairer:
            queue: pairs
            enqueue_ops:
              - pairs.enqueue((source.dequeue(), source.dequeue() - source.dequeue()))
          counter:
            queue: q
            epochs: 3
            enqueue_ops:
              - |
                before = a
                after = b.assign_add(2)
                a.assign_add(1)
                b.assign_add(1)
                q.enqueue((before, a, after, b))
        main: |
          source.enqueue_many(range(9))
          source.close()
          start_queue_runners()
          pairer.join()
          counter.join()
          print(pairs.dequeue_many(3))
          print(q.dequeue_many(3))
        """,
    "python-inside-an-op": """
        queues:
          source: {capacity: 9, dtype: [string, int32]}
          q: {kind: priority, capacity: 9, dtype: [string, float32], shape: [[], [2]]}
        runners:
          qr:
            queue: q
            enqueue_ops:
              - |
                word, n = source.dequeue()
                chance = random()
                sleep(chance / 100)
                print("got", word, n)
                row = [float(n) / 2, len(word)]
                q.enqueue((-int(n), f"{word}!", row))
        main: |
          source.enqueue_many((["é", "two"], [1, 2]))
          source.close()
          qr.create_threads(start=False)
          qr.start()
          qr.join()
          print(q.dequeue_many(2))
        """,
    "pasted-lines-and-taken-names": """
        queues:
          time: {capacity: 2, dtype: int16}
        runners:
          threading:
            queue: time
            epochs: 1
            enqueue_ops: [time.enqueue(7)]
        coordinator: true
        close_session: true
        main: |
          threads = threading.create_threads(sess, coord=coord, start=True)
          sum = [time.dequeue().eval()]
          time.sleep(0.01)
          try:
              sess.run(time.dequeue())
          except tf.errors.OutOfRangeError as error:
              print(sum, len(sum))
          try:
              raise CancelledError("by hand")
          except (ValueError, OpError) as error:
              coord.request_stop()
          print(error.message)
          coord.join(threads)
        """,
    "timeouts-and-joins": """
        queues:
          q: {capacity: 1, dtype: int32}
        runners:
          qr:
            queue: q
            epochs: 2
            enqueue_ops: [q.enqueue(1)]
        threads:
          taker:
            count: 2
            code: |
              sleep(0.1 * thread_index)
              q.dequeue()
          unused:
            code: print("never")
        main: |
          try:
              q.dequeue(timeout=0.0001)
          except DeadlineExceededError:
              print("late")
          qr.create_threads()
          taker.start()
          coord.join()
          print(q.size(), q.is_closed())
          sess.close()
          q.size()
        """,
}


@pytest.fixture(scope="module")
def startup_seconds():
    started = time.monotonic()
    try:
        check = subprocess.run(
            [PYTHON, "-c", "import tensorflow.compat.v1"], capture_output=True, timeout=PATIENCE
        )
    except OSError as error:
        pytest.skip(f"cannot run QUEUEDEMO_TF_PYTHON={PYTHON}: {error}")
    if check.returncode:
        pytest.skip(f"{PYTHON} has no tensorflow: set QUEUEDEMO_TF_PYTHON to a Python that has")
    return time.monotonic() - started


def run_script(path, seconds):
    """Its outcome, its output and its log. Still running at the limit counts as a hang."""
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
    try:
        done = subprocess.run(
            [PYTHON, "-u", path], capture_output=True, timeout=seconds, env=environment
        )
    except subprocess.TimeoutExpired as late:
        return "hang", text_of(late.stdout), text_of(late.stderr)
    log = text_of(done.stderr)
    # TensorFlow 2 can abort when Python, already exiting, ends a daemon thread that is inside it.
    aborted_at_exit = log.endswith("FATAL: exception not rethrown\n")
    if done.returncode not in (0, 1) and not aborted_at_exit:
        return f"crash {done.returncode}", text_of(done.stdout), log
    main_died = "Traceback" in log if aborted_at_exit else done.returncode == 1
    anyone_died = main_died or "Exception in thread" in log
    return "error" if anyone_died else "clean", text_of(done.stdout), log


def text_of(output):
    return (output or b"").decode(errors="replace").replace("\r\n", "\n")


def possible_outcomes(program):
    usual = find_outcomes(program, MAX_STATES)
    return {*usual.outcomes, *if_threads_are_slow(program, usual, MAX_STATES).outcomes}


def pattern_of(line):
    """TensorFlow numbers its queues, and wraps a queue's error in lines about the graph."""
    if error := re.fullmatch(r"(\w+Queue) '\w+'( is closed.*)", line):
        return rf"(?s:.*){error[1]} '\w+'{re.escape(error[2])}(?s:.*)\n"
    return re.escape(line) + r"\n"


def check_on_tensorflow(program, folder, startup_seconds):
    path = folder / "lesson.py"
    path.write_text(to_tensorflow(program), encoding="utf-8")
    outcomes = possible_outcomes(program)
    seconds = PATIENCE
    if "hang" in outcomes:
        seconds = 2 * startup_seconds + 5 + 2 * Run(program).finish().state.now / TICKS_PER_SECOND

    outcome, printed, log = run_script(path, seconds)

    print(f"TensorFlow: {outcome}; the engine: {', '.join(sorted(outcomes))}")
    assert outcome in outcomes, log
    outputs = find_outputs(program).found
    if len(outputs) == 1:
        lines = outputs[0].printed
        assert re.fullmatch("".join(map(pattern_of, lines)), printed), f"{lines}\n{printed}\n{log}"


@pytest.mark.parametrize("name", lesson_names() + CASES, ids=lambda name: Path(name).stem)
def test_a_scenario_ends_as_the_engine_says_it_can(name, tmp_path, startup_seconds):
    try:
        check_on_tensorflow(load(name)[0], tmp_path, startup_seconds)
    except BadInput as refusal:
        pytest.skip(f"it cannot be exported: {refusal}")


@pytest.mark.parametrize("name", TRANSLATIONS)
def test_a_translation_prints_what_the_engine_prints(name, tmp_path, startup_seconds):
    program = compiled(TRANSLATIONS[name])
    assert len(find_outputs(program).found) == 1

    check_on_tensorflow(program, tmp_path, startup_seconds)
