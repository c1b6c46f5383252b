"""Transforms, depth and projection: between a picture and the world."""
