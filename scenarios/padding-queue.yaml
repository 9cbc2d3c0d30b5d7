title: A padding queue evens out a batch
intro: >
  Four rows of different lengths go in. They come out two at a time, and a batch has to be a
  rectangle.
takeaway: >
  The queue stores each row at its own length, and adds zeros only when it makes a batch. Each
  batch is padded to its own longest row, so the first is three wide and the second two.
  Batching rows of similar length wastes the least.

  Today: dataset.padded_batch(2) does this in tf.data, and PyTorch's DataLoader leaves it to
  your collate_fn.

queues:
  q: {kind: padding, capacity: 4, dtype: int32, shape: [null]}  # null: any length
main: |
  q.enqueue([1])
  q.enqueue([2, 3, 4])
  q.enqueue([5, 6])
  q.enqueue([7])
  print(q.dequeue_many(2))
  print(q.dequeue_many(2))
expect:
  outcome: clean
  printed: ["[[1 0 0]", " [2 3 4]]", "[[5 6]", " [7 0]]"]
  errors: []
