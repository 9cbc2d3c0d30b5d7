title: One producer, one consumer
intro: >
  Two threads share three slots, and either may run next. See how each in turn has to wait for
  the other.
takeaway: >
  The order in which threads take their steps is called an interleaving, and the program does
  not choose it. Here it decides only who waits: the queue delivers 1 to 6 in order every time.
  Try --seed 1 and --seed 2.

  Today: a threading.Thread that fills a queue.Queue(maxsize=3) is this very program, and
  dataset.prefetch(3) does the job in tf.data.

queues:
  q: {capacity: 3, dtype: int32}
threads:
  producer:
    code: |
      for n in range(1, 7):
          q.enqueue(n)
main: |
  producer.start()
  for i in range(6):
      print(q.dequeue())
schedule: |
  main producer main:2  # one item passes through
  producer:4            # the producer gets ahead, and blocks
  main:9                # main catches up, and blocks
  producer main
expect:
  outcome: clean
  printed: ["1", "2", "3", "4", "5", "6"]
  errors: []
