"""Scenarios that grow in one direction each."""


def steps(count):
    return f"""
queues: {{q: {{capacity: 10000}}}}
variables: {{n: 0.0}}
runners:
  qr: {{queue: q, enqueue_ops: [q.enqueue(n.assign_add(1))], threads_per_op: 3}}
coordinator: true
main: |
  qr.create_threads()
  for i in range({(count - 40_000) // 5}):
      print(q.dequeue())
"""


def threads(count):
    return f"""
queues: {{q: {{capacity: 8}}}}
runners:
  qr: {{queue: q, enqueue_ops: [q.enqueue(1)], threads_per_op: {count}}}
main: |
  qr.create_threads()
  for i in range(50):
      print(q.dequeue())
"""


def queues(count):
    declared = "".join(f"  q{at}: {{capacity: 2}}\n" for at in range(count))
    stages = "".join(
        f"  s{at}: {{queue: q{at}, enqueue_ops: [q{at}.enqueue(q{at - 1}.dequeue() + 1)]}}\n"
        for at in range(1, count)
    )
    return f"""
queues:
{declared}runners:
{stages}main: |
  start_queue_runners()
  for i in range(20):
      q0.enqueue(i)
      print(q{count - 1}.dequeue())
"""


def capacity(size):
    return f"""
queues: {{q: {{capacity: {size}}}}}
runners:
  qr: {{queue: q, enqueue_ops: [q.enqueue(1)], threads_per_op: 2}}
main: |
  qr.create_threads()
  print(q.dequeue())
"""


def code(lines):
    body = "".join(
        f"  q.enqueue({at})\n  x = q.dequeue() * 2\n  print(x)\n" for at in range(lines // 3)
    )
    return f"queues: {{q: {{capacity: 2}}}}\nmain: |\n{body}"


GROWING = {steps: 100_000, threads: 16, queues: 5, capacity: 1000, code: 300}  # the usual sizes


def nearly_full(kind, size, laps):
    """A queue that stays nearly full while `laps` elements pass through it."""
    fill, one = {
        "priority": (f"(range({size - 1}), range({size - 1}))", "(i % 977, i)"),
        "padding": (f"[[1]] * {size - 1}", "[i]"),
    }.get(kind, (f"range({size - 1})", "i"))
    return f"""
queues: {{q: {{kind: {kind}, capacity: {size}}}}}
main: |
  q.enqueue_many({fill})
  for i in range({laps}):
      q.enqueue({one})
      q.dequeue()
"""
