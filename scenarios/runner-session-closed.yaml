title: The session closes under a runner
intro: >
  A QueueRunner's threads count and enqueue while main prints ten values. Then main leaves its
  with block, and they are still at work.
takeaway: >
  [add, enqueue] * 2 is four threads, not two: a runner starts one for each entry of its list,
  which is why there are four errors. Leaving the with block closed the session, and each thread
  died at its next call. Stop the threads first and close the session afterwards.

  Today: leaving a with block of concurrent.futures.ThreadPoolExecutor waits for its threads,
  and a tf.data iterator looks after its own.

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
close_session: true
main: |
  qr.create_threads()
  for i in range(10):
      print(q.dequeue())
# Each line leads to the value beside it. At the close, all four threads are between calls.
# One caught in a blocked enqueue would report "Enqueue operation was cancelled" instead.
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
  main qr-1 qr-0 qr-3 qr-2                            # the session closes, and all four fail
expect:
  outcome: error
  printed: ["0.0", "0.0", "6.0", "12.0", "25.0", "29.0", "61.0", "68.0", "74.0", "79.0"]
  errors: [CancelledError]
