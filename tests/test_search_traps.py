"""Scenarios on which a careless reduction lies. Seeded runs are the witnesses here."""

import pytest
from support import compiled

from queuedemo.analysis.explore import find_outcomes
from queuedemo.analysis.prints import find_prints
from queuedemo.analysis.run import Run

SHARED = """
queues: {q: {capacity: 1, dtype: int32}, f: {capacity: 2}}
variables: {v: {value: 0, resource: true}}
"""
TRAPS = {
    "a blocked enqueue holds a copy": """
threads: {a: {code: q.enqueue(v)}}
main: q.enqueue(9); a.start(); v.assign(1); sleep(1); q.dequeue(); assert q.dequeue() == 1
""",
    "a second create_threads depends on who has ended": """
runners: {qr: {queue: q, enqueue_ops: [q.enqueue(1); raise ValueError]}}
main: qr.create_threads(); qr.create_threads(); q.dequeue(); q.dequeue()
""",
    "zero has a sign": """
threads: {a: {code: f.enqueue(0.0)}, b: {code: f.enqueue(-0.0)}}
main: a.start(); b.start(); sleep(1); assert str(f.dequeue()) == "0.0"
""",
    "two grace periods end together": """
threads:
  a: {code: sleep(1); coord.join()}
  b: {code: "sleep(1)\\ntry: coord.join()\\nexcept RuntimeError: pass"}
main: coord.request_stop(); a.start(); b.start()
""",
    "a copy of a counter waits in line": """
threads: {a: {code: q.enqueue(v); v.assign_add(1); q.enqueue(v)}}
main: a.start(); sleep(1); v.assign_add(1); print(q.dequeue()); print(q.dequeue())
""",
    "an error names one of two twins": """
threads: {a: {count: 2, daemon: true, code: q.dequeue()}}
main: |
  a.start(); q.enqueue(1); coord.request_stop()
  try: coord.join()
  except RuntimeError as error: print(error)
""",
    "a runner is restarted for ever": """
runners: {qr: {queue: q, epochs: 1, enqueue_ops: [q.size()]}}
threads: {a: {daemon: true, code: "while True: qr.create_threads(daemon=True)"}}
main: a.start(); sleep(1); print("hi")
""",
    "a long but finite loop runs beside a sleeper": """
threads: {a: {code: "for i in range(17000): pass\\nv.assign(1)"}}
main: a.start(); sleep(1); assert v == 1
""",
}


@pytest.mark.parametrize("trap", TRAPS)
def test_the_search_finds_all_that_runs_do(trap):
    program = compiled(SHARED + TRAPS[trap])
    runs = [Run(program, seed=seed).finish() for seed in range(3 if "long" in trap else 40)]
    verdict = find_outcomes(program)

    assert not verdict.cut_short
    assert verdict.outcomes.keys() == {run.outcome for run in runs}
    for printed in {tuple(run.printed) for run in runs}:
        assert find_prints(program, list(printed), 10_000).possible


def test_a_copy_waiting_in_line_is_not_mistaken_for_a_hang():
    program = compiled(f"""{SHARED}
threads:
  flip: {{daemon: true, code: "while True: v.assign(1); v.assign(0)"}}
  feed: {{daemon: true, code: "while True: q.enqueue(v)"}}
main: |
  flip.start(); feed.start()
  while q.dequeue() == 0: sleep(1)
""")
    assert {Run(program, seed=seed).finish().outcome for seed in range(30)} == {"clean"}


def test_a_slow_producer_can_miss_a_timeout():
    program = compiled(f"""{SHARED}
threads: {{a: {{code: q.dequeue(timeout=1)}}, b: {{code: sleep(2)}}}}
main: a.start(); b.start(); q.enqueue(1)
""")
    assert find_outcomes(program, slow=True).outcomes.keys() == {"clean", "error"}
