name: shelf
profile: shelf
vars:
  least: 2
