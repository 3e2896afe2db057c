"""The tire: slip from the patch's motion, and friction from load and slip."""
