"""How long each step stays on screen: slow at the start and at news, fast through repetition."""

import math
from bisect import bisect_right

from queuedemo.analysis.timeline import Timeline

LONGEST = 21.0  # seconds, for a whole run
_INTRO, _OPENING, _NEWS, _QUIET, _LAST = 3.0, 0.9, 1.4, 0.35, 1.0
_OPENING_STEPS = 10
_SHORT_RUN = 40  # steps; in a run this short every one is worth a look


def key_steps(timeline: Timeline) -> dict[int, float]:
    """The steps worth stopping at, with the seconds that each deserves."""
    last = timeline.steps
    opening = last if last <= _SHORT_RUN else _OPENING_STEPS
    printed = timeline.run.printed_at
    dwell = dict.fromkeys(printed[:20] + printed[-3:], _QUIET)
    dwell |= dict.fromkeys(range(1, opening + 1), _OPENING)
    dwell |= {turn.step: _NEWS for turn in timeline.news[:200]}
    return dict(sorted((dwell | {last: _LAST, 0: _INTRO}).items()))


class Pace:
    """A map between steps and seconds of playing."""

    def __init__(self, timeline: Timeline) -> None:
        self.steps, times = [0], [0.0]
        for step, dwell in key_steps(timeline).items():
            if gap := step - self.steps[-1]:
                self.steps.append(step)
                times.append(times[-1] + 0.1 * math.log2(1 + gap) + min(4.0, gap / 800))
            self.steps.append(step + 1)
            times.append(times[-1] + dwell)
        # The intro keeps its time. The rest hurries if it must.
        squeeze = min(1.0, (LONGEST - _INTRO) / max(1.0, times[-1] - _INTRO))
        self.times = [0.0] + [_INTRO + (time - _INTRO) * squeeze for time in times[1:]]

    def time_of(self, step: int) -> float:
        return _interpolate(step, self.steps, self.times)

    def step_at(self, time: float) -> int:
        """One past the last step, once that has had its time."""
        return int(_interpolate(time, self.times, self.steps) + 1e-6)


def _interpolate(x: float, xs: list[int] | list[float], ys: list[int] | list[float]) -> float:
    at = bisect_right(xs, x)
    if at == len(xs):
        return ys[-1]
    return ys[at - 1] + (ys[at] - ys[at - 1]) * (x - xs[at - 1]) / (xs[at] - xs[at - 1])
