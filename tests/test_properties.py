"""What must hold of any scenario: checked on generated ones, from fixed seeds."""

import random
from collections import Counter

import pytest
from generator import generated, scenario_text
from support import compiled, deaths, ran

from queuedemo.analysis.endings import explain
from queuedemo.analysis.explore import ALL_REDUCTIONS, find_outcomes, if_threads_are_slow
from queuedemo.analysis.outputs import find_outputs
from queuedemo.analysis.prints import find_prints
from queuedemo.analysis.run import Run
from queuedemo.analysis.space import Reductions
from queuedemo.engine.state import FINISHED
from queuedemo.scenario.schedule import format_schedule

SEEDS = range(150)
STATES = 4000
NONE = Reductions(erase=False, merge=False, order=False)
EACH = [NONE._replace(**{name: True}) for name in ("erase", "merge", "order")] + [ALL_REDUCTIONS]


def result(run):
    return run.outcome, run.printed, deaths(run), run.steps, run.state.now, run.warnings


@pytest.mark.parametrize("seed", SEEDS)
def test_every_run_replays_from_its_schedule_alone(seed):
    program = generated(seed)
    run = Run(program, seed=seed).finish()

    again = ran(program, format_schedule(run.schedule, program), seed=seed + 1)

    assert result(again) == result(run)
    assert explain(run).headline


@pytest.mark.parametrize("seed", SEEDS)
def test_the_search_agrees_with_itself_and_with_runs(seed):
    program = generated(seed)
    plain = find_outcomes(program, STATES, reductions=NONE)
    verdicts = [find_outcomes(program, STATES, reductions=each) for each in EACH]

    for verdict in [plain, *verdicts]:
        if not (plain.cut_short or verdict.cut_short):
            assert verdict.fates.keys() == plain.fates.keys()
        for outcome, witness in verdict.outcomes.items():
            assert Run(program, witness).finish().outcome == outcome
    if not (verdict := verdicts[-1]).cut_short:
        runs = [Run(program, seed=other).finish() for other in range(5)]
        assert {run.outcome for run in runs} <= verdict.outcomes.keys()
        for outcome, witness in if_threads_are_slow(program, verdict, STATES).outcomes.items():
            assert Run(program, witness).finish().outcome == outcome


@pytest.mark.parametrize("seed", [seed for seed in SEEDS if "sleep" in scenario_text(seed)])
def test_the_reductions_keep_what_slow_threads_can_do(seed):
    program = generated(seed)
    plain = find_outcomes(program, STATES, slow=True, reductions=NONE)
    reduced = find_outcomes(program, STATES, slow=True)
    assert plain.cut_short or reduced.cut_short or plain.outcomes.keys() == reduced.outcomes.keys()


def test_most_generated_scenarios_are_searched_whole_and_all_outcomes_occur():
    verdicts = [find_outcomes(generated(seed), STATES, reductions=NONE) for seed in SEEDS[:60]]

    assert sum(not verdict.cut_short for verdict in verdicts) > 50
    assert {outcome for verdict in verdicts for outcome in verdict.outcomes} >= {
        "clean",
        "error",
        "hang",
    }


@pytest.mark.parametrize("seed", SEEDS[:60])
def test_what_a_run_prints_is_found_by_the_searches_for_output(seed):
    program = generated(seed)
    run = Run(program, seed=100).finish()

    answer = find_prints(program, run.printed[:4], STATES)

    assert answer.possible is not False
    if answer.possible:
        assert (
            Run(program, answer.schedule).finish().printed[:4][: len(run.printed)]
            == run.printed[:4]
        )
    if run.outcome != "unfinished" and (outputs := find_outputs(program)).complete:
        assert tuple(run.printed) in ([output.printed for output in outputs.found] or [()])


def traffic(seed):
    """Producers of distinct numbers, consumers of every kind, and someone who closes."""
    rng = random.Random(seed)
    kind, capacity = rng.choice(["fifo", "shuffle", "padding", "priority"]), rng.randint(1, 4)
    floor = rng.randrange(capacity) if kind == "shuffle" else 0
    one, many = "n", "[n + 1, n + 2]"
    if kind == "padding":
        one, many = "[n]", "[[n + 1], [n + 2]]"
    if kind == "priority":
        one, many = "(n % 2, n)", "([1, 0], [n + 1, n + 2])"
    batch = "dequeue_many" if kind == "priority" else rng.choice(["dequeue_many", "dequeue_up_to"])
    return f"""
        queues:
          q: {{kind: {kind}, capacity: {capacity}, min_after_dequeue: {floor}, dtype: int32}}
        threads:
          producer:
            count: {rng.randint(1, 3)}
            code: |
              for n in range(100 * thread_index, 100 * thread_index + 9, 3):
                  q.enqueue({one})
                  q.enqueue_many({many})
          consumer:
            count: {rng.randint(1, 3)}
            code: |
              for i in range({rng.randint(1, 6)}):
                  q.dequeue()
                  q.{batch}({rng.randint(1, 3)})
        main: |
          producer.start()
          consumer.start()
          for i in range({rng.randint(0, 30)}):
              pass
          q.close(cancel_pending_enqueues={rng.random() < 0.5})
    """


@pytest.mark.parametrize("seed", SEEDS)
def test_no_element_is_invented_duplicated_or_lost(seed):
    run = Run(compiled(traffic(seed)), seed=seed)
    offered, accepted, delivered = Counter(), Counter(), Counter()

    def numbers(elements):
        return [int(element[-1].flat[0]) for element in elements]

    def watch(move, events):
        for event in events:
            name = run.program.call_at(event.thread.pc).op.name if event.thread.arguments else ""
            if name.startswith("enqueue"):
                offered.update(numbers(event.thread.arguments[0]))
                if event.kind is FINISHED:
                    accepted.update(numbers(event.thread.arguments[0]))
            elif name.startswith("dequeue") and event.kind is FINISHED:
                values = event.value[-1] if type(event.value) is tuple else event.value
                delivered.update(map(int, values.flat))

    run.on_step = watch
    queue = run.finish().state.queues[0]

    present = delivered + Counter(numbers(queue.store.first(queue.size) + queue.held))
    assert set(present.values()) <= {1}
    assert accepted.keys() <= present.keys() <= offered.keys()
