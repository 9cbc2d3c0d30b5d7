title: An empty queue makes dequeue wait
intro: >
  Main asks for an item before there is one. Watch its dequeue, and what lets it go on.
takeaway: >
  A dequeue on an empty queue blocks until another thread enqueues. The queue cannot know
  whether one ever will, so there is no error and, by default, no time limit. Most hangs in the
  later lessons are a wait like this with nobody left to end it.

  Today: queue.Queue.get() blocks in the same way, and get(timeout=1) raises queue.Empty after a
  second.

queues:
  q: {capacity: 2, dtype: int32}
threads:
  producer:
    code: |
      q.enqueue(1)
      q.enqueue(2)
main: |
  producer.start()
  print(q.dequeue())
  print(q.dequeue())
schedule: |
  main:2                # the dequeue finds nothing
  producer              # an enqueue frees main
  main:2 producer main  # and the same again
expect:
  outcome: clean
  printed: ["1", "2"]
  errors: []
