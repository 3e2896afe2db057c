"""Panels over the running game that tune and measure the vehicle, and the rewind key."""
