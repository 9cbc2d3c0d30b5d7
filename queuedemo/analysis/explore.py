"""Every interleaving: which outcomes a program can have, and which outputs."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from queuedemo.analysis.components import REST, Ending, Walk
from queuedemo.analysis.patterns import Transcript
from queuedemo.analysis.run import Run
from queuedemo.analysis.space import CutShort, Node, Reductions, Space
from queuedemo.analysis.witnesses import tidy_schedule
from queuedemo.engine.step import begin
from queuedemo.scenario import limits
from queuedemo.scenario.operations import Touch
from queuedemo.scenario.program import Program
from queuedemo.scenario.schedule import Schedule

MAX_STATES = 2_000_000
MOST_OUTPUTS = 10
ALL_REDUCTIONS = Reductions(room=True)
_RANDOM_DECIDES = "random() sets a length of time or a value, and not every draw can be tried"
_CONFIRMING_STATES = 20_000
_STATES_IN_DOUBT = 10_000  # more would prove no more
_STEPS_PER_STATE = 50  # one batch from a shuffle queue can fall in countless ways
_CELLS_PER_STATE = 200
SLOW_STATES = 20_000  # a sleep often hides a count that has no end without it
_OUTPUT_STATES = 20_000
_OUTPUT_SEEDS = 20
_OUTPUT_SEED_STEPS = 60_000

Progress = Callable[[int], None]  # is told the number of states so far


class Search:
    """A walk with limits. After `endings` is used up, `cut_short` says why it proves nothing."""

    def __init__(self, space: Space, max_states: int, progress: Progress | None = None) -> None:
        self.space = space
        self.max_states = max_states
        self.progress = progress
        self.states = 0
        self.doubt = ""  # why even finishing would prove nothing
        self.cut_short = ""
        self.interrupted = False

    def count(self, node: Node | None = None) -> None:
        if self.space.chance.is_incomplete:
            self.doubt = _RANDOM_DECIDES
        if self.states >= self.max_states:
            raise CutShort(f"it reached the limit of {self.max_states:,} states")
        if self.doubt and self.states >= _STATES_IN_DOUBT:
            raise CutShort(self.doubt)
        if self.space.keys.cells > self.max_states * _CELLS_PER_STATE:
            raise CutShort("its queues hold too many values that matter")
        self.states += 1

    def _now_and_then(self) -> None:
        if self.space.steps > self.max_states * _STEPS_PER_STATE:
            raise CutShort("its random draws can fall in too many ways")
        if self.space.steps > 50_000:  # a short search need not pay for importing psutil
            limits.check_memory()
        if self.progress:
            self.progress(self.states)

    def guarded(self, findings: Iterator[Ending]) -> Iterator[Ending]:
        self.space.on_progress = self._now_and_then
        try:
            yield from findings
            self.cut_short = _RANDOM_DECIDES if self.space.chance.is_incomplete else self.doubt
        except (CutShort, limits.LimitReached) as reason:
            self.cut_short = str(reason)
        except KeyboardInterrupt:
            self.cut_short, self.interrupted = "it was interrupted", True

    def endings(self) -> Iterator[Ending]:
        root = self.space.root(begin(self.space.erasure.original))
        endings = self.guarded(Walk(self.space, self.count).endings(root))
        return (ending for ending in endings if ending.outcome != REST)


class Fate(NamedTuple):
    outcome: str
    errors: frozenset[str]  # the types that threads died of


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
    if search.space.room and search.space.room.was_used:
        # Those fates are an upper bound. Real runs must show each, and the first few usually do.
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
        fate = Fate(ending.outcome, frozenset(error.name for _, error in ending.node.state.deaths))
        if fate not in found:
            found[fate] = ending.node
            if is_enough(found):
                break
    return found


def has_touch(program: Program, touch: Touch) -> bool:
    return any(call.op.touch is touch for call in program.calls())


def if_threads_are_slow(
    program: Program, usual: Verdict, max_states: int, progress: Progress | None = None
) -> Verdict:
    """The outcomes that only a sleep keeps away, by outlasting another thread's work."""
    if usual.cut_short or not has_touch(program, Touch.SLEEP) or len(program.threads) == 1:
        return Verdict({}, 0)
    slow = find_outcomes(
        program, min(max_states, SLOW_STATES + 2 * usual.states), progress, slow=True
    )
    new = {fate: way for fate, way in slow.fates.items() if fate.outcome not in usual.outcomes}
    return slow._replace(fates=new)


class Output(NamedTuple):
    printed: tuple[str, ...]
    schedule: Schedule
    seed: int | None = None  # if a seed alone replays it


class Outputs(NamedTuple):
    found: list[Output]
    more: bool  # more than these were found
    complete: bool


def find_outputs(program: Program, exhaustive: bool = True) -> Outputs:
    """The different things that whole runs print. Both its halves are bounded."""
    if not has_touch(program, Touch.PRINT):
        return Outputs([], more=False, complete=True)
    # A few seeded runs show a wide race at once, even one with no end of values to search.
    found = _sample_outputs(program)
    complete = False
    if exhaustive and len(found) <= MOST_OUTPUTS:
        search = Search(Space(program, reader=Transcript()), _OUTPUT_STATES)
        ends: dict[object, Node] = {}
        for ending in search.endings():
            ends.setdefault(ending.node.position, ending.node)
            if len(ends) > MOST_OUTPUTS:
                break
        if search.interrupted:
            raise KeyboardInterrupt
        complete = not search.cut_short and len(ends) <= MOST_OUTPUTS
        for node in ends.values():
            schedule = tidy_schedule(search.space, node)
            printed = tuple(Run(program, schedule).finish().printed)
            found[printed] = Output(printed, schedule)
    outputs = sorted(found.values(), key=lambda output: (len(output.printed), output.printed))
    return Outputs(outputs[:MOST_OUTPUTS], len(outputs) > MOST_OUTPUTS, complete)


def _sample_outputs(program: Program) -> dict[tuple[str, ...], Output]:
    found: dict[tuple[str, ...], Output] = {}
    steps_left = _OUTPUT_SEED_STEPS
    for seed in range(_OUTPUT_SEEDS):
        is_narrow = seed >= 3 and len(found) <= 1  # a rare race is the search's job
        if steps_left <= 0 or len(found) > MOST_OUTPUTS or is_narrow:
            break
        run = Run(program, seed=seed, max_steps=steps_left).finish()
        steps_left -= run.steps
        if run.outcome != "unfinished":
            found.setdefault(tuple(run.printed), Output(tuple(run.printed), run.schedule, seed))
    return found
