"""The map of things: which there are, where they are, and what has happened to them."""
