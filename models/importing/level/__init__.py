"""Turns a scene or a heightmap into ground: what is drawn, what collides, where to start."""
