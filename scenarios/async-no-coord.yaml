title: Reading ahead, with no coordinator
intro: >
  Two threads each add one and enqueue the result, while main takes 300 items. How can the 300th
  item be 1300?
takeaway: >
  Every item is a live reference, so main prints the counter as it is now, not as it was when
  queued. The values jump while the producers run ahead, then rise one by one once the full
  queue holds them to main's pace. Nobody stops the producers, so closing the session cancels
  the enqueues in which they are blocked.

  Today: dataset.prefetch(1000) in tf.data reads ahead by up to 1000 elements, and leaves you no
  threads to stop.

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
coordinator: false
close_session: true
main: |
  qr.create_threads()
  for i in range(300):
      print(q.dequeue())
# A lap is two steps: the add, then the enqueue.
schedule: |
  main:2 qr-0 qr-1:2 qr-0 main                       # 2.0
  qr-0:6 qr-1:4 qr-0:2 qr-1:10 qr-0:8 qr-1:4 main:2  # 19.0
  qr-0:12 qr-1:14 qr-0:6 qr-1:16 main:2              # 43.0
  qr-0:18 qr-1:8 qr-0:14 qr-1:10 main:2              # 68.0
  qr-0:4 qr-1:16 qr-0:12 qr-1:8 main:2               # 88.0
  qr-0:14 qr-1:12 qr-0:8 qr-1:6 main:2               # 108.0
  qr-0:16 qr-1:22 qr-0:10 qr-1:6 main:2              # 135.0
  (                                                  # forty more, while the queue fills
    qr-0:14 qr-1:18 qr-0:14 main:2
    qr-1:10 qr-0:20 qr-1:6 main:2
    qr-0:8 qr-1:24 qr-0:20 main:2
    qr-1:16 qr-0:12 qr-1:16 main:2
  ):10                                               # 1025.0
  qr-0:24 qr-1:22 main:2                             # 1048.0, and the queue is full
  (qr-0:2 main:2 qr-1:2 main:2):126                  # one by one, to 1300.0
  qr-0:2 qr-1:2 main                                 # both block, and the session closes
expect:
  outcome: error
  printed: [
    "2.0", "19.0", "43.0", "68.0", "88.0", "108.0", "135.0", "...", "1298.0", "1299.0",
    "1300.0",
  ]
  errors: [CancelledError]
