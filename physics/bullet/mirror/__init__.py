"""The mirror: keeps the ground's arrays in step with a Bullet world, and writes results back."""

from physics.bullet.mirror.mirror import Mirror, QueryFilter

__all__ = ["Mirror", "QueryFilter"]
