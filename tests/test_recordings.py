"""Call sequences recorded from real TensorFlow, replayed through the compiler and the engine."""

import gzip
import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
from support import compiled

from queuedemo.engine.state import FINISHED, RAISED
from queuedemo.engine.step import begin, step
from queuedemo.scenario.program import MAIN

with gzip.open(Path(__file__).parent / "data" / "recordings.jsonl.gz", "rt") as lines:
    CASES = [json.loads(line) for line in lines]


def argument(call):
    if "priority" in call:
        return call["priority"], call["value"]
    if "priorities" in call:
        return call["priorities"], call["values"]
    return next(
        (call[key] for key in ("value", "values", "n", "cancel_pending") if key in call), None
    )


def code(call):
    if call["op"] in ("size", "dequeue"):
        return f"q.{call['op']}()"
    # Through a local, as TensorFlow was fed: a bad literal would be refused at load.
    return f"fed = {argument(call)!r}\nq.{call['op']}(fed)"


def scenario(case):
    threads = {f"call{at}": {"code": code(call)} for at, call in enumerate(case["calls"])}
    main = "\n".join(f"{name}.start()" for name in threads)
    queue = {"shape": "any"} | case["queue"]
    return json.dumps({"queues": {"q": queue}, "threads": threads, "main": main})


def replay(case):
    """For each call that finished: after which call it did, and its last event."""
    state, chance, endings = begin(compiled(scenario(case))), Random(0), {}
    for at in range(len(case["calls"])):
        for who in (MAIN, at + 1):
            events = step(state, who, lambda _: chance.random()) if who in state.ready else []
            for event in events:
                if event.who != MAIN and event.kind in (FINISHED, RAISED):
                    endings[event.who - 1] = at, event
    return endings


def rows(call, result):
    """A recorded result as a list of (priority, value)."""
    if call["op"] == "dequeue":
        is_ranked = isinstance(result, dict)
        return [(result["priority"], result["value"]) if is_ranked else (None, result)]
    if isinstance(result, dict):
        return list(zip(result["priorities"], result["values"], strict=True))
    return [(None, value) for value in result]


def offered(case):
    """Every (priority, value) that some call tried to enqueue."""
    for call in case["calls"]:
        if call["op"] == "enqueue":
            yield call.get("priority"), call["value"]
        elif call["op"] == "enqueue_many":
            priorities = call.get("priorities", [None] * len(call["values"]))
            yield from zip(priorities, call["values"], strict=False)


def as_recorded(call, value):
    if type(value) is not tuple:
        return np.asarray(value).tolist()
    keys = ("priority", "value") if call["op"] == "dequeue" else ("priorities", "values")
    return {key: np.asarray(part).tolist() for key, part in zip(keys, value, strict=True)}


def check_result(case, call, value, undelivered):
    result = as_recorded(call, value)
    if not call.get("order_free"):
        assert result == call["result"]
    if not call["op"].startswith("dequeue"):
        return
    tensor = value[1] if type(value) is tuple else value
    dtype = "object" if case["queue"]["dtype"] == "string" else case["queue"]["dtype"]
    assert type(tensor) is str or tensor.dtype == dtype
    if "result_shape" in call:
        assert list(tensor.shape) == call["result_shape"]
    found, recorded = rows(call, result), rows(call, call["result"])
    assert [priority for priority, _ in found] == [priority for priority, _ in recorded]
    for row in found if case["queue"]["kind"] != "padding" else ():
        assert row in undelivered
        undelivered.remove(row)


def test_no_recording_is_missing():
    assert len(CASES) == 593


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_every_call_ends_as_it_did_on_tensorflow(case):
    endings, undelivered = replay(case), list(offered(case))
    for at, call in enumerate(case["calls"]):
        finished_after, event = endings.get(at, (None, None))
        assert finished_after == call["finished_after"], call
        if "error" in call:
            assert event.kind is RAISED, call
            assert {"type": event.value.name, "message": event.value.message} == call["error"]
        elif "result" in call:
            assert event.kind is FINISHED, (call, event.value)
            check_result(case, call, event.value, undelivered)
