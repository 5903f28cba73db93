model: commit.smv
deadlocks: stutter  # The protocol is meant to end.
requirements:
  - id: ATOMIC
    text: One database never commits while the other aborts.
    pattern: absence
    condition: a.state = committed & b.state = aborted | a.state = aborted & b.state = committed
  - id: VOTE
    text: Nothing is committed before both databases are prepared.
    pattern: precedence
    cause: a.state = prepared & b.state = prepared
    effect: decision = commit
  - id: DURABLE
    text: A commit is final.
    pattern: universality
    condition: a.state = committed
    scope: {after: a.state = committed}
  - id: FINISH
    text: Once both are prepared, the coordinator commits and then the databases do, with no abort in between.
    pattern: constrained_chain
    trigger: a.state = prepared & b.state = prepared
    response: [decision = commit, a.state = committed & b.state = committed]
    without: a.state = aborted | b.state = aborted
  - id: ENDS
    text: Every transaction ends.
    pattern: existence
    condition: a.done & b.done
  - id: CAN-COMMIT
    text: A commit is possible.
    ctl: EF decision = commit
