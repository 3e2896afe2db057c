"""Engines, tires and impacts, synthesized in NumPy and played through OpenAL."""

from drivekit.sound.sound import Sound

__all__ = ["Sound"]
