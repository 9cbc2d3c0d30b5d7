title: Capacity smooths out uneven reads
intro: >
  Most reads are quick, but a few take far longer. On average the reader is faster than main. So
  why does main wait?
takeaway: >
  During a long read main lives on what the queue holds, and a small queue soon runs dry. A
  larger one lets the reader save up while reads are quick: see queuedemo sweep bursty-disk
  --capacity 1,8,64. Capacity evens out bursts, but cannot make up for a reader that is too slow
  on average.

  Today: the capacity is buffer_size in tf.data's prefetch, and prefetch_factor batches for each
  worker in PyTorch's DataLoader.

queues:
  q: {capacity: 8}  # --capacity changes this
runners:
  reader:
    queue: q
    enqueue_ops:
      # The high power makes most reads short and a few long: 8 ms on average, 160 ms at worst.
      - |
        sleep(0.16 * random() ** 19)  # read
        q.enqueue(1.0)
coordinator: true
main: |
  start_queue_runners()
  for i in range(1000):
      q.dequeue()
      sleep(0.01)  # train
  print("trained on 1000 items")
expect:
  outcome: clean
  printed: ["trained on 1000 items"]
  errors: []
# Random sleeps cannot all be searched. With a schedule, however short, `check` judges one run.
schedule: main
