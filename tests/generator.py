"""Small random scenarios that use every operation, for property tests."""

import random

import yaml
from support import compiled


class _Writer:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.queues = ["q", "r"][: rng.choice([1, 1, 2])]
        self.is_timed = rng.random() < 0.4
        self.count = 0

    def value(self):
        self.count += 1
        return self.rng.choice([str(self.count % 3), "x", "v", "thread_index", "1"])

    def simple(self):
        rng, q = self.rng, self.rng.choice(self.queues)
        timeout = "timeout=0.2" if self.is_timed and rng.random() < 0.3 else ""
        common = [
            f"{q}.enqueue({self.value()}, {timeout})",
            f"x = int({q}.dequeue({timeout}))",
            f"{q}.dequeue()",
        ]
        rare = [
            f"{q}.enqueue_many([1, 2])",
            f"{q}.dequeue_many(2)",
            f"{q}.dequeue_up_to(2)",
            f"{q}.close()",
            f"{q}.close(cancel_pending_enqueues=True)",
            "print(x)",
            "print(v)",
            "v.assign(1)",
            "v.assign(1 - v)",
            "w.assign_add(0)",
            "x = int(v)",
            "y = 1 // x",
            "y = 1 if x == 1 else 2",
            f"y = {q}.dequeue_many(2)[x]",
            "y = [0, 1][x]",
            "coord.request_stop()",
            "sleep(0.1)" if self.is_timed else "pass",
            "sleep(0.3)" if self.is_timed else "x = 1",
        ]
        return rng.choice(common if rng.random() < 0.45 else rare)

    def statement(self, depth):
        rng, q = self.rng, self.rng.choice(self.queues)
        roll = rng.random() if depth else 1
        tests = [f"{q}.size() > 0", "v == 0", "x == 1", "not coord.should_stop()"]
        tests += [f"not {q}.is_closed()", "random() < 0.5"]
        if roll < 0.12:
            return [f"if {rng.choice(tests)}:", *self.block(depth - 1)]
        if roll < 0.22:
            return [f"while {rng.choice([*tests, 'True'])}:", *self.block(depth - 1)]
        if roll < 0.29:
            return ["for i in range(2):", *self.block(depth - 1)]
        if roll < 0.39:
            ending = rng.choice(["except OpError:", "except Exception:", "finally:"])
            return ["try:", *self.block(depth - 1), ending, *self.block(0)]
        return [self.simple()]

    def lines(self, depth, most=2):
        count = self.rng.randint(1, most)
        return [line for _ in range(count) for line in self.statement(depth)]

    def block(self, depth):
        return [f"    {line}" for line in self.lines(depth)]

    def queue(self):
        capacity = self.rng.choice([1, 1, 2, 3, 5])
        spec = {"capacity": capacity, "dtype": "int32"}
        if self.rng.random() < 0.2:
            spec |= {"kind": "shuffle", "min_after_dequeue": self.rng.randrange(capacity)}
        return spec

    def scenario(self):
        rng = self.rng
        names = ["a", "b"][: rng.choice([0, 1, 1, 2])]
        threads = {
            name: {
                "count": rng.choice([1, 1, 2]) if len(names) == 1 else 1,
                "daemon": rng.random() < 0.3,
                "code": "\n".join(["x = 0", *self.lines(2, 3)]),
            }
            for name in names
        }
        main = ["x = 0", *(f"{name}.start()" for name in names)]
        runners = {}
        if len(names) == 0 or (len(names) == 1 and rng.random() < 0.4):
            op = "\n".join(["x = 1", *self.lines(0, 1), f"q.enqueue({self.value()})"])
            runner = {"queue": "q", "enqueue_ops": [op], "threads_per_op": rng.choice([1, 2])}
            runners["qr"] = runner | ({"epochs": 2} if rng.random() < 0.4 else {})
            main.insert(rng.randint(1, len(main)), rng.choice(_STARTS))
        main += self.lines(2, 3)
        main += ["qr.create_threads()", "q.dequeue()"] * bool(runners and rng.random() < 0.15)
        main += rng.choice([[], [], *([f"{name}.join()"] for name in names), *_ENDINGS])
        return {
            "queues": {name: self.queue() for name in self.queues},
            "variables": {"v": {"value": 0, "resource": rng.random() < 0.3}, "w": 0.0},
            "threads": threads,
            "runners": runners,
            "coordinator": rng.random() < 0.5,
            "close_session": rng.random() < 0.25,
            "main": "\n".join(main),
        }


_STARTS = ["qr.create_threads()", "start_queue_runners()"]
_ENDINGS = [["coord.join()"], ["coord.request_stop()", "coord.join(stop_grace_period_secs=1)"]]


def scenario_text(seed):
    return yaml.safe_dump(_Writer(seed).scenario(), default_style="|")


def generated(seed):
    return compiled(scenario_text(seed))
