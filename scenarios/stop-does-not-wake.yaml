title: A stop request wakes nobody
intro: >
  The feeder checks should_stop on every lap, as it should. But where is it when main asks it to
  stop?
takeaway: >
  request_stop only sets a flag, and a thread that is blocked in enqueue never gets back to
  reading it. Then join gives up after its grace period and raises RuntimeError. Call
  q.close(cancel_pending_enqueues=True) before join, as a runner's closer does, and let the
  feeder catch the CancelledError.

  Today: setting a threading.Event does not wake a thread in Queue.put() either; from Python
  3.13, Queue.shutdown() does.

queues:
  q: {capacity: 2, dtype: int32}
threads:
  feeder:
    daemon: true  # without this, Python would go on waiting for it after the error
    code: |
      while not coord.should_stop():
          q.enqueue(1)
main: |
  feeder.start()
  print(q.dequeue())
  coord.request_stop()
  coord.join(stop_grace_period_secs=2)
schedule: |
  main feeder:4 main:2
  feeder:4      # the queue is full, and the feeder blocks
  main:2 clock  # the grace period runs out
expect:
  outcome: [clean, error]  # clean if the feeder reads the flag before it blocks
  printed: ["1"]
  errors: [RuntimeError]
