title: The should_stop loop, done right
intro: >
  Two hand-written workers fill a queue until they are told to stop. When main is done, one of
  them is blocked.
takeaway: >
  Each worker reads the flag on every lap, and hands any error to the coordinator. Main asks for
  the stop, closes the queue to free blocked workers, and joins, in that order. It does so in a
  finally block, so the workers end even if main fails.

  Today: loop on while not stop.is_set() with a threading.Event, and give put() a timeout so
  that the flag is read again.

queues:
  q: {capacity: 2, dtype: int32}
threads:
  worker:
    count: 2
    code: |
      try:
          while not coord.should_stop():
              q.enqueue(thread_index)
      except Exception as error:
          coord.request_stop(error)
main: |
  worker.start()
  try:
      for i in range(3):
          print(q.dequeue())
  finally:
      coord.request_stop()
      q.close(cancel_pending_enqueues=True)
      coord.join()
schedule: |
  main worker-0:2 worker-1:2 main:2
  worker-1:2 main:2 worker-0:2 main:2
  worker-0:2 worker-1:2  # the queue is full, and worker-1 blocks
  main worker-0          # the flag stops worker-0
  main:2 worker-1        # the close frees worker-1
expect:
  outcome: clean
  printed: ["0", "1", "1"]  # on this schedule
  errors: []
