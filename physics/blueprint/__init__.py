"""Vehicle presets, read, checked and turned into records that a vehicle is copied from."""

from physics.blueprint.blueprint import Blueprint, Setting

__all__ = ["Blueprint", "Setting"]
