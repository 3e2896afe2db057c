"""What a game draws of the physics: smoothly moving nodes, wheel containers, gizmos and marks."""

from physics.scene.containers import WheelVisual
from physics.scene.gizmos import Gizmos
from physics.scene.skid_marks import SkidMarks
from physics.scene.visuals import Visuals

__all__ = ["Gizmos", "SkidMarks", "Visuals", "WheelVisual"]
