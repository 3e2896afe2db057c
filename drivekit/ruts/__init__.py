"""Ruts in soil, drawn into ground whose own meshes stay as they are."""

from drivekit.ruts.view import RutView

__all__ = ["RutView"]
