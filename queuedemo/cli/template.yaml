# Watch it with `queuedemo run FILE`, and test it with `queuedemo check FILE`.
# Only `main` is required. Delete what you do not need.
title: My scenario
intro: A feeder fills a small queue while main empties it.
takeaway: Closing the queue tells main that the data has ended.

queues:
  q:
    capacity: 2        # negative: unbounded
    dtype: int32       # float32 unless you say; also int64, string, ...
    # kind: fifo       # or shuffle, padding, priority
    # shape: []        # one number; [3] is a vector of three

# Numbers that all threads share: counter.assign_add(1), print(counter).
# variables:
#   counter: 0.0

# Threads that you write yourself. They run once main calls feeder.start().
threads:
  feeder:
    # count: 1
    # daemon: false
    code: |
      for i in range(4):
          q.enqueue(i)
      q.close()

# A QueueRunner repeats each op in a thread of its own, once main calls qr.create_threads().
# runners:
#   qr:
#     queue: q
#     enqueue_ops:
#       - q.enqueue(7)
#     threads_per_op: 1
#     epochs: 3        # leave out to repeat for ever

coordinator: false     # true: runners get `coord`, and main ends with request_stop and join
close_session: false   # true: main stands inside `with tf.Session()`

main: |
  feeder.start()
  try:
      while True:
          print(q.dequeue())
  except OutOfRangeError:
      print("done")

# What `check` demands of every interleaving. Try deleting q.close() above.
expect:
  outcome: clean       # or error, hang, unfinished
  printed: ["0", "1", "2", "3", "done"]   # "..." stands for any lines
