title: Joining without asking for a stop
intro: >
  The data is used up and the runner's worker has left. Main only has to join. Who is still
  there?
takeaway: >
  join waits for threads, but does not ask them to stop. The runner's closer ends only after a
  stop request, and the end of the data is not one. The grace period does not help, because it
  too starts with that request: call request_stop before join.

  Today: Thread.join() only waits too, so set the threading.Event that ends the thread's loop
  first.

queues:
  q: {capacity: 4, dtype: int32}
runners:
  qr:
    queue: q
    epochs: 1
    enqueue_ops:
      - q.enqueue_many([1, 2, 3])
coordinator: true
main: |
  qr.create_threads()
  try:
      while True:
          print(q.dequeue())
  except OutOfRangeError:
      print("no more data")
  coord.join()
expect:
  outcome: hang
  printed: ["1", "2", "3", "no more data"]
  errors: []
