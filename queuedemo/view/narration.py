"""One step in plain words."""

from collections.abc import Callable, Iterator

import numpy as np

from queuedemo.analysis.meter import items_in
from queuedemo.analysis.phrases import names_of, plural, seconds
from queuedemo.analysis.timeline import Moment
from queuedemo.analysis.waits import obstacle
from queuedemo.engine.state import (
    ENDED,
    FINISHED,
    NOTED,
    PRINTED,
    RAISED,
    READY,
    SLEEPING,
    STARTED,
    WAITS,
    WARNED,
    Event,
)
from queuedemo.scenario.program import Call
from queuedemo.scenario.schedule import CLOCK
from queuedemo.scenario.values import Link
from queuedemo.view.lines import clipped
from queuedemo.view.words import brief, brief_elements


def narrate(moment: Moment) -> str:
    return " ".join(_Narrator(moment).sentences())


class _Narrator:
    def __init__(self, moment: Moment) -> None:
        self.before, self.state, self.move = moment.before, moment.state, moment.move
        self.program = moment.state.program
        self.events = moment.state.events

    def _of(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind is kind]

    def _names(self, events: list[Event]) -> str:
        return names_of(self.state, [event.who for event in events])

    def sentences(self) -> Iterator[str]:
        if self.move == CLOCK:
            yield f"The clock moves on {seconds(self.state.now - self.before.now)}."
        finished = self._of(FINISHED)
        for event in finished + self._of(WAITS):
            if event.who == self.move:
                yield f"{self.state.name(event.who)} {self._deed(event)}."
        yield from self._wakings([event for event in finished if event.thread.status is not READY])
        yield from (event.value for event in self._of(NOTED))
        yield from self._errors()
        if warnings := self._of(WARNED):
            yield f"TensorFlow warns: {warnings[0].value.removesuffix('.')}."
        if done := [event for event in self._of(ENDED) if not event.value]:
            names = (
                " and ".join(self._names(done).rsplit(", ", 1))
                if len(done) <= 4
                else self._names(done)
            )
            yield f"{names} {'ends' if len(done) == 1 else 'end'}."
        if self.state.limit:
            yield f"The run stops: {self.state.limit}."

    def _wakings(self, woken: list[Event]) -> Iterator[str]:
        if len(woken) > 1:
            yield f"That wakes {self._names(woken)}."
        for event in woken if len(woken) == 1 else ():
            is_queue = self.program.call_at(event.thread.pc).op.owner == "queue"
            deed = f", which {self._deed(event)}" if is_queue else ""
            yield f"That wakes {self.state.name(event.who)}{deed}."

    def _errors(self) -> Iterator[str]:
        deaths = [event for event in self._of(ENDED) if event.value]
        caught = [
            event for event in self._of(RAISED) if all(event.who != death.who for death in deaths)
        ]
        for events, one, many in ((caught, "gets", "get"), (deaths, "dies of", "die of")):
            if events:
                error, verb = events[0].value, one if len(events) == 1 else many
                message = f": {clipped(error.message, 120).rstrip('.')}" if error.message else ""
                yield f"{self._names(events)} {verb} {error.name}{message}."
        kept = self.state.coordinator.error
        if kept and self.before.joins.keys() - self.state.joins.keys() and not deaths:
            yield f"join() raises the {kept.name} that coord kept."

    def _deed(self, event: Event) -> str:
        call = self.program.call_at(event.thread.pc)
        if event.kind is WAITS:
            return self._wait(event, call)
        teller: Callable[[Event, Call], str] = getattr(self, f"_{call.op.touch.name.lower()}")
        return teller(event, call)

    def _wait(self, event: Event, call: Call) -> str:
        state = self.state
        if state.threads[event.who].status is SLEEPING:
            purpose = self.program.comment_on(call)
            return f"sleeps for {seconds(event.thread.arguments[0])}" + (
                f" ({purpose})" if purpose else ""
            )
        if call.op.owner == "queue":
            return f"blocks in {call.text}: {obstacle(state, event.who)}"
        return obstacle(state, event.who)

    # What a finished call did, by what it touches.

    def _put(self, event: Event, call: Call) -> str:
        queue, elements = self.program.queues[call.subject].name, event.thread.arguments[0]
        if not call.links:
            return f"enqueues {brief_elements(elements)} to {queue}"
        variable = self.program.scenario.variables[call.links[0].variable]
        now = brief(self.state.variables[call.links[0].variable])
        if call.links[0].is_copy:
            return f"enqueues a copy of {variable.name}, {now}"
        return f"enqueues a live link to {variable.name}, which is {now} now"

    def _take(self, event: Event, call: Call) -> str:
        queue, value = self.before.queues[call.subject], brief(event.value, 40)
        spec = queue.spec
        if call.op.name != "dequeue":
            count, wanted = items_in(call, event), event.thread.arguments[0]
            batch = f"a short last batch of {count}" if count < wanted else f"a batch of {count}"
            padded = ", padded to its longest row" if spec.kind == "padding" and count > 1 else ""
            return f"takes {batch}{padded}: {value}"
        if spec.kind == "shuffle":
            return f"draws {value} at random from {spec.name}"
        if spec.kind == "priority":
            return f"takes {value}, the smallest priority in {spec.name}"
        for part in queue.store.first(1)[0] if queue.size else ():
            if type(part) is Link:
                name = self.program.scenario.variables[part.variable].name
                return (
                    f"takes a link queued at {brief(part.queued_at)}, and reads {name} now: {value}"
                )
        return f"takes {value}, the oldest item in {spec.name}" if queue.size else f"takes {value}"

    def _size(self, event: Event, call: Call) -> str:
        return f"asks for the size of {self.program.queues[call.subject].name}: {event.value}"

    def _is_closed(self, event: Event, call: Call) -> str:
        word = "closed" if event.value else "open"
        return f"sees that {self.program.queues[call.subject].name} is {word}"

    def _close(self, event: Event, call: Call) -> str:
        cancel = " and cancels any waiting enqueues" if event.thread.arguments[0] else ""
        return f"closes {self.program.queues[call.subject].name}{cancel}"

    def _read(self, event: Event, call: Call) -> str:
        return f"reads {call.text}: {brief(event.value)}"

    def _write(self, event: Event, call: Call) -> str:
        name, value = self.program.scenario.variables[call.subject].name, brief(event.value)
        if call.op.name == "assign":
            return f"sets {name} to {value}"
        amount = np.format_float_positional(float(str(event.thread.arguments[0])), trim="-")
        return f"adds {amount} to {name}, which is now {value}"

    def _epoch(self, event: Event, call: Call) -> str:
        most = self.program.epochs[call.subject]
        return f"begins epoch {most - self.state.epochs[call.subject]} of {most}"

    def _print(self, event: Event, call: Call) -> str:
        return (
            f"prints {clipped(' '.join(line.value for line in self._of(PRINTED)), 70).rstrip('.')}"
        )

    def _start(self, event: Event, call: Call) -> str:
        started = self._of(STARTED)
        if not started:
            return f"calls {call.text}, which starts no thread"
        kind = "daemon thread" if self.state.threads[started[0].who].daemon else "thread"
        return f"starts {plural(len(started), kind)}: {self._names(started)}"

    def _who_is_left(self, event: Event, call: Call) -> str:
        return (
            "is the last worker, so it will close the queue"
            if event.value
            else "leaves the closing to the last worker"
        )

    def _join(self, event: Event, call: Call) -> str:
        return "joins at once: the threads have ended"

    _join_all = _join

    def _ask_stop(self, event: Event, call: Call) -> str:
        error = event.thread.arguments[0]
        if self.before.coordinator.stopped_by is not None:
            dropped = f", so its {error.name} is dropped" if error else ""
            return f"requests a stop, but the first request has won{dropped}"
        if self.state.coordinator.error:
            return f"hands its {error.name} to coord, which keeps it and sets the stop flag"
        return "requests a stop. That only sets a flag"

    def _see_stop(self, event: Event, call: Call) -> str:
        return "checks the stop flag: " + ("it is set" if event.value else "not set")

    def _await_stop(self, event: Event, call: Call) -> str:
        return "sees that a stop has been requested"

    def _sleep(self, event: Event, call: Call) -> str:
        return "sleeps for no time at all"

    def _close_session(self, event: Event, call: Call) -> str:
        return "closes the session"

    def _nothing(self, event: Event, call: Call) -> str:
        return (
            f"draws {event.value:.4g}"
            if call.op.name == "random"
            else "goes round its loop once more"
        )
