title: Catch the queue at two
intro: >
  You choose which thread takes each step. Main looks at the queue's size just once, so pick the
  moment.
takeaway: >
  The same program can print 0, 1, 2 or 3, and only the scheduler decides which. A size tells
  you about one moment, and by the time it is printed that moment has passed.

  Today: queue.Queue.qsize() is documented as approximate for this reason.

queues:
  q: {capacity: 3, dtype: int32}
threads:
  producer:
    code: |
      for n in range(3):
          q.enqueue(n)
main: |
  producer.start()
  print(q.size())
challenge:
  goal: Make main print 2.
  printed: ["2"]
expect:
  outcome: clean
  errors: []
