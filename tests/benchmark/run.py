"""Times every command, beside the peers that are installed, and prints Markdown tables.

    python tests/benchmark/run.py [verdicts] [replay] [sizes] [capacity] [lessons] [keys]

Peers: `spin` and `gcc` on PATH, `harmony` on PATH, SimPy in this Python, and TensorFlow in the
Python that QUEUEDEMO_TF_PYTHON names.
"""

import json
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import inputs
import pexpect
import psutil
from measure import QUEUEDEMO, best, once, row, table

from queuedemo.scenario.library import lesson_names

PEERS = Path(__file__).resolve().parent / "peers"
SIZES = [(2, 3, 4), (4, 20, 20), (2, 1000, 300), (4, 1000, 300), (8, 100, 100), (16, 100, 100)]


def write(text, name="s.yaml"):
    Path(name).write_text(text)
    return name


def runner(items):
    return write((PEERS / "runner.yaml").read_text().replace("range(300)", f"range({items})"))


def queuedemo(words, **patience):
    cost = best(f"{QUEUEDEMO} {words}", **patience)
    assert cost.status == 0 or cost.cpu == float("inf"), cost.output
    return cost


def spin(model, p, c, n):
    """From the model to the verdict, with the better of two ways to compile its checker."""
    if not shutil.which("spin"):
        return None
    shutil.copy(PEERS / model, model)
    make = f"spin -DP={p} -DC={c} -DN={n} -DCOORD=1 -a {model} && gcc -DSAFETY -o pan pan.c"
    cost = min(best(f"{make} -O{level} && ./pan -m100000") for level in (0, 2))
    is_safe = "errors: 0" in cost.output and "depth too small" not in cost.output
    assert is_safe or cost.cpu == float("inf"), cost.output
    return cost


def harmony(p, c, n):
    if not shutil.which("harmony"):
        return None
    shutil.copy(PEERS / "runner.hny", "runner.hny")
    cost = best(f"harmony --noweb -w1 -c P={p} -c C={c} -c N={n} -c COORD=True runner.hny")
    assert "No issues" in cost.output or cost.cpu == float("inf"), cost.output
    return cost


def times_faster(ours, *peers):
    fastest = min((peer.cpu for peer in peers if peer), default=None)
    return f"{fastest / ours.cpu:.1f}" if fastest else "-"


def verdicts():
    columns = "P, C, N", "queuedemo", "MB", "SPIN", "Harmony", "times the faster"
    table("From file to verdict, CPU seconds", *columns, "SPIN, counted by hand", "times that")
    for p, c, n in SIZES:
        ours = queuedemo(f"explore {runner(n)} --threads {p} --capacity {c} --json")
        verdict = json.loads(ours.output)
        assert (verdict["complete"], list(verdict["outcomes"])) == (True, ["clean"])
        peers, counted = (
            [spin("runner.pml", p, c, n), harmony(p, c, n)],
            spin("runner_counted.pml", p, c, n),
        )
        row(
            f"{p}, {c}, {n}",
            ours,
            round(ours.megabytes),
            *(peer or "-" for peer in peers),
            times_faster(ours, *peers),
            counted or "-",
            times_faster(ours, counted),
        )


def replay():
    items, python = 200_000, sys.executable
    table("Replaying, whole process", "Job", "Wall seconds", "Items a second")
    imports = "import click, yaml, rich.console, rich.table, numpy"
    jobs = [
        ("importing click, yaml, rich and numpy", f'{python} -c "{imports}"', 0),
        ("`run fifo-basic --plain`", f"{QUEUEDEMO} run fifo-basic --plain", 0),
        ("`run runner-coord --plain`", f"{QUEUEDEMO} run runner-coord --plain", 0),
        ("`run runner.yaml --json`", f"{QUEUEDEMO} run {runner(items)} --json", items),
    ]
    if find_spec("simpy"):
        jobs.append(("the same on SimPy", f"{python} {PEERS / 'simpy_runner.py'} {items}", items))
    if tensorflow := os.environ.get("QUEUEDEMO_TF_PYTHON"):
        queuedemo("export s.yaml -o runner.py --force", tries=1)
        queuedemo("export runner-coord -o lesson.py --force", tries=1)
        jobs.append(("the same on TensorFlow", f"{tensorflow} runner.py", items))
        jobs.append(("runner-coord on TensorFlow", f"{tensorflow} lesson.py", 0))
    for name, command, count in jobs:
        cost = best(command, tries=15, seconds=8)
        assert cost.status == 0 or cost.cpu == float("inf"), cost.output
        wall = f"{cost.wall:.2f}" if cost.status == 0 else cost
        row(name, wall, f"{count / cost.wall:,.0f}" if count and cost.status == 0 else "")


def sizes():
    commands = ["run --json", "run --plain", "explore", "export --force -o x.html"]
    commands += ["export --force -o x.svg", "export --force -o x.py", "check"]
    names = [f"`{command.replace('--force -o x', '')}`" for command in commands]
    table("Each command as its input grows, CPU seconds (peak MB)", "Input", *names)
    for make, usual in inputs.GROWING.items():
        for size in (usual, 10 * usual):
            write(make(size))
            costs = [queuedemo(f"{command} s.yaml", tries=2) for command in commands]
            row(f"{make.__name__} {size:,}", *(f"{cost} ({cost.megabytes:.0f})" for cost in costs))


def capacity():
    laps = 100_000
    table("Microseconds for a step on a nearly full queue", "Kind", "Capacity 10", "100,000")
    for kind in ("fifo", "shuffle", "padding", "priority"):
        cells = []
        for size in (10, 100_000):
            idle, busy = (
                queuedemo(
                    f"run --json {write(inputs.nearly_full(kind, size, n))}", tries=3, seconds=5
                )
                for n in (0, laps)
            )
            cells.append(f"{(busy.cpu - idle.cpu) / (2 * laps) * 1e6:.1f}")
        row(kind, *cells)


def lessons():
    table("On the lessons, CPU seconds", "Command", "Median", "Slowest")
    cases = sorted((PEERS.parents[1] / "data" / "cases").glob("*.yaml"))
    for command, names in (
        ("run --plain", lesson_names()),
        ("explore", lesson_names()),
        ("export --force -o x.html", lesson_names()),
        ("explore", cases),
    ):
        costs = sorted((once(f"{QUEUEDEMO} {command} {name}"), Path(name).stem) for name in names)
        slowest = ", ".join(f"{name} {cost}" for cost, name in costs[:-4:-1])
        row(
            f"`{command}`" + " on the test cases" * (names is cases),
            costs[len(costs) // 2][0],
            slowest,
        )
    a = "0.0,0.0,6.0,12.0,25.0,29.0,61.0,68.0,74.0,79.0"
    b = ",".join(json.loads(once(f"{QUEUEDEMO} run counter-race --json").output)["printed"])
    for name, words in (
        ("`explore --prints`, tutorial A", f"explore runner-no-coord --prints {a}"),
        ("`explore --prints`, tutorial B", f"explore counter-race --prints {b}"),
        ("`sweep slow-disk`, 4 x 4", "sweep slow-disk --threads 1,2,3,4 --capacity 1,4,16,64"),
        ("`list`", "list"),
        ("`new`", "new n.yaml && rm n.yaml"),
    ):
        row(name, queuedemo(words), "")


def keys():
    """From sending a key to the arrival of the new step's number, in a pseudo-terminal."""
    table("Keys at 120x40: 100,000 steps, capacity 10,000", "Key", "Median ms", "Slowest ms")
    environment = os.environ | {"TERM": "xterm-256color"}
    words = ["-m", "queuedemo", "run", write(inputs.steps(100_000)), "--step"]
    child = pexpect.spawn(
        sys.executable, words, env=environment, dimensions=(40, 120), maxread=65536
    )
    child.delaybeforesend = child.delayafterread = None
    child.expect(r"step 0/")
    process = psutil.Process(child.pid)

    def settle():
        """Until the run has been computed, and all its output read."""
        while process.cpu_percent(0.03) > 0 or child.expect([pexpect.TIMEOUT, ".+"], timeout=0):
            pass

    def press(key):
        settle()
        started = time.perf_counter()
        child.send(key)
        child.expect(re.compile(rb"step [0-9]"))
        return (time.perf_counter() - started) * 1000

    for name, sequence in (
        ("end, start", "Gg" * 20 + "G"),
        ("back", "h" * 300),
        ("previous event", "p" * 40),
        ("forward", "l" * 40),
        ("back, then another thread", "hhh0hhh0hhh0hhh0"),
    ):
        delays = [press(key) for key in sequence]
        row(name, f"{statistics.median(delays):.0f}", f"{max(delays):.0f}")
    settle()
    before = sum(process.cpu_times()[:2])
    time.sleep(3)
    idle = sum(process.cpu_times()[:2]) - before
    print(f"\nMemory: {process.memory_info().rss / 1e6:.0f} MB. CPU in 3 s of pause: {idle:.2f} s.")
    child.close(force=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (verdicts, replay, sizes, capacity, lessons, keys)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        # Bytecode is cached, as it is after an install. Long schedules are saved here too.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["XDG_CONFIG_HOME"] = str(Path(folder, "config"))
        once(f"{QUEUEDEMO} run fifo-basic")
        for name in sys.argv[1:] or parts:
            parts[name]()
