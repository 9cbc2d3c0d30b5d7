title: A live reference and a copy
intro: >
  No race here: one thread counts to three. Each time, one queue is given the variable itself
  and the other a copy of its value.
takeaway: >
  Enqueuing a TensorFlow 1 variable stores a link to it, which is read only at the dequeue. By
  then the counter is 3.0, so all three links give 3.0, while the copies give 1.0, 2.0 and 3.0.
  To store a copy, read the value first or use a resource variable.

  Today: TensorFlow 2's variables are enqueued as copies, but queue.Queue stores references:
  change a list after put(), and get() returns it changed.

queues:
  links: {capacity: 3}
  copies: {capacity: 3}
variables:
  counter: 0.0  # with {value: 0.0, resource: true}, both queues get copies
main: |
  for i in range(3):
      counter.assign_add(1)
      links.enqueue(counter)
      value = counter
      copies.enqueue(value)
  for i in range(3):
      print(links.dequeue(), copies.dequeue())
expect:
  outcome: clean
  printed: ["3.0 1.0", "3.0 2.0", "3.0 3.0"]
  errors: []
