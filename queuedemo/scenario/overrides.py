"""The command line's changes to a scenario, made before it is compiled."""

from typing import NamedTuple

from queuedemo.scenario import limits
from queuedemo.scenario.mistakes import Mistake, suggest
from queuedemo.scenario.model import Scenario


class Setting(NamedTuple):
    """`--capacity 8` or `--capacity q=8`."""

    value: int
    name: str = ""

    def __str__(self) -> str:
        return f"{self.name}={self.value}" if self.name else str(self.value)

    def pick(self, name: str, old: int) -> int:
        return self.value if self.name in ("", name) else old


class Overrides(NamedTuple):
    capacity: tuple[Setting, ...] = ()
    threads: tuple[Setting, ...] = ()
    coordinator: bool | None = None
    close_session: bool | None = None


def apply_overrides(scenario: Scenario, overrides: Overrides) -> tuple[Scenario, list[str]]:
    """The changed scenario, and a note for each override that had nothing to apply to."""
    notes = []
    for setting in overrides.capacity:
        _check_range(setting, "--capacity", -limits.CAPACITY, limits.CAPACITY)
        _check_name(setting, "queue", [queue.name for queue in scenario.queues])
        if not scenario.queues:
            notes.append("--capacity changes nothing: the scenario has no queue.")
        scenario = _noted(scenario, _with_capacity(scenario, setting), f"--capacity {setting}")
    for setting in overrides.threads:
        groups = [runner.name for runner in scenario.runners]
        groups += [thread.name for thread in scenario.threads]
        _check_range(setting, "--threads", 1, limits.THREADS)
        _check_name(setting, "runner or thread", groups)
        if not setting.name and not scenario.runners:
            hint = f" Try --threads {groups[0]}={setting.value}." if groups else ""
            notes.append(f"--threads changes nothing: the scenario has no runner.{hint}")
        scenario = _noted(scenario, _with_threads(scenario, setting), f"--threads {setting}")
    if (wanted := overrides.coordinator) is not None:
        option = "--coordinator" if wanted else "--no-coordinator"
        if scenario.runners or scenario.threads:
            scenario = _noted(scenario, scenario._replace(coordinator=wanted), option)
        else:
            notes.append(f"{option} changes nothing: main is the scenario's only thread.")
    if (wanted := overrides.close_session) is not None:
        option = "--close-session" if wanted else "--no-close-session"
        scenario = _noted(scenario, scenario._replace(close_session=wanted), option)
    return scenario, notes


def _check_range(setting: Setting, option: str, low: int, high: int) -> None:
    if not low <= setting.value <= high:
        raise Mistake(f"{option} must be from {low:,} to {high:,}")


def _check_name(setting: Setting, what: str, names: list[str]) -> None:
    if setting.name and setting.name not in names:
        raise Mistake(f"there is no {what} `{setting.name}`", suggest(setting.name, names))


def _noted(old: Scenario, new: Scenario, option: str) -> Scenario:
    """A stored schedule belongs to the program as it was written, so a real change drops it."""
    return old if new == old else new._replace(changes=(*old.changes, option), schedule=None)


def _with_capacity(scenario: Scenario, setting: Setting) -> Scenario:
    queues = [q._replace(capacity=setting.pick(q.name, q.capacity)) for q in scenario.queues]
    return scenario._replace(queues=tuple(queues))


def _with_threads(scenario: Scenario, setting: Setting) -> Scenario:
    runners = [
        runner._replace(threads_per_op=setting.pick(runner.name, runner.threads_per_op))
        for runner in scenario.runners
    ]
    threads = [
        thread._replace(copies=setting.value) if thread.name == setting.name else thread
        for thread in scenario.threads
    ]
    return scenario._replace(runners=tuple(runners), threads=tuple(threads))
