"""The mirror: keeps the ground's arrays in step with a Bullet world, and writes results back."""

from physics.mirror.mirror import Mirror, Sight

__all__ = ["Mirror", "Sight"]
