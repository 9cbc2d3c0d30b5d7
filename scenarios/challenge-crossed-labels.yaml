title: Cross the examples and their labels
intro: >
  Animals and their sounds wait in two queues, in matching order. Two threads pair them up.
takeaway: >
  Each queue keeps its own order, but nothing ties one queue to the other. A model would train
  on the wrong labels without any error. Keep an example and its label together, as one element
  of one queue.

  Today: tf.data.Dataset.zip pairs examples with labels; do it before any shuffle.

queues:
  pets: {capacity: 2, dtype: string}
  sounds: {capacity: 2, dtype: string}
  pairs: {capacity: 2, dtype: [string, string], shape: [[], []]}
threads:
  joiner:
    count: 2
    code: |
      pet = pets.dequeue()
      sound = sounds.dequeue()
      pairs.enqueue((pet, sound))
main: |
  pets.enqueue_many(["cat", "dog"])
  sounds.enqueue_many(["meow", "woof"])
  joiner.start()
  for i in range(2):
      pet, sound = pairs.dequeue()
      print(pet, sound)
challenge:
  goal: Make main print "cat woof" and then "dog meow".
  printed: ["cat woof", "dog meow"]
expect:
  outcome: clean
  errors: []
