title: One call starts every runner
intro: >
  Two runners fill two queues. Both are registered with the graph, so main does not have to name
  either.
takeaway: >
  start_queue_runners() starts the threads of every runner that was passed to
  add_queue_runner(). Helpers such as tf.train.batch register their own, so a program can depend
  on runners that it never mentions. These threads are daemons, unlike those of
  create_threads().

  Today: there is nothing to register: a tf.data pipeline or a PyTorch DataLoader starts its
  workers when you iterate over it.

queues:
  images: {capacity: 3, dtype: string}
  noise: {capacity: 3, dtype: int32}
runners:
  reader:
    queue: images
    registered: true  # the default: tf.train.add_queue_runner(reader)
    enqueue_ops:
      - images.enqueue_many(["cat", "dog"])
  maker:
    queue: noise
    registered: true
    enqueue_ops:
      - noise.enqueue_many([1, 2, 3])
coordinator: true
main: |
  start_queue_runners()
  for i in range(3):
      print(images.dequeue(), noise.dequeue())
expect:
  outcome: clean
  printed: ["cat 1", "dog 2", "cat 3"]
  errors: []
