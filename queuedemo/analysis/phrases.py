"""Counts, times and names, as they stand in a sentence."""

from collections.abc import Iterable

from queuedemo.engine.state import State
from queuedemo.scenario.values import TICKS_PER_SECOND


def seconds(ticks: int) -> str:
    time = ticks / TICKS_PER_SECOND
    return f"{round(time, 3):.12g} s" if time >= 0.1 else f"{time:.3g} s"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def names_of(state: State, threads: Iterable[int]) -> str:
    names = [state.name(who) for who in threads]
    return (
        ", ".join(names) if len(names) <= 4 else f"{', '.join(names[:2])} and {len(names) - 2} more"
    )
