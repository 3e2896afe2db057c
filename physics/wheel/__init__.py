"""One wheel: alignment, suspension, tire, spin and assists."""
