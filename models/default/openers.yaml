# First words for a hub model or a server, which has not been trained to ask. The default needs none.
openers:
  - What is on the
  - What is in the
  - What is next to the
  - What is hanging
  - What is the
  - What kind of
  - What color is the
  - Where is the
  - How many
opening: What kind of room
follow_ups:
  - What is the {thing}
  - What is on the {thing}
  - What is next to the {thing}
  - Where is the {thing}
