"""The scorecard: how well the robot sees, remembers, talks and understands."""
