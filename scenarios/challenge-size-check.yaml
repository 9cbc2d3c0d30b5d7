title: Beat the size check
intro: >
  No worker dequeues without first checking that there is an item. So none can ever block. Prove
  that wrong.
takeaway: >
  The check and the dequeue are two steps, and another thread can act between them. Only the
  last item shows the fault, which is why it survives so many tests.

  Today: queue.Queue.get_nowait() checks and takes in one step, and raises queue.Empty if it is
  too late.

queues:
  q: {capacity: 3, dtype: int32}
threads:
  worker:
    count: 2
    code: |
      while q.size() > 0:
          q.dequeue()
main: |
  q.enqueue_many([1, 2, 3])
  worker.start()
  worker.join()
  print("all done")
challenge:
  goal: Make the program hang.
  outcome: hang
expect:
  outcome: [clean, hang]
  errors: []
