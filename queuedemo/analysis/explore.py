"""Every interleaving: which outcomes a program can have."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from queuedemo.analysis.run import Run
from queuedemo.analysis.search import Progress, Search
from queuedemo.analysis.space import Node, Reductions, Space
from queuedemo.analysis.witnesses import tidy_schedule
from queuedemo.engine.state import State
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import Program
from queuedemo.scenario.schedule import Schedule

MAX_STATES = 2_000_000
ALL_REDUCTIONS = Reductions(room=True)
_CONFIRMING_STATES = 20_000
SLOW_STATES = 20_000  # a sleep often hides a count that has no end without it
_SAMPLE_SEEDS = 20
_SAMPLE_STEPS = 50_000


class Fate(NamedTuple):
    outcome: str
    errors: frozenset[str]  # the types that threads died of


def fate_of(outcome: str, state: State) -> Fate:
    return Fate(outcome, frozenset(error.name for _, error in state.deaths))


class Verdict(NamedTuple):
    fates: dict[Fate, Schedule]
    states: int
    cut_short: str = ""
    interrupted: bool = False

    @property
    def outcomes(self) -> dict[str, Schedule]:
        """Each with its shortest witness."""
        by_length = sorted(self.fates.items(), key=lambda found: -len(found[1].moves))
        return dict(sorted({fate.outcome: way for fate, way in by_length}.items()))


def find_outcomes(
    program: Program,
    max_states: int = MAX_STATES,
    progress: Progress | None = None,
    slow: bool = False,
    reductions: Reductions = ALL_REDUCTIONS,
    stop_at: Callable[[Fate], bool] = lambda _: False,
) -> Verdict:
    search = proof = Search(Space(program, reductions, slow=slow), max_states, progress)
    found = _fates(search, lambda fates: any(map(stop_at, fates)))
    if not all(node.is_real for node in found.values()):
        # Those fates are only an upper bound, and an exact search must meet each. It soon does.
        bound, exact = found, reductions._replace(room=False)
        budget = min(max_states, _CONFIRMING_STATES) if proof.cut_short else max_states
        search = Search(Space(proof.space.erasure, exact, slow=slow), budget, progress)
        is_whole = not any(map(stop_at, bound))
        found = _fates(
            search,
            lambda fates: any(map(stop_at, fates)) or (is_whole and fates.keys() == bound.keys()),
        )
        if not proof.cut_short and found.keys() != bound.keys():
            proof = search
    witnesses = {fate: tidy_schedule(search.space, node) for fate, node in found.items()}
    cut_short = proof.cut_short or ("it found what it sought" if any(map(stop_at, found)) else "")
    return Verdict(witnesses, proof.states, cut_short, proof.interrupted or search.interrupted)


def _fates(search: Search, is_enough: Callable[[dict[Fate, Node]], bool]) -> dict[Fate, Node]:
    found: dict[Fate, Node] = {}
    for ending in search.endings():
        fate = fate_of(ending.outcome, ending.node.state)
        if fate not in found:
            found[fate] = ending.node
            if is_enough(found):
                break
    return found


def if_threads_are_slow(
    program: Program, usual: Verdict, max_states: int, progress: Progress | None = None
) -> Verdict:
    """The outcomes that only a sleep keeps away, by outlasting another thread's work."""
    if usual.cut_short or not program.has(Touch.SLEEP) or len(program.threads) == 1:
        return Verdict({}, 0)
    slow = find_outcomes(
        program, min(max_states, SLOW_STATES + 2 * usual.states), progress, slow=True
    )
    new = {fate: way for fate, way in slow.fates.items() if fate.outcome not in usual.outcomes}
    return slow._replace(fates=new)


def sample_runs(program: Program) -> Iterator[Run]:
    """Seeded runs that end, for as long as a small budget lasts."""
    steps_left = _SAMPLE_STEPS
    for seed in range(_SAMPLE_SEEDS):
        run = Run(program, seed=seed, max_steps=steps_left).finish()
        if run.outcome != "unfinished":
            yield run
        if (steps_left := steps_left - run.steps) <= 0:
            return


def with_samples(program: Program, verdict: Verdict) -> Verdict:
    """A search that was cut short has seen one corner. Seeded runs see others."""
    if not verdict.cut_short or verdict.interrupted:
        return verdict
    sampled = {fate_of(run.outcome, run.state): run.schedule for run in sample_runs(program)}
    return verdict._replace(fates=sampled | verdict.fates)
