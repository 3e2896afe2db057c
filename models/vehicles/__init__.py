"""The meshes of each style of vehicle, built from a preset's dimensions."""
