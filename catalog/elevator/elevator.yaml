model: elevator.smv
include: names.yaml
patterns: patterns
assume:
  - id: ENV-1
    text: Nobody blocks the door for good.
    ltl: F G !obstacle
requirements:
  - id: SAFE-1
    text: The cabin never moves with its door open.
    tags: [safety]
    pattern: absence
    condition: moving & at_door
  - id: SAFE-2
    text: The floor changes only while the motor runs.
    tags: [safety]
    pattern: universality
    when: changes(floor)
    condition: prev(moving)
  - id: SAFE-3
    text: The cabin never skips a floor.
    tags: [safety]
    pattern: universality
    condition: abs(floor - prev(floor)) <= 1
  - id: SAFE-4
    text: The motor never drives the cabin out of the shaft.
    tags: [safety]
    pattern: absence
    condition: (floor = TOP & motor = rising) | (floor = 0 & motor = sinking)
  - id: SAFE-5
    text: The floor stays the same while the door is not closed.
    tags: [safety]
    pattern: absence
    condition: changes(floor)
    scope: {while: at_door}
  - id: DOOR-1
    text: An obstacle reopens a closing door at once.
    tags: [door, safety]
    pattern: response
    trigger: door = closing & obstacle
    response: door = opening
    within: [1, 1]
    accepts:
      - [{door: closing, obstacle: true}, {door: opening}]
    rejects:
      - [{door: closing, obstacle: true}, {door: closed}, {door: opening}]
  - id: DOOR-2
    text: The door stays open long enough to get in.
    tags: [door]
    pattern: duration
    condition: door = open
    at_least: OPEN_STEPS
  - id: DOOR-3
    text: Without an obstacle, the door is open no longer than that.
    tags: [door]
    pattern: duration
    condition: door = open
    at_most: OPEN_STEPS
    scope: {while: "!obstacle"}
  - id: DOOR-4
    text: The door is fully open at some point before it has closed again.
    tags: [door]
    pattern: existence
    condition: door = open
    scope: {between: door = opening, and: door = closed}
  - id: DOOR-5
    text: An opening door goes on to open, close and be closed.
    tags: [door]
    pattern: response_chain
    trigger: door = opening
    response: [door = open, door = closing, door = closed]
  - id: DOOR-6
    text: The door is closed again and again.
    tags: [door]
    pattern: recurrence
    condition: door = closed
  - id: IDLE-1
    text: Nothing moves before the first button is pressed.
    pattern: absence
    condition: moving | at_door
    scope: {before: "press[0] | press[1] | press[2]", end: included}
  - id: LAMP-{n}
    for_each: {n: 0..TOP}
    text: A press lights the call of floor {n}, unless the door is open there.
    tags: [calls]
    pattern: response
    trigger: press[{n}] & !(floor = {n} & door = open)
    response: call[{n}]
    within: 1
  - id: KEEP-{n}
    for_each: {n: 0..TOP}
    text: A call to floor {n} is not forgotten.
    tags: [calls]
    pattern: holds_until
    condition: call[{n}]
    release: floor = {n} & door = open
  - id: SERVE-{n}
    for_each: {n: 0..TOP}
    text: A call to floor {n} is served.
    tags: [calls]
    pattern: response
    trigger: call[{n}]
    response: floor = {n} & door = open
  - id: QUICK-{n}
    for_each: {n: 0..TOP}
    text: With nothing in the door, a new call to floor {n} is served within 30 steps.
    tags: [calls, timing]
    pattern: response
    trigger: rises(call[{n}])
    response: (floor = {n} & door = open) | obstacle
    within: 30
  - id: CAUSE-{n}
    for_each: {n: 0..TOP}
    text: The door first opens at floor {n} only after a call there.
    tags: [calls]
    pattern: precedence
    cause: call[{n}]
    effect: floor = {n} & door = opening
  - id: FAIR-{n}
    for_each: {n: 0..TOP}
    text: While floor {n} waits, the cabin sets off at most four times.
    tags: [calls]
    pattern: bounded_existence
    condition: moving
    at_most: 4
    scope: {while: "call[{n}]"}
