model: junction-repaired.smv
define:
  both_green: ns.colour = green & ew.colour = green
requirements:
  - id: SAFE-1
    text: The two directions are never green together.
    tags: [safety]
    pattern: absence
    condition: both_green
  - id: SAFE-2
    text: North-south shows yellow between green and red.
    tags: [safety]
    pattern: existence
    condition: ns.colour = yellow
    scope: {between: ns.colour = green, and: ns.colour = red}
  - id: LIVE-1
    text: North-south never waits forever.
    pattern: response
    trigger: ns.colour = red
    response: ns.colour = green
  - id: LIVE-2
    text: East-west never waits forever.
    pattern: response
    trigger: ew.colour = red
    response: ew.colour = green
  - id: FAIR-1
    text: While north-south waits, east-west gets at most one green phase.
    pattern: bounded_existence
    condition: ew.colour = green
    at_most: 1
    scope: {after: ns.colour = red, until: ns.colour = green}
