title: Lose an update
intro: >
  Two threads each pay into the same account, by reading the balance and then writing it. It
  should end at 130.
takeaway: >
  Between a thread's read and its write, its copy of the balance can go stale. The later write
  then wipes out the earlier one, and nothing reports it.

  Today: hold a threading.Lock from the read to the write.

variables:
  balance: 100
threads:
  payer:
    code: |
      seen = balance
      balance.assign(seen + 10)
main: |
  payer.start()
  seen = balance
  balance.assign(seen + 20)
  payer.join()
  print(balance)
challenge:
  goal: Make main's 20 vanish, so that it prints 110.
  printed: ["110"]
expect:
  outcome: clean
  errors: []
