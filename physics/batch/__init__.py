"""Many copies of one vehicle on fixed ground, with no Bullet step."""

from physics.batch.batch import Batch

__all__ = ["Batch"]
