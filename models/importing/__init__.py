"""Vehicles and levels from glTF files and heightmaps."""
