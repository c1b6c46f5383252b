"""Fits perception on pictures that people have boxed."""
