model: door.smv

# `specpat patterns` lists what a requirement can say, and `specpat explain response` shows how.
requirements:
  - id: LIVE-1
    text: The door is open at most two steps after a call.
    pattern: response
    trigger: call
    response: door = open
    within: 2
  - id: SAFE-1
    text: The door does not move before the first call.
    pattern: universality
    condition: door = closed
    scope: {before: call}
