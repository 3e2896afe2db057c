"""Keyboard and gamepads, their bindings, and the aids that make a vehicle drivable with them."""
