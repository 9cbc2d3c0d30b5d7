"""A scheduler that is the operating system: one real thread for each of the scenario's.

They take turns at the same engine under one lock, so the run is recorded like any other.
"""

import threading
import time

from queuedemo.analysis.run import Run
from queuedemo.engine.state import READY


def run_on_real_threads(run: Run) -> Run:
    turn = threading.Condition()
    faults: list[BaseException] = []

    def is_over() -> bool:
        return bool(run.outcome or faults)

    def settle() -> None:
        while not is_over() and (move := run.required_move()) is not None and not run.outcome:
            run.take(move)

    def work(who: int) -> None:
        while not is_over():
            with turn:
                turn.wait_for(lambda: is_over() or run.state.threads[who].status is READY)
                before, started = (
                    [ready for ready in run.state.ready if ready != who],
                    time.thread_time(),
                )
                try:
                    if not is_over():
                        run.take(who)
                        settle()
                        run.spend(time.thread_time() - started)
                except BaseException as fault:
                    faults.append(fault)
                if is_over() or not set(run.state.ready) <= {who, *before}:
                    turn.notify_all()
            time.sleep(0)  # as sess.run does, give Python's other threads a chance

    settle()
    workers = [
        threading.Thread(target=work, args=(who,), daemon=True)
        for who in range(len(run.state.threads))
    ]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            while worker.is_alive():
                worker.join(0.1)  # Windows delivers Ctrl-C only between waits
    except BaseException as interruption:
        with turn:
            faults.append(interruption)
            turn.notify_all()
        for worker in filter(threading.Thread.is_alive, workers):
            worker.join()
    if faults:
        raise faults[0]
    return run
