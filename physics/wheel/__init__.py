"""One wheel: alignment, contact, suspension, spin and damage."""
