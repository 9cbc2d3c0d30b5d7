"""Does a scenario do what its `expect` says?

With a stored schedule that one run must. Without one, every interleaving must.
"""

from typing import NamedTuple

from queuedemo.analysis.explore import MAX_STATES, Fate, fate_of, find_outcomes
from queuedemo.analysis.patterns import Pattern
from queuedemo.analysis.run import Run, own_schedule
from queuedemo.analysis.search import Search
from queuedemo.analysis.space import Space
from queuedemo.analysis.witnesses import tidy_schedule
from queuedemo.scenario.model import Expectation
from queuedemo.scenario.program import Program
from queuedemo.scenario.schedule import Schedule

_PRINT_STATES = 100_000  # a printed counter may have no end of values
_SEEDS = 10
_SEED_STEPS = 50_000


class Report(NamedTuple):
    status: str  # ok, mismatch or unproved
    detail: str
    witness: Schedule | None = None


def mismatch(expect: Expectation, run: Run) -> str:
    """How a finished run differs from what was expected, if it does."""
    if expect.outcomes and run.outcome not in expect.outcomes:
        return f"expected {' or '.join(expect.outcomes)}, got {run.outcome}"
    if _wrong_errors(expect, errors := fate_of(run.outcome, run.state).errors):
        return f"expected errors {_listed(expect.errors or ())}, got {_listed(errors)}"
    if expect.printed is not None:
        pattern = Pattern(expect.printed)
        position = pattern.start
        for number, line in enumerate(run.printed, start=1):
            matched, position = pattern.matched(position), pattern.advance(position, line)
            if not position:
                wanted = (
                    f"`{expect.printed[matched]}`"
                    if matched < len(expect.printed)
                    else "nothing more"
                )
                return f"line {number} of the output is `{line[:80]}`, expected {wanted}"
        if not pattern.accepts(position):
            return f"the output ends without `{expect.printed[pattern.matched(position)]}`"
    return ""


def _wrong_errors(expect: Expectation, found: frozenset[str]) -> bool:
    if expect.errors is None:
        return False
    # Where several outcomes are possible, each has only its share of the errors.
    return not found <= expect.errors if len(expect.outcomes) > 1 else found != expect.errors


def _listed(names: frozenset[str] | tuple[str, ...]) -> str:
    return f"[{', '.join(sorted(names))}]"


def check(program: Program, expect: Expectation | None, max_states: int = MAX_STATES) -> Report:
    if expect is None or program.scenario.schedule:
        run = Run(program, own_schedule(program)).finish()
        if expect is None:
            if run.stopped:
                return Report("unproved", f"valid, but its run was stopped: {run.stopped}")
            return Report("ok", f"valid; it has no `expect`, and one run gave {run.outcome}")
        problem = mismatch(expect, run)
        return (
            Report("mismatch", problem)
            if problem
            else Report("ok", f"{run.outcome}, on its schedule")
        )
    return _check_every_run(program, expect, max_states)


def _check_every_run(program: Program, expect: Expectation, max_states: int) -> Report:
    def is_wrong(fate: Fate) -> bool:
        is_other = bool(expect.outcomes) and fate.outcome not in expect.outcomes
        return is_other or _wrong_errors(expect, fate.errors)

    verdict = find_outcomes(program, max_states, stop_at=is_wrong)
    if verdict.interrupted:
        raise KeyboardInterrupt
    for fate in filter(is_wrong, verdict.fates):
        return _counterexample(program, verdict.fates[fate], expect)
    if verdict.cut_short:
        unproved = Report("unproved", f"the search was cut short: {verdict.cut_short}")
        return _seeded_mismatch(program, expect) or unproved
    found = verdict.outcomes
    if missing := [outcome for outcome in expect.outcomes if outcome not in found]:
        return Report("mismatch", f"no interleaving gives {' or '.join(missing)}")
    proved = f"{' or '.join(sorted(found))}, in every interleaving"
    budget = min(max_states, _PRINT_STATES + 10 * verdict.states)
    problem = _check_every_output(program, expect, budget)
    return problem or Report("ok", proved)


def _check_every_output(program: Program, expect: Expectation, max_states: int) -> Report | None:
    if expect.printed is None:
        return None
    pattern = Pattern(expect.printed)
    search = Search(Space(program, reader=pattern), max_states)
    for ending in search.endings():
        if not pattern.accepts(ending.node.position):
            return _counterexample(program, tidy_schedule(search.space, ending.node), expect)
    if search.interrupted:
        raise KeyboardInterrupt
    if not search.cut_short:
        return None
    detail = f"the outcome holds, but the search of its output was cut short: {search.cut_short}"
    return _seeded_mismatch(program, expect) or Report("unproved", detail)


def _counterexample(program: Program, witness: Schedule, expect: Expectation) -> Report:
    run = Run(program, witness).finish()
    return Report("mismatch", mismatch(expect, run) or "an interleaving differs", witness)


def _seeded_mismatch(program: Program, expect: Expectation) -> Report | None:
    for seed in range(_SEEDS):
        run = Run(program, seed=seed, max_steps=_SEED_STEPS).finish()
        if run.stopped:
            return Report("unproved", f"a run was stopped: {run.stopped}")
        if problem := mismatch(expect, run):
            return Report("mismatch", problem, run.schedule)
    return None
