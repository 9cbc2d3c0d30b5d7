title: First in, first out
intro: >
  One thread and a queue with three slots. Three numbers go in, one comes out, and 4.0 goes in.
  What is left, and in what order?
takeaway: >
  Items leave in the order that they came, so the first dequeue took 0.1 and 4.0 joined at the
  back. With one thread there is only one order of events, and every run prints the same.

  Today: queue.Queue(maxsize=3) is the same queue, with put() for enqueue and get() for dequeue.

queues:
  q: {capacity: 3}
close_session: true
main: |
  q.enqueue_many([0.1, 0.2, 0.3])
  q.dequeue()
  q.enqueue(4.0)
  for i in range(q.size()):
      print(q.dequeue())
expect:
  outcome: clean
  printed: ["0.2", "0.3", "4.0"]
  errors: []
