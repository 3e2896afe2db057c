"""Finds the wheels in a model, turns it into a preset, and builds it for drawing."""
