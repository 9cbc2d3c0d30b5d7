title: Batches need no special queue
intro: >
  Items go in one at a time, and main asks for three at once. The queue has only two slots. Can
  that work?
takeaway: >
  TensorFlow never shipped a BatchQueue: tf.train.batch is a FIFO queue, a runner and
  dequeue_many. A waiting batch takes items as they arrive and holds them, which frees their
  slots. So a batch can be larger than the queue.

  Today: write dataset.batch(3) in tf.data, or batch_size=3 for PyTorch's DataLoader.

queues:
  q: {capacity: 2, dtype: int32}
threads:
  producer:
    code: |
      for n in range(1, 7):
          q.enqueue(n)
main: |
  producer.start()
  for i in range(2):
      print(q.dequeue_many(3))
schedule: |
  main:2 producer:3 main         # the first batch is collected item by item
  producer:2 main producer main  # the second takes two at once, and waits for one
expect:
  outcome: clean
  printed: ["[1 2 3]", "[4 5 6]"]
  errors: []
