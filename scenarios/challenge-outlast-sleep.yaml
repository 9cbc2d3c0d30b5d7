title: A sleep is not a wait
intro: >
  Main sleeps for a whole second, which is surely enough for three enqueues. But you move the
  clock too.
takeaway: >
  A sleep promises that time will pass, not that another thread will get anything done. On a
  busy machine any thread can be slow. To wait for the loader, join it.

  Today: wait with Thread.join() or threading.Event.wait(), not with time.sleep().

queues:
  q: {capacity: 3, dtype: int32}
threads:
  loader:
    code: |
      for n in range(1, 4):
          q.enqueue(n)
main: |
  loader.start()
  sleep(1)  # let the loader finish
  print(q.dequeue_many(q.size()))
challenge:
  goal: Make main miss the last item and print [1 2].
  printed: ["[1 2]"]
expect:  # left alone, the clock moves only when no thread has work to do
  outcome: clean
  printed: ["[1 2 3]"]
  errors: []
