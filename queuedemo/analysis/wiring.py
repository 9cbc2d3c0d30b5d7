"""Who does what to which queue, read off a program's code."""

from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import NOWHERE, Call, Program


class Wiring:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.uses = [
            {(call.op.touch, call.subject) for call in program.calls(routine.pcs)}
            for routine in program.routines
        ]

    def does(self, who: int, touch: Touch, subject: int = 0) -> bool:
        return (touch, subject) in self.uses[self.program.threads[who].routine]

    def may_yet(self, pc: int, touch: Touch, subject: int) -> bool:
        """Whether a thread that stands at `pc` has such a call ahead of it."""
        pending, seen = [pc], {NOWHERE}
        while pending:
            if (pc := pending.pop()) not in seen:
                seen.add(pc)
                call = self.program.code[pc]
                if isinstance(call, Call) and (call.op.touch, call.subject) == (touch, subject):
                    return True
                pending += (*self.program.after(pc), call.handler)
        return False

    def users(self, touch: Touch, subject: int = 0) -> list[int]:
        return [who for who in range(len(self.program.threads)) if self.does(who, touch, subject)]

    def flow_order(self) -> list[int]:
        """The queues, each after those that feed it."""
        queues = range(len(self.program.queues))
        feeders: dict[int, set[int]] = {queue: set() for queue in queues}
        for uses in self.uses:
            sources = {queue for touch, queue in uses if touch is Touch.TAKE}
            for touch, queue in uses:
                if touch is Touch.PUT and queue not in sources:
                    feeders[queue] |= sources
        order = []
        while feeders:
            # In a ring every queue has a feeder left, and the first declared goes first.
            queue = min(feeders, key=lambda queue: bool(feeders[queue] & feeders.keys()))
            order.append(queue)
            del feeders[queue]
        return order
