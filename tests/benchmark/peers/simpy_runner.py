"""runner.yaml's program in SimPy, for timing: python simpy_runner.py ITEMS"""

import sys

import simpy

env = simpy.Environment()
store = simpy.Store(env, capacity=1000)


def produce():
    while True:
        yield store.put(1.0)


def consume(items):
    for _ in range(items):
        yield store.get()


for _ in range(4):
    env.process(produce())
env.run(env.process(consume(int(sys.argv[1]))))
