title: Two workers see the same last item
intro: >
  Each worker checks that the queue is not empty before it dequeues. That looks safe. Watch the
  last item.
takeaway: >
  If both workers see a size of 1, one takes the item and the other waits for ever. A size can
  be out of date as soon as it is read, and many interleavings hide that by ending cleanly.
  Close the queue instead, and let each worker dequeue until it gets OutOfRangeError.

  Today: queue.Queue.qsize() is only approximate for the same reason, so call get_nowait() and
  catch queue.Empty.

queues:
  q: {capacity: 3, dtype: int32}
threads:
  worker:
    count: 2
    code: |
      while q.size() > 0:
          print(q.dequeue())
main: |
  q.enqueue_many([1, 2, 3])
  worker.start()
  worker.join()
schedule: |
  main:3 worker-0:3 worker-1:3
  worker-0 worker-1    # both see one item
  worker-0:3 worker-1  # only one gets it
expect:
  outcome: [clean, hang]
  printed: ["1", "2", "3"]  # on this schedule
  errors: []
