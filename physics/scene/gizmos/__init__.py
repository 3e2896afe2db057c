"""Gizmos: what the wheels are doing, drawn over the scene in layers."""

from physics.scene.gizmos.gizmos import Gizmos
from physics.scene.gizmos.legend import LAYERS, Layer, LegendEntry

__all__ = ["LAYERS", "Gizmos", "Layer", "LegendEntry"]
