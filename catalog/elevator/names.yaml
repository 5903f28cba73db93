define:
  TOP: 2
  moving: motor != off
  at_door: door != closed
