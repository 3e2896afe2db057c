"""The tick and the substep."""
