"""Tracks: belts that join the road wheels of each side, and bear on the ground between them."""
