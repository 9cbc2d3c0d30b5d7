"""From a scenario to a program: which threads exist, and the code that each of them runs."""

import ast
from collections.abc import Iterable

from queuedemo.scenario import frames, limits
from queuedemo.scenario.emitter import Emitter, Shared
from queuedemo.scenario.mistakes import BadInput, Mistake, Place, noting
from queuedemo.scenario.model import Code, RunnerSpec, Scenario, ThreadSpec
from queuedemo.scenario.program import MAIN, End, Group, Program, Routine, ThreadInfo
from queuedemo.scenario.statements import StatementCompiler
from queuedemo.scenario.syntax import dotted_name, parse


def compile_scenario(scenario: Scenario, earlier: Iterable[Mistake] = ()) -> Program:
    """Raises BadInput with every mistake in the code, and the `earlier` ones."""
    compiler = _Compiler(scenario)
    mistakes = compiler.out.mistakes
    mistakes += earlier
    try:
        program = compiler.compile()
    except limits.LimitReached as limit:
        place = Place(scenario.main.places[0].file) if scenario.main.places else None
        mistakes.append(Mistake(f"too big: {limit}", place=place))
    if mistakes:
        raise BadInput(mistakes)
    return program


def _shared_names(scenario: Scenario) -> dict[str, Shared]:
    names = {queue.name: Shared("queue", at) for at, queue in enumerate(scenario.queues)}
    names |= {var.name: Shared("variable", at) for at, var in enumerate(scenario.variables)}
    groups = [(runner.name, "runner") for runner in scenario.runners]
    groups += [(thread.name, "thread") for thread in scenario.threads]
    names |= {name: Shared(owner, at) for at, (name, owner) in enumerate(groups, start=MAIN + 1)}
    return names | {"coord": Shared("coord"), "sess": Shared("sess")}


class _Compiler:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.out = Emitter(scenario, _shared_names(scenario))
        self.bodies: dict[Code, list[ast.stmt]] = {}
        self.routines: list[Routine] = []
        self.groups: list[Group] = []
        self.threads: list[ThreadInfo] = []
        self.epochs: list[int] = []

    def compile(self) -> Program:
        scenario = self.scenario
        if scenario.thread_count > limits.THREADS:
            count = f"{scenario.thread_count:,} threads"
            raise limits.LimitReached(f"{count}, and a scenario may have {limits.THREADS:,}")
        codes = [scenario.main, *(thread.code for thread in scenario.threads)]
        codes += [op for runner in scenario.runners for op in runner.ops]
        for code in codes:
            self.bodies[code] = []
            with noting(self.out.mistakes):
                self.bodies[code] = parse(code)
        self._main(codes)
        for runner in scenario.runners:
            self._runner(runner)
        for thread in scenario.threads:
            self._thread(thread)
        parts = self.out.code, self.routines, self.groups, self.threads, self.epochs
        return Program(scenario, scenario.queues, *map(tuple, parts))  # type: ignore[arg-type]

    def _nodes(self, codes: Iterable[Code]) -> list[ast.AST]:
        return [node for code in codes for line in self.bodies[code] for node in ast.walk(line)]

    def _main(self, codes: list[Code]) -> None:
        add_stop = self.scenario.coordinator and not any(
            isinstance(node, ast.Attribute)
            and dotted_name(node) in ("coord.request_stop", "coord.join")
            for node in self._nodes(codes)
        )
        routine = self._routine(
            "main", frames.main_frame(self.scenario, add_stop), self.scenario.main
        )
        self._group(Group("main", range(0)), [("main", routine)])

    def _thread(self, spec: ThreadSpec) -> None:
        routine = self._routine("thread", ["BODY"], spec.code)
        names = (
            [f"{spec.name}-{at}" for at in range(spec.copies)] if spec.copies > 1 else [spec.name]
        )
        self._group(Group(spec.name, range(0), spec.daemon), [(name, routine) for name in names])

    def _runner(self, spec: RunnerSpec) -> None:
        has_queue = spec.queue in self.out.names  # or else that mistake is noted already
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
        out, body = self.out, self.bodies.get(code, [])
        outer, inner, listing = frames.assemble(frame, code, body, self.scenario.coordinator)
        out.begin_routine(outer, inner, subjects or {})
        start = out.here
        StatementCompiler(out).compile(outer.body)
        out.emit(End()).row = len(listing) - 1
        self.routines.append(Routine(role, listing, range(start, out.here), tuple(out.slots)))
        return out.routine


def _can_run_out(node: ast.AST) -> bool:
    is_dequeue = isinstance(node, ast.Attribute) and node.attr.startswith("dequeue")
    return is_dequeue or isinstance(node, ast.Raise)
