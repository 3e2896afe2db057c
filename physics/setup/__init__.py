"""What follows from settings: worked out in Python when one changes, never in a tick."""
