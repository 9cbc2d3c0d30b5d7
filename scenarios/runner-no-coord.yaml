title: A queue runner with no coordinator
intro: >
  The same program without the with block, so the session stays open. Main prints its ten values
  and ends. Does the program?
takeaway: >
  The hang does not come from a lack of synchronisation between adding and enqueuing. Python
  exits only when every thread that is not a daemon has ended, and nobody tells these four to
  stop. The two enqueuers fill the queue and block, and the two adders count for ever.

  Today: a threading.Thread keeps Python alive in just this way, unless it has daemon=True or
  leaves its loop when a threading.Event is set.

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
coordinator: false
close_session: false
main: |
  qr.create_threads()
  for i in range(10):
      print(q.dequeue())
# Each line leads to the value beside it. After the last, the seeded scheduler takes over.
schedule: |
  main:2 qr-1 main                                    # 0.0
  qr-3 qr-1 qr-3 main:2                               # 0.0
  qr-0:2 qr-1 qr-2:3 qr-3 qr-0 main:2                 # 6.0
  qr-2:2 qr-1 qr-0:4 main:2                           # 12.0
  qr-3 qr-0:5 qr-2:6 qr-1 qr-0:2 main:2               # 25.0
  qr-2:3 qr-3 qr-0 main:2                             # 29.0
  qr-0:9 qr-1 qr-2:12 qr-3 qr-0:7 qr-1 qr-2:4 main:2  # 61.0
  qr-0:3 qr-3 qr-2:4 main:2                           # 68.0
  qr-1 qr-2:2 qr-0:4 main:2                           # 74.0
  qr-2:3 qr-3 qr-0:2 main:2                           # 79.0
expect:
  outcome: hang
  printed: ["0.0", "0.0", "6.0", "12.0", "25.0", "29.0", "61.0", "68.0", "74.0", "79.0"]
  errors: []
