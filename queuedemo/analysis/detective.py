"""The root cause of a wait that will never end, worked out from the state alone.

Starting from the threads that hold everything up, it follows each to the threads that could have
helped it. Every thread on the way may offer causes, and the deepest one wins.
"""

from collections.abc import Iterator

from queuedemo.analysis.causes import Cause, blame, cause
from queuedemo.analysis.phrases import names_of
from queuedemo.analysis.wiring import Wiring
from queuedemo.engine.coordinator import awaited
from queuedemo.engine.state import BLOCKED, CREATED, FAILED, NEW, State
from queuedemo.scenario.errors import Error
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import MAIN, Call

# What another thread would have to do for each kind of call to get anywhere.
_HELP = {
    Touch.PUT: Touch.TAKE,
    Touch.CLOSE: Touch.TAKE,
    Touch.TAKE: Touch.PUT,
    Touch.SIZE: Touch.PUT,
    Touch.READ: Touch.WRITE,
    Touch.SEE_STOP: Touch.ASK_STOP,
    Touch.AWAIT_STOP: Touch.ASK_STOP,
}


def is_out_of_grace(state: State, who: int, error: Error) -> bool:
    """Whether an error is coord.join()'s complaint about threads that are still running."""
    call = state.program.code[error.pc]
    return (
        error.thread == who
        and isinstance(call, Call)
        and call.op.touch is Touch.JOIN_ALL
        and error.kind is RuntimeError
    )


class Detective:
    def __init__(self, state: State, moving: frozenset[int] = frozenset()) -> None:
        self.state = state
        self.program = state.program
        self.wiring = Wiring(state.program)
        self.moving = moving
        self.is_stopped = state.coordinator.stopped_by is not None

    def is_looping(self, who: int) -> bool:
        thread = self.state.threads[who]
        return self.state.is_alive(who) and (
            thread.status is not BLOCKED or thread.pc in self.moving
        )

    def calls_of(self, who: int) -> list[Call]:
        """The call that a thread is stuck in, or those that it repeats."""
        pcs = [pc for pc in self.program.routine_of(who).pcs if pc in self.moving]
        if not pcs or not self.is_looping(who):
            pcs = [self.state.threads[who].pc]
        return [self.program.call_at(pc) for pc in pcs]

    def root_cause(self, stuck: list[int]) -> Cause:
        causes, pending, seen = list[Cause](), list(stuck), set[int]()
        for who in pending:  # it grows as helpers are found
            if (pc := self.state.threads[who].pc) not in seen:
                seen.add(pc)
                for call in self.calls_of(who):
                    helpers = self._helpers(who, call)
                    causes += self._causes(who, call, helpers)
                    pending += filter(self.state.is_alive, helpers)
        return min(causes, key=lambda found: found.rank)

    def _helpers(self, who: int, call: Call) -> list[int]:
        """The threads that could have let this call finish."""
        if who in self.state.joins:
            return list(awaited(self.state, who))
        if (needed := _HELP.get(call.op.touch)) is None:
            return []
        helpers = [other for other in self.wiring.users(needed, call.subject) if other != who]
        if needed is Touch.ASK_STOP:  # a runner asks for a stop only when it fails
            return [other for other in helpers if not self.program.runs_for_runner(other)]
        return helpers

    def _able(self, threads: list[int], touch: Touch, subject: int) -> list[int]:
        """Those that are alive, and still have such a call ahead of them."""
        alive = filter(self.state.is_alive, threads)
        return [
            who for who in alive if self.wiring.may_yet(self.state.threads[who].pc, touch, subject)
        ]

    def _group_name(self, who: int) -> str:
        return self.program.groups[self.program.threads[who].group].name

    def _causes(self, who: int, call: Call, helpers: list[int]) -> Iterator[Cause]:
        touch = call.op.touch
        names = {"name": self.state.name(who), "group": self._group_name(who), "call": call.text}
        if call.op.owner == "queue":
            names["queue"] = self.program.queues[call.subject].name
        for helper in helpers:
            yield from self._absent(helper, call, names)
        if touch is Touch.TAKE:
            yield from self._starved(who, call, helpers, names)
        if touch in (Touch.PUT, Touch.CLOSE) and not self.is_looping(who):
            yield from self._choked(who, call, helpers, names)
        yield from self._unstopped(who, call, names)
        if not self.is_looping(who):
            yield self._deadlock(who) or cause("stuck", **names)
        elif touch is Touch.SIZE:
            yield cause("polls a size", **names)
        elif touch is Touch.READ and not helpers:
            yield cause("polls a variable", variable=call.text, **names)
        else:
            yield cause("loop", **names)

    def _absent(self, helper: int, call: Call, names: dict[str, str]) -> Iterator[Cause]:
        """A helper that died, or that never started."""
        state, group = self.state, self.program.groups[self.program.threads[helper].group]
        status, is_producer = (
            state.threads[helper].status,
            call.op.touch in (Touch.TAKE, Touch.SIZE),
        )
        if status is FAILED:
            error = next(error for who, error in reversed(state.deaths) if who == helper)
            kind = "runner died" if group.runner else "producer died"
            if not is_out_of_grace(state, helper, error):  # that death is a symptom
                yield cause(kind if is_producer else "other died", **names | blame(state, error))
        elif status is CREATED:
            yield cause("only created", group=group.name)
        elif status is NEW and group.runner:
            yield cause(
                "runner not started" if group.runner.registered else "not registered",
                group=group.name,
            )
        elif status is NEW:
            yield cause("thread not started", group=group.name)
        elif is_producer and (kept := state.coordinator.error) and kept.thread == helper:
            yield cause("error handed over", **names | blame(state, kept))

    def _starved(
        self, who: int, call: Call, producers: list[int], names: dict[str, str]
    ) -> Iterator[Cause]:
        queue = self.state.queues[call.subject]
        spec = queue.spec
        if spec.kind == "priority" and 0 <= spec.capacity < queue.wanted:
            yield cause("batch never fits", count=queue.wanted, **names)
        if queue.closed:
            yield cause("asks a closed queue", **names)
        if queue.closed or self._able(producers, Touch.PUT, call.subject):
            return
        if spec.min_after_dequeue and queue.size:
            yield cause("floor", count=spec.min_after_dequeue, **names)
        has_rivals = len(self.wiring.users(Touch.TAKE, call.subject)) > 1
        if has_rivals and self.wiring.does(who, Touch.SIZE, call.subject):
            yield cause("stale size", **names)
        for joiner in self._able(list(self.state.joins), Touch.CLOSE, call.subject):
            yield cause("close after join", other=self.state.name(joiner), **names)
        yield cause(
            "never closed" if producers else "no producer",
            other=names_of(self.state, producers),
            **names,
        )

    def _choked(
        self, who: int, call: Call, consumers: list[int], names: dict[str, str]
    ) -> Iterator[Cause]:
        if self.program.queues[call.subject].capacity == 0:
            yield cause("no capacity", **names)
        if call.op.touch is Touch.CLOSE:
            yield cause("close in line", **names)
        if not self._able(consumers, Touch.TAKE, call.subject):
            yield cause(
                "consumer done" if consumers else "no consumer",
                other=names_of(self.state, consumers),
                **names,
            )

    def _unstopped(self, who: int, call: Call, names: dict[str, str]) -> Iterator[Cause]:
        """A background thread that was never asked to stop, or that missed the request."""
        state, touch = self.state, call.op.touch
        # Main has no more use for it, unless main has queue calls still to make.
        is_joining = MAIN in state.joins and not self._deadlock(MAIN)
        is_spare = (
            is_joining
            or not state.is_alive(MAIN)
            or (who == MAIN and touch in (Touch.SEE_STOP, Touch.AWAIT_STOP))
        )
        listens = self.wiring.does(who, Touch.SEE_STOP) or self.wiring.does(who, Touch.AWAIT_STOP)
        if self.program.runs_for_runner(who) and not self.program.scenario.coordinator:
            yield from [cause("no coord", **names)] * is_spare
        elif listens and not self.is_stopped:
            yield from [cause("join without stop" if is_joining else "no stop", **names)] * is_spare
        elif listens and touch in (Touch.PUT, Touch.TAKE) and not self.is_looping(who):
            missed = "stop missed when full" if touch is Touch.PUT else "stop missed when empty"
            is_misplaced = self.program.runs_for_runner(who) and touch is Touch.PUT
            yield cause("wrong queue" if is_misplaced else missed, **names)

    def _deadlock(self, who: int) -> Cause | None:
        """Follow blocked threads to those that would free them, until one comes round again."""
        chain: list[int] = []
        while who not in chain:
            chain.append(who)
            call = self.program.call_at(self.state.threads[who].pc)
            helpers = self._helpers(who, call)
            if who not in self.state.joins:
                helpers = self._able(helpers, _HELP[call.op.touch], call.subject)
            blocked = [other for other in helpers if not self.is_looping(other)]
            if not blocked:
                return None
            who = blocked[0]
        ring = chain[chain.index(who) :]
        touches = [self.program.call_at(self.state.threads[each].pc).op.touch for each in ring]
        if Touch.AWAIT_STOP in touches:
            return None
        links = [self._link(each, ring[(at + 1) % len(ring)]) for at, each in enumerate(ring[:4])]
        text = "; ".join(links + ["and so on"] * (len(ring) > 4))
        if joiners := [each for each in ring if each in self.state.joins]:
            return cause("deadlock on a join", ring=text, name=self.state.name(joiners[0]))
        return cause("deadlock" if Touch.TAKE in touches else "deadlock when full", ring=text)

    def _link(self, who: int, other: int) -> str:
        call, deed = self.program.call_at(self.state.threads[who].pc), "end"
        if call.op.owner == "queue":
            verb = "enqueue to" if call.op.touch is Touch.TAKE else "dequeue from"
            deed = f"{verb} {self.program.queues[call.subject].name}"
        return f"{self.state.name(who)} waits for {self.state.name(other)} to {deed}"
