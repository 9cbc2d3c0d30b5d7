"""From a scenario to a program: which threads exist, and the code that each of them runs."""

import ast
import math
from collections.abc import Iterable, Iterator

from queuedemo.scenario import frames, limits
from queuedemo.scenario.emitter import Emitter, Shared
from queuedemo.scenario.mistakes import TOO_BIG, BadInput, Mistake, Place, noting
from queuedemo.scenario.model import Code, RunnerSpec, Scenario, ThreadSpec
from queuedemo.scenario.program import MAIN, End, Group, Program, Routine, ThreadInfo
from queuedemo.scenario.schedule import parse_schedule
from queuedemo.scenario.statements import StatementCompiler
from queuedemo.scenario.syntax import dotted_name, parse_mending, too_deep


def compile_scenario(scenario: Scenario, earlier: Iterable[Mistake] = ()) -> Program:
    """Raises BadInput with every mistake in the code and the schedule, and the `earlier` ones."""
    mistakes = list(earlier)
    limits.allow_work()  # for working out the constants
    try:
        program = _Compiler(scenario, mistakes).compile()
    except Mistake as past_a_limit:
        raise BadInput([*mistakes, past_a_limit]) from None
    finally:
        limits.allow_work(math.inf)
    if scenario.schedule and not scenario.doubtful:
        with noting(mistakes):
            parse_schedule(scenario.schedule, program)
    if mistakes:
        raise BadInput(mistakes)
    return program


def _too_big(cause: str, code: Code, line: int = 0) -> Mistake:
    """Placed at a line of `code`, or else at its file as a whole."""
    place = code.place(line) if code.places else None
    whole_file = place and Place(place.file)
    return Mistake(f"too big: {cause}", TOO_BIG, place if line else whole_file)


def _shared_names(scenario: Scenario) -> dict[str, Shared]:
    names = {queue.name: Shared("queue", at) for at, queue in enumerate(scenario.queues)}
    names |= {var.name: Shared("variable", at) for at, var in enumerate(scenario.variables)}
    groups = [(runner.name, "runner") for runner in scenario.runners]
    groups += [(thread.name, "thread") for thread in scenario.threads]
    names |= {name: Shared(owner, at) for at, (name, owner) in enumerate(groups, start=MAIN + 1)}
    return names | {"coord": Shared("coord"), "sess": Shared("sess")}


class _Compiler:
    def __init__(self, scenario: Scenario, mistakes: list[Mistake]) -> None:
        self.scenario = scenario
        self.out = Emitter(scenario, _shared_names(scenario))
        self.out.mistakes = mistakes
        self.parsed: dict[Code, tuple[Code, list[ast.stmt]]] = {}
        self.parts: list[int] = []  # in each routine
        self.routines: list[Routine] = []
        self.groups: list[Group] = []
        self.threads: list[ThreadInfo] = []
        self.epochs: list[int] = []

    def compile(self) -> Program:
        scenario = self.scenario
        if scenario.thread_count > limits.THREADS:
            count = f"{scenario.thread_count:,} threads"
            raise _too_big(f"{count}, and a scenario may have {limits.THREADS:,}", scenario.main)
        self._main()
        for runner in scenario.runners:
            self._runner(runner)
        for thread in scenario.threads:
            self._thread(thread)
        if sum(self.parts[thread.routine] for thread in self.threads) > limits.THREAD_PARTS:
            most = f"{limits.THREAD_PARTS:,} statements and expressions"
            raise _too_big(f"all the threads together may have at most {most}", scenario.main)
        return Program(
            scenario=scenario,
            queues=scenario.queues,
            code=tuple(self.out.code),
            routines=tuple(self.routines),
            groups=tuple(self.groups),
            threads=tuple(self.threads),
            epochs=tuple(self.epochs),
        )

    def _parse(self, code: Code) -> tuple[Code, list[ast.stmt]]:
        if code not in self.parsed:
            self.parsed[code] = parse_mending(code, self.out.mistakes)
        return self.parsed[code]

    def _nodes(self, codes: Iterable[Code]) -> Iterator[ast.AST]:
        for code in dict.fromkeys(codes):
            yield from ast.walk(ast.Module(self._parse(code)[1], []))

    def _main(self) -> None:
        scenario = self.scenario
        codes = [scenario.main, *(thread.code for thread in scenario.threads)]
        codes += [op for runner in scenario.runners for op in runner.ops]
        add_stop = scenario.coordinator and not any(map(_stops, self._nodes(codes)))
        routine = self._routine("main", frames.main_frame(scenario, add_stop), scenario.main)
        self._group(Group("main", range(0)), [("main", routine)])

    def _thread(self, spec: ThreadSpec) -> None:
        routine = self._routine("thread", ["BODY"], spec.code)
        names = (
            [f"{spec.name}-{at}" for at in range(spec.copies)] if spec.copies > 1 else [spec.name]
        )
        self._group(Group(spec.name, range(0), spec.daemon), [(name, routine) for name in names])

    def _runner(self, spec: RunnerSpec) -> None:
        has_queue = bool(spec.queue)  # or else that mistake is noted already
        # A worker that can never meet the end of its input is shown without the lines for it.
        can_run_out = has_queue and (
            bool(spec.epochs) or any(map(_can_run_out, self._nodes(spec.ops)))
        )
        frame = frames.worker_frame(self.scenario, spec, can_run_out)
        routines = []
        for op in spec.ops:
            subjects = {"count_epoch": len(self.epochs), "last_one_out": len(self.groups)}
            routines.append(self._routine("worker", frame, op, subjects))
            self.epochs += [spec.epochs] if spec.epochs else []
        members = [
            (f"{spec.name}-{at}", routine)
            for at, routine in enumerate(routines * spec.threads_per_op)
        ]
        if self.scenario.coordinator and has_queue:
            closer = self._routine("closer", frames.closer_frame(spec), Code("", ()))
            members.append((f"{spec.name}-closer", closer))
        self._group(Group(spec.name, range(0), runner=spec), members)

    def _group(self, group: Group, members: list[tuple[str, int]]) -> None:
        first = len(self.threads)
        for number, (name, routine) in enumerate(members):
            self.threads.append(ThreadInfo(name, len(self.groups), routine, number))
        self.groups.append(group._replace(members=range(first, len(self.threads))))

    def _routine(
        self, role: str, frame: list[str], code: Code, subjects: dict[str, int] | None = None
    ) -> int:
        out, start, parts = self.out, self.out.here, self.out.parts
        outer, inner, listing = frames.assemble(
            frame, *self._parse(code), self.scenario.coordinator
        )
        try:
            out.begin_routine(outer, inner, subjects or {})
            StatementCompiler(out).compile(outer.body)
        except limits.LimitReached as limit:
            raise _too_big(str(limit), code, out.line if out.source is inner else 1) from None
        except RecursionError:  # each `finally` is shallow enough, but `break` chains them
            raise too_deep(code) from None
        out.emit(End()).row = len(listing) - 1
        self.parts.append(out.parts - parts)
        self.routines.append(Routine(role, listing, range(start, out.here), tuple(out.slots)))
        return out.routine


def _stops(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and dotted_name(node) in (
        "coord.request_stop",
        "coord.join",
    )


def _can_run_out(node: ast.AST) -> bool:
    is_dequeue = isinstance(node, ast.Attribute) and node.attr.startswith("dequeue")
    return is_dequeue or isinstance(node, ast.Raise)
