"""Levels, and their loader for glTF scenes and heightmaps."""
