# This catalog fails, on purpose: see junction.smv. junction-repaired.yaml passes.
model: junction.smv
requirements:
  - id: SAFE-1
    text: The two directions are never green together.
    pattern: absence
    condition: light_ns = green & light_ew = green
  - id: LIVE-1
    text: North-south gets green.
    pattern: existence
    condition: light_ns = green
