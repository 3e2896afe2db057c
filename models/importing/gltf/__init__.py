"""Reads glTF and GLB files into arrays, within stated limits."""
