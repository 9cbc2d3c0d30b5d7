"""Timing whole processes. POSIX only."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from typing import NamedTuple

QUEUEDEMO = f"{shlex.quote(sys.executable)} -m queuedemo"
PATIENCE = 40  # seconds


class Cost(NamedTuple):
    cpu: float  # seconds, with all its children; infinite if it ran out of patience
    wall: float
    megabytes: float
    status: int
    output: str

    def __str__(self):
        return f"over {PATIENCE}" if self.cpu == float("inf") else f"{self.cpu:.2f}"


def once(command):
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        alarm = threading.Timer(PATIENCE, os.killpg, (process.pid, signal.SIGKILL))
        alarm.start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        alarm.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        cpu = usage.ru_utime + usage.ru_stime if wall < PATIENCE else float("inf")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Cost(
            cpu, wall, megabytes, process.returncode, output.read(20_000).decode(errors="replace")
        )


def best(command, tries=5, seconds=2):
    """The fastest of up to `tries` runs, stopping once they have taken `seconds` in all."""
    costs = [once(command)]
    while len(costs) < tries and sum(cost.wall for cost in costs) < seconds:
        costs.append(once(command))
    return min(costs)


def table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
