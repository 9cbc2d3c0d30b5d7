title: Reading and training in one thread
intro: >
  Reading an item takes 30 ms, and training on it takes 10 ms. Main does both in turn, 200
  times.
takeaway: >
  Each item costs 30 + 10 ms, which makes 25 items a second, and three quarters of the time goes
  on reading. The queue never holds more than one item and gains nothing. A queue helps only
  when another thread fills it while main trains.

  Today: this is PyTorch's DataLoader with num_workers=0, its default, which loads the data in
  the main process.

queues:
  q: {capacity: 8}
main: |
  for i in range(200):
      sleep(0.03)  # read
      q.enqueue(1.0)
      q.dequeue()
      sleep(0.01)  # train
  print("trained on 200 items")
expect:
  outcome: clean
  printed: ["trained on 200 items"]
  errors: []
