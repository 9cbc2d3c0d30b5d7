title: The producer dies, and nobody is told
intro: >
  Main expects four numbers from the feeder, whose third record is not a number.
takeaway: >
  An exception ends only the thread that raised it. The queue stays open, so to main a dead
  producer looks just like a slow one. Close the queue in a finally block of the producer, and
  main gets an OutOfRangeError instead of a hang.

  Today: queue.Queue.get() would wait for ever too; PyTorch's DataLoader checks on its workers,
  and raises an error if one has died.

queues:
  q: {capacity: 4, dtype: int32}
threads:
  feeder:
    code: |
      for text in ["1", "2", "oops", "4"]:
          q.enqueue(int(text))
main: |
  feeder.start()
  for i in range(4):
      print(q.dequeue())
schedule: |
  main feeder main:2 feeder  # the feeder dies straight after its second enqueue
  main:3
expect:
  outcome: hang
  printed: ["1", "2"]
  errors: [ValueError]
