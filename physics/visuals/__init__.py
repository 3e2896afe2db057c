"""The nodes that show bodies and wheels, posed once a frame between the last two ticks."""
