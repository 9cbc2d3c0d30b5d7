title: Reading ahead, with a coordinator
intro: >
  The same 300 items, but main stops and joins the threads before the session closes. Watch the
  two blocked producers.
takeaway: >
  The closer cancels any blocked enqueue, so the same CancelledError is raised as before. The
  coordinator drops it, because a stop had already been requested, and join returns. A runner's
  threads are ordinary Python threads, so you can mix them with your own and one coordinator can
  join them all.

  Today: PyTorch's DataLoader shuts its worker processes down by itself once the data has been
  consumed.

queues:
  q: {capacity: 1000}
variables:
  counter: 0.0
runners:
  qr:
    queue: q
    enqueue_ops:
      - q.enqueue(counter.assign_add(1))
    threads_per_op: 2
coordinator: true
close_session: true
main: |
  qr.create_threads()
  for i in range(300):
      print(q.dequeue())
# A lap is three steps: should_stop, the add, then the enqueue.
schedule: |
  main:2 qr-closer qr-0:2 qr-1:3 qr-0 main            # 2.0
  qr-0:9 qr-1:6 qr-0:3 qr-1:15 qr-0:12 qr-1:6 main:2  # 19.0
  qr-0:18 qr-1:21 qr-0:9 qr-1:24 main:2               # 43.0
  qr-0:27 qr-1:12 qr-0:21 qr-1:15 main:2              # 68.0
  qr-0:6 qr-1:24 qr-0:18 qr-1:12 main:2               # 88.0
  qr-0:21 qr-1:18 qr-0:12 qr-1:9 main:2               # 108.0
  qr-0:24 qr-1:33 qr-0:15 qr-1:9 main:2               # 135.0
  (                                                   # forty more, while the queue fills
    qr-0:21 qr-1:27 qr-0:21 main:2
    qr-1:15 qr-0:30 qr-1:9 main:2
    qr-0:12 qr-1:36 qr-0:30 main:2
    qr-1:24 qr-0:18 qr-1:24 main:2
  ):10                                                # 1025.0
  qr-0:36 qr-1:33 main:2                              # 1048.0, and the queue is full
  (qr-0:3 main:2 qr-1:3 main:2):126                   # one by one, to 1300.0
  qr-0:3 qr-1:3                                       # both block
  main:2 qr-closer qr-0 qr-1 main                     # stop, join, and only then the close
expect:
  outcome: clean
  printed: [
    "2.0", "19.0", "43.0", "68.0", "88.0", "108.0", "135.0", "...", "1298.0", "1299.0",
    "1300.0",
  ]
  errors: []
