title: Make the feeder miss the stop
intro: >
  The feeder reads the stop flag on every lap, and main even makes room before it asks for the
  stop.
takeaway: >
  A thread reads the flag only between its calls. If it blocks after its last look, no flag can
  reach it. Close the queue with cancel_pending_enqueues=True to be sure.

  Today: from Python 3.13, queue.Queue.shutdown() wakes every thread that is blocked in put().

queues:
  q: {capacity: 2, dtype: int32}
threads:
  feeder:
    code: |
      while not coord.should_stop():
          q.enqueue(1)
main: |
  feeder.start()
  q.dequeue()
  q.dequeue()
  coord.request_stop()
  feeder.join()
challenge:
  goal: Make the program hang.
  outcome: hang
expect:
  outcome: [clean, hang]
  errors: []
