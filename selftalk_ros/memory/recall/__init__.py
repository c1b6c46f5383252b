"""Answers to questions about the past."""
