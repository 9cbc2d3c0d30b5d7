title: The end of the data travels downstream
intro: >
  Five records are read twice, pass through two queues and leave in batches of four. How does
  main learn that there are no more?
takeaway: >
  After its last epoch the reader closes its queue. Each later stage drains its input, gets
  OutOfRangeError and closes its own output, so that error is the normal end of the data.
  Batches run across epochs, and dequeue_up_to returns the last short one, which dequeue_many
  would leave behind.

  Today: dataset.repeat(2).batch(4) gives the same batches in tf.data and the for loop simply
  ends; drop_remainder=True drops the short one.

queues:
  raw: {capacity: 3, dtype: int32}
  ready: {capacity: 3, dtype: int32}
runners:
  reader:
    queue: raw
    epochs: 2
    enqueue_ops:
      - raw.enqueue_many([1, 2, 3, 4, 5])
  scaler:
    queue: ready
    enqueue_ops:
      - ready.enqueue(raw.dequeue() * 10)
coordinator: true
main: |
  start_queue_runners()
  try:
      while True:
          print(ready.dequeue_up_to(4))
  except OutOfRangeError:
      print("no more data")
expect:
  outcome: clean
  printed: ["[10 20 30 40]", "[50 10 20 30]", "[40 50]", "no more data"]
  errors: []
