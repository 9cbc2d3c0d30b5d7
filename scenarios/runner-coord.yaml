title: A coordinator stops the threads
intro: >
  The same program again, with a Coordinator. Main asks the threads to stop, and waits until
  they have.
takeaway: >
  request_stop sets a flag that each of the four workers reads before its next op, and join
  waits for them to leave. A fifth thread, the closer, then closes the queue, which frees any
  worker that is blocked on it. The coordinator only ends the threads: it does not make them
  take turns, so the values still jump.

  Today: threading.Event is the flag, with set() for request_stop and is_set() for should_stop,
  and Thread.join() is the wait.

queues:
  q: {capacity: 1000}
variables:
  counter: 0.0
runners:
  qr:
    queue: q
    enqueue_ops:
      - counter.assign_add(1)  # qr-0 and qr-2
      - q.enqueue(counter)     # qr-1 and qr-3
    threads_per_op: 2          # [add, enqueue] * 2
coordinator: true
close_session: false
main: |
  qr.create_threads()
  for i in range(10):
      print(q.dequeue())
# Each line leads to the value beside it. A lap is two steps: should_stop, then the op.
schedule: |
  main:2 qr-closer qr-1:2 main                                # 0.0
  qr-3:2 qr-1:2 qr-3:2 main:2                                 # 0.0
  qr-0:4 qr-1:2 qr-2:6 qr-3:2 qr-0:2 main:2                   # 6.0
  qr-2:4 qr-1:2 qr-0:8 main:2                                 # 12.0
  qr-3:2 qr-0:10 qr-2:12 qr-1:2 qr-0:4 main:2                 # 25.0
  qr-2:6 qr-3:2 qr-0:2 main:2                                 # 29.0
  qr-0:18 qr-1:2 qr-2:24 qr-3:2 qr-0:14 qr-1:2 qr-2:8 main:2  # 61.0
  qr-0:6 qr-3:2 qr-2:8 main:2                                 # 68.0
  qr-1:2 qr-2:4 qr-0:8 main:2                                 # 74.0
  qr-2:6 qr-3:2 qr-0:4 main:2                                 # 79.0
  main:2 qr-0 qr-closer qr-3 qr-2 qr-1                        # stop, join, and all five leave
expect:
  outcome: clean
  printed: ["0.0", "0.0", "6.0", "12.0", "25.0", "29.0", "61.0", "68.0", "74.0", "79.0"]
  errors: []
