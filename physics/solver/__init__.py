"""The tick and the substep. It knows nothing of the host that calls it."""
