title: A full queue makes enqueue wait
intro: >
  Main has three items for a queue with two slots. Watch its third enqueue, and what lets it go
  on.
takeaway: >
  An enqueue on a full queue neither fails nor drops its item: it blocks until there is room.
  Only another thread can make that room. This is how a queue keeps a fast producer from using
  up all the memory.

  Today: queue.Queue.put() blocks in the same way, and put_nowait() raises queue.Full instead.

queues:
  q: {capacity: 2, dtype: int32}
threads:
  consumer:
    code: |
      for i in range(3):
          print(q.dequeue())
main: |
  consumer.start()
  q.enqueue(1)
  q.enqueue(2)
  q.enqueue(3)
  consumer.join()
schedule: |
  main:4      # the third enqueue finds no room
  consumer:2  # a dequeue frees a slot, and main with it
  main consumer:4
expect:
  outcome: clean
  printed: ["1", "2", "3"]
  errors: []
