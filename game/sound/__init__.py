"""Engines, tires and impacts, synthesized in NumPy and played through OpenAL."""

from game.sound.sound import Sound

__all__ = ["Sound"]
