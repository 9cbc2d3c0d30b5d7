title: Readers work while main trains
intro: >
  The same 30 ms read and 10 ms of training, but now two threads do the reading. Who waits for
  whom? Then try --threads 3.
takeaway: >
  Reading now overlaps training, so the slower of the two sets the pace. One reader gives 33
  items a second, two give 67 and three give 100, which is all that main can use. A fourth only
  fills the queue: see queuedemo sweep slow-disk --threads 1,2,3,4.

  Today: the number of readers is num_workers in PyTorch's DataLoader, and num_parallel_calls in
  tf.data's map and interleave.

queues:
  q: {capacity: 8}
runners:
  reader:
    queue: q
    enqueue_ops:
      - |
        sleep(0.03)  # read
        q.enqueue(1.0)
    threads_per_op: 2  # --threads changes this
coordinator: true
main: |
  start_queue_runners()
  for i in range(200):
      q.dequeue()
      sleep(0.01)  # train
  print("trained on 200 items")
expect:
  outcome: clean
  printed: ["trained on 200 items"]
  errors: []
