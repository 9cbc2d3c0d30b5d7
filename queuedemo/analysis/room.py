"""Not counting the free slots of a queue that nobody will read again.

Such a queue only fills. While it has room for any one enqueue, the search can forget how much,
and let each enqueue leave it either still ample or nearly full. That allows every real run and
perhaps some more, so the endings found are an upper bound, to be confirmed by real runs.
"""

from collections.abc import Callable

from queuedemo.engine.queues import Queue
from queuedemo.engine.state import State
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import Call, Program
from queuedemo.scenario.trees import Const

_LARGEST_BATCH = 16  # each enqueue is tried this many ways


class Room:
    def __init__(self, program: Program) -> None:
        self.batches: dict[str, int] = {}  # the most that one enqueue offers, by queue
        for call in program.calls():
            if call.op.touch is Touch.PUT:
                name = program.queues[call.subject].name
                self.batches[name] = max(self.batches.get(name, 1), _batch(call))

    def is_ample(self, queue: Queue) -> bool:
        batch, capacity = self.batches.get(queue.spec.name, 1), queue.spec.capacity
        return batch <= _LARGEST_BATCH and capacity > max(2 * batch, queue.size + batch)

    def blur(self, state: State, call: Call, choose: Callable[[int], int]) -> bool:
        """Before an enqueue on an unread queue, choose how much room it has, if that is open."""
        queue = state.queues[call.subject]
        if queue.closed or not self.is_ample(queue):
            return False
        batch = self.batches[queue.spec.name]
        room = batch + 1 + choose(batch + 1)
        state.queue_to_change(call.subject).size = queue.spec.capacity - room
        return True


def _batch(call: Call) -> int:
    if call.op.name == "enqueue":
        return 1
    elements = call.trees[0]
    return len(elements.value) if isinstance(elements, Const) else _LARGEST_BATCH + 1
