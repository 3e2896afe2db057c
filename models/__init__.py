"""Meshes built in code, and glTF import."""
