"""Builds the flats of worlds/ as Gazebo models: their meshes, textures and true contents."""
