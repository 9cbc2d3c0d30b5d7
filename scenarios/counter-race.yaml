title: Why the counter jumps
intro: >
  Two threads add to a counter and two others enqueue it. You might expect 1, 2, 3. Watch what
  comes out.
takeaway: >
  The values jump for two reasons. The four threads race: each repeats its one op at its own
  pace, and none adds and then enqueues. Also, the queue holds a live reference to the counter,
  so main gets its value at the dequeue, not at the enqueue.

  Today: tf.data.Dataset.range(1, 21) yields 1 to 20 in order, and with queue.Queue you would
  count and put() in the same thread.

queues:
  q: {capacity: 20}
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
  for i in range(20):
      print(q.dequeue())
# Each line leads to the value beside it. A lap is two steps: should_stop, then the op.
schedule: |
  main qr-closer qr-0:4 qr-1:2 qr-2:4 qr-3:2 qr-0:4 qr-1:2 qr-2:8 main:2  # 10.0
  qr-0:4 qr-3:2 qr-2:4 qr-1:2 qr-0:4 qr-3:2 qr-2:6 main:2                 # 19.0
  qr-0:4 qr-1:2 qr-2:60 qr-3:2 qr-0:16 qr-1:2 qr-2:20 main:2              # 69.0
  qr-0:32 qr-3:2 qr-2:4 qr-1:2 qr-0:36 qr-3:2 qr-2:40 main:2              # 125.0
  qr-0:16 qr-1:2 qr-2:16 qr-3:2 qr-0:10 main:2                            # 146.0
  qr-2:16 qr-1:2 qr-0:16 qr-3:2 qr-2:6 main:2                             # 165.0
  qr-0:12 qr-1:2 qr-2:32 qr-3:2 qr-0:12 qr-1:2 qr-2:8 main:2              # 197.0
  qr-0:12 qr-3:2 qr-2:4 qr-1:2 qr-0:28 qr-3:2 qr-2:18 main:2              # 228.0
  qr-0:4 qr-1:2 qr-2:96 qr-3:2 qr-0:36 qr-1:2 qr-2:18 main:2              # 305.0
  qr-0:24 qr-3:2 qr-2:10 main:2                                           # 322.0
  qr-0:4 qr-1:2 qr-2:4 qr-3:2 qr-0:18 main:2                              # 335.0
  qr-2:4 qr-1:2 qr-0:16 qr-3:2 qr-2:4 main:2                              # 347.0
  qr-0:20 qr-1:2 qr-2:26 main:2                                           # 370.0
  qr-0:4 qr-3:2 qr-2:24 qr-1:2 qr-0:4 main:2                              # 386.0
  qr-2:12 qr-3:2 qr-0:18 main:2                                           # 401.0
  qr-2:16 qr-1:2 qr-0:14 main:2                                           # 416.0
  qr-2:40 qr-3:2 qr-0:24 main:2                                           # 448.0
  qr-2:28 qr-1:2 qr-0:18 main:2                                           # 471.0
  qr-2:28 qr-3:2 qr-0:14 main:2                                           # 492.0
  qr-2:28 qr-1:2 qr-0:24 main:2                                           # 518.0
  qr-1:2 qr-3:2                                                           # q is full: qr-3 blocks
  main:2 qr-0 qr-2 qr-1                                                   # the flag stops three
  qr-closer qr-3                                                          # the close frees qr-3
expect:
  outcome: clean
  printed: [
    "10.0", "19.0", "69.0", "125.0", "146.0", "165.0", "197.0", "228.0", "305.0", "322.0",
    "335.0", "347.0", "370.0", "386.0", "401.0", "416.0", "448.0", "471.0", "492.0", "518.0",
  ]
  errors: []
