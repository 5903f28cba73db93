model: infusion-pump.smv
assume:
  - id: ENV-1
    text: A blocked line is cleared for good, sooner or later.
    ltl: F G !blocked
  - id: ENV-2
    text: The nurse acknowledges every alarm once the line is clear.
    pattern: response
    trigger: mode = alarm
    response: key = acknowledge & !blocked
  - id: ENV-3
    text: The nurse starts a pump that is ready.
    pattern: response
    trigger: mode = ready
    response: key = start
requirements:
  - id: DOSE-1
    text: The motor runs only after a dose has been entered and then confirmed.
    tags: [safety]
    pattern: precedence_chain
    cause: [key = enter_dose, key = confirm]
    effect: motor
  - id: DOSE-2
    text: The motor never runs once the dose is delivered.
    tags: [safety]
    pattern: absence
    condition: motor & remaining = 0
  - id: ALARM-1
    text: From an alarm until the next start, the motor stands still.
    tags: [safety]
    pattern: universality
    condition: "!motor"
    scope: {after: mode = alarm, until: key = start}
  - id: LIVE-1
    text: An infusion that has begun is completed.
    pattern: response
    trigger: mode = infusing
    response: mode = finished
  - id: DEMO-1
    text: The alarm can sound, so the requirements about it are not idle.
    pattern: absence
    condition: mode = alarm
    expect: fails
