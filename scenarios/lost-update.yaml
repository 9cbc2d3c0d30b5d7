title: Two threads add one, and one is lost
intro: >
  Each of two workers reads the counter, adds one and writes it back. The result should be 2.
takeaway: >
  If both workers read 0 before either writes, both write 1. Other interleavings give 2, and
  neither case raises an error: queuedemo explore lost-update finds both. counter.assign_add(1)
  reads and writes in one step here, which leaves no gap for another thread.

  Today: hold a threading.Lock from the read to the write, or send the updates through a
  queue.Queue to a single thread.

variables:
  counter: 0
threads:
  worker:
    count: 2
    code: |
      seen = counter
      counter.assign(seen + 1)
main: |
  worker.start()
  worker.join()
  print(counter)
schedule: |
  main:2
  worker-0 worker-1  # both read 0
  worker-0 worker-1  # both write 1
  main:2
expect:
  outcome: clean
  printed: ["1"]  # on this schedule; others print 2
  errors: []
