"""What tires leave behind: marks on the ground, and smoke, dust and spray in the air."""

from drivekit.effects.effects import Effects

__all__ = ["Effects"]
