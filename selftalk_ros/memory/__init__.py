"""What the robot remembers: the journal, the lessons and the map, and recall from them."""
