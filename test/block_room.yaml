extends: default
movable:
  - mug
