title: The smallest priority leaves first
intro: >
  Each item comes with a priority. Three jobs go in, one comes out, and then a more urgent one
  arrives.
takeaway: >
  A dequeue takes the smallest priority among the items that are in the queue at that moment. So
  the late alarm overtakes two jobs, but not the one that had already left. TensorFlow promises
  no order for equal priorities; here they leave in the order that they came.

  Today: queue.PriorityQueue also returns the lowest entry first, usually a (priority, data)
  tuple.

queues:
  q: {kind: priority, capacity: 4, dtype: string}  # the priority is an extra first component
main: |
  q.enqueue((3, "log"))
  q.enqueue((1, "train"))
  q.enqueue((2, "save"))
  for i in range(4):
      priority, job = q.dequeue()
      print(priority, job)
      if i == 0:
          q.enqueue((0, "alarm"))
expect:
  outcome: clean
  printed: ["1 train", "0 alarm", "2 save", "3 log"]
  errors: []
