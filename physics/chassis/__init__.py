"""The body that the wheels carry, and the parts that act on it as a whole."""
