title: Eight additions make two
intro: >
  Two workers each add one, four times. The total should be 8, and surely it cannot be less than
  4.
takeaway: >
  One stale write can undo any number of updates. One worker's first write wipes out three of
  the other's additions, and the other's last write wipes out the rest. A race can do far more
  harm than a first guess suggests.

  Today: hold a threading.Lock from the read to the write, or let each thread count alone and
  add up the totals after join().

variables:
  counter: 0
threads:
  worker:
    count: 2
    code: |
      for i in range(4):
          seen = counter
          counter.assign(seen + 1)
main: |
  worker.start()
  worker.join()
  print(counter)
challenge:
  goal: Make main print 2.
  printed: ["2"]
expect:
  outcome: clean
  errors: []
