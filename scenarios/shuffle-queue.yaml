title: A shuffle queue keeps some items back
intro: >
  Each dequeue picks an item at random, but must leave two behind. See main wait although the
  queue is not empty.
takeaway: >
  min_after_dequeue keeps a pool to draw from, so a dequeue blocks at that floor until more
  items come or the queue is closed. The queue can mix only what it holds: with four slots, 6
  can never come out first. Sorted data needs a large pool.

  Today: dataset.shuffle(buffer_size) in tf.data draws from a buffer too, and is a full shuffle
  only if the whole dataset fits in it.

queues:
  q: {kind: shuffle, capacity: 4, min_after_dequeue: 2, dtype: int32}
threads:
  producer:
    code: |
      for n in range(1, 7):
          q.enqueue(n)
      q.close()
main: |
  producer.start()
  for i in range(6):
      print(q.dequeue())
schedule: |
  main producer:2 main             # two items are not enough
  producer main producer:3 main:7  # main drains the queue down to its floor
  producer main:3                  # the close takes the floor away
  =0.9 =0.3 =0.0 =0.0 =0.0 =0.0    # the random draws
expect:
  outcome: clean
  printed: ["3", "2", "1", "6", "4", "5"]  # with these draws
  errors: []
