title: Print the same number twice
intro: >
  The producer adds one before each enqueue, so it never enqueues the same number twice. Or does
  it?
takeaway: >
  The queue holds links to the counter, not numbers. Once the second add has happened, every
  link reads 2.0, even the one that was queued at 1.0.

  Today: queue.Queue stores references as well, so put() a copy of anything that you will go on
  changing.

queues:
  q: {capacity: 2}
variables:
  counter: 0.0
threads:
  producer:
    code: |
      for i in range(2):
          q.enqueue(counter.assign_add(1))
main: |
  producer.start()
  for i in range(2):
      print(q.dequeue())
challenge:
  goal: Make main print 2.0 twice.
  printed: ["2.0", "2.0"]
expect:
  outcome: clean
  errors: []
