title: Nobody starts the runners
intro: >
  The queue and its runner are both in place, and main asks for its first batch. One line is
  missing.
takeaway: >
  Defining a runner starts no thread, and neither does opening a session. So main waits on a
  queue that nobody fills, with no error and no warning. Call start_queue_runners() before the
  first dequeue.

  Today: tf.data and PyTorch's DataLoader start their workers when you iterate, so there is no
  such line to forget.

queues:
  q: {capacity: 4, dtype: int32}
runners:
  qr:
    queue: q
    enqueue_ops:
      - q.enqueue_many([1, 2, 3, 4])
close_session: true
main: |
  print("asking for a batch")
  print(q.dequeue_many(2))
expect:
  outcome: hang
  printed: ["asking for a batch"]
  errors: []
