title: A bad record looks like the end of the data
intro: >
  The parser meets a record that is not a number. Compare the error that main catches with the
  one that really happened.
takeaway: >
  The parser handed its error to the coordinator, and the closer then closed the queue. All that
  main saw was "closed and has insufficient elements", just as at the end of the data. Only join
  raises the real error, so always call it, and read what it says.

  Today: PyTorch's DataLoader raises a worker's exception again in the main process, with the
  original traceback in its message.

queues:
  lines: {capacity: 4, dtype: string}
  q: {capacity: 4, dtype: int32}
runners:
  parser:
    queue: q
    enqueue_ops:
      - q.enqueue(int(lines.dequeue()))
coordinator: true  # adds request_stop and join to the end of main
main: |
  lines.enqueue_many(["1", "2", "oops", "4"])
  start_queue_runners()
  try:
      for i in range(4):
          print(q.dequeue())
  except OutOfRangeError as error:
      print(error)
expect:
  outcome: error
  printed:
    - "1"
    - "2"
    - "FIFOQueue 'q' is closed and has insufficient elements (requested 1, current size 0)"
  errors: [ValueError]
