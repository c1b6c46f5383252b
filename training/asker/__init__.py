"""Teaches SmolVLM to wonder aloud, with a low-rank adapter. See docs/training.md."""
