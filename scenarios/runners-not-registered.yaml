title: A runner that nobody registered
intro: >
  Main calls start_queue_runners(), but the runner was never passed to add_queue_runner(). Read
  the warning.
takeaway: >
  Making a QueueRunner does not register it, so start_queue_runners() found nothing to start.
  Its warning says that the call can safely be removed, but main then waits for ever on an empty
  queue. Register the runner, or call qr.create_threads() yourself.

  Today: tf.data and PyTorch's DataLoader keep no global list of workers: each pipeline starts
  its own.

queues:
  q: {capacity: 3, dtype: int32}
runners:
  qr:
    queue: q
    registered: false  # change this to true, and the program works
    enqueue_ops:
      - q.enqueue_many([1, 2, 3])
main: |
  start_queue_runners()
  for i in range(3):
      print(q.dequeue())
expect:
  outcome: hang
  printed: []
  errors: []
