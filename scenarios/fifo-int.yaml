title: A queue has a type and a size
intro: >
  This queue holds two 16-bit integers. Two go in, and the same two come out.
takeaway: >
  A queue's capacity and type are fixed when it is made: this one would refuse 1.5. It needs no
  second thread as long as everything fits. Try --capacity 1, where the second enqueue waits for
  a dequeue that main can never reach.

  Today: queue.Queue holds objects of any type, while every element of a tf.data dataset has the
  type that its element_spec gives.

queues:
  q: {capacity: 2, dtype: int16}
main: |
  q.enqueue(1)
  q.enqueue(2)
  print(q.dequeue())
  print(q.dequeue())
expect:
  outcome: clean
  printed: ["1", "2"]
  errors: []
