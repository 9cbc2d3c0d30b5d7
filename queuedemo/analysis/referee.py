"""When a run's clock moves, and when the run is called off.

Looking ahead is dear, so it is done after 16, 32, 64 ... steps, with a budget that grows with
them. That keeps its cost a fixed share of the run's.
"""

from queuedemo.analysis.lookahead import Lookahead, Outlook
from queuedemo.engine.state import State
from queuedemo.scenario.operations import Touch

INTERVAL = 16
_PATIENCE = 16_384  # silent steps, before a run that has not settled may be called a hang
FORCE_CLOCK_AFTER = 16_384  # steps that never settle, beside a sleeper
FORCE_GRACE_AFTER = 262_144  # the same for join's grace period, which is meant to be ample


def _budget(steps: int) -> int:
    return 200 + steps // 16


class _Backoff:
    def __init__(self, now: int) -> None:
        self.restart(now)

    def restart(self, now: int) -> None:
        self.since, self.wait = now, INTERVAL

    def is_due(self, now: int) -> bool:
        if now - self.since < self.wait:
            return False
        self.wait = 2 * (now - self.since)
        return True


class Referee:
    def __init__(self, lookahead: Lookahead, now: int) -> None:
        self.lookahead = lookahead
        self.silence = _Backoff(now)  # restarted by each print
        self.chatter = _Backoff(now)  # never restarted
        self.stillness = _Backoff(now)  # restarted by each move of the clock
        self.lasting_waits = 0  # once known, the clock moves as soon as no other wait is timed
        self.fewest_waits = 0

    def ending(
        self, state: State, now: int, may_stop_printer: bool, insist: bool
    ) -> Outlook | None:
        """A proof that the run hangs or prints for ever, if it is time to seek one."""
        past_prints = may_stop_printer and (self.chatter.is_due(now) or insist)
        if not (self.silence.is_due(now) or past_prints or insist):
            return None
        steps = now if insist or past_prints else now - self.silence.since
        outlook = self.lookahead.look(state, _budget(steps), past_prints=past_prints)
        if not outlook.outcome and steps >= _PATIENCE and self.lookahead.is_stranded(state):
            return Outlook(outcome="hang")
        is_over = outlook.outcome == "hang" or (outlook.outcome and may_stop_printer)
        return outlook if is_over else None

    def clock_moved(self, now: int) -> None:
        self.stillness.restart(now)
        self.lasting_waits = self.fewest_waits = 0

    def clock_is_due(self, state: State, now: int) -> bool:
        waits = len(state.deadlines)
        # Work that is sure to end is never overtaken, however long it is.
        if not waits or self.lookahead.progresses(state, count_sleepers=False):
            self.clock_moved(now)
            return False
        if not state.ready:
            return True
        still = now - self.stillness.since
        if still > FORCE_CLOCK_AFTER // 2:
            self.fewest_waits = min(waits, self.fewest_waits or waits)
        if not self.lasting_waits and self.stillness.is_due(now):
            self.lasting_waits = self.lookahead.look(
                state, _budget(still), for_clock=True
            ).lasting_waits
        if still >= (FORCE_GRACE_AFTER if _only_grace(state) else FORCE_CLOCK_AFTER):
            self.lasting_waits = self.fewest_waits
        return waits <= self.lasting_waits


def _only_grace(state: State) -> bool:
    calls = (state.program.call_at(state.threads[who].pc) for who in state.deadlines)
    return all(call.op.touch is Touch.JOIN_ALL for call in calls)
